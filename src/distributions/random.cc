#include "distributions/random.h"

#include <boost/random/binomial_distribution.hpp>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>

#include "core/hash.h"

namespace conjugo {
namespace {

// Past this the rejection tests for counts are mostly rounding, and the skewness is under 1e-6.
constexpr double kNormalCounts = 1e12;

}  // namespace

Random::Random(std::uint64_t seed, std::uint64_t stream) {
  std::uint64_t counter = scramble(scramble(seed) + stream);
  for (std::uint64_t& word : state_) word = scramble(counter += kScrambleStep);
}

double Random::normal() { return boost::random::normal_distribution<>()(*this); }

double Random::exponential() { return boost::random::exponential_distribution<>()(*this); }

// Marsaglia and Tsang's method, which needs a shape of 1 or more.
double Random::gamma(double shape) {
  if (shape < 1) {
    const double larger = gamma(shape + 1);
    return larger * std::exp(-exponential() / shape);
  }
  const double size = shape - 1. / 3;
  const double spread = 1 / std::sqrt(9 * size);
  for (;;) {
    const double z = normal();
    const double t = spread * z;
    const double rise = t * (3 + t * (3 + t));
    const double u = uniform();
    if (t > -1 && (u < 1 - 0.0331 * (z * z) * (z * z) || std::log(u) < z * z / 2 + size * (3 * std::log1p(t) - rise)))
      return size * (1 + t) * (1 + t) * (1 + t);
  }
}

// With tiny shapes both gammas can underflow, so their small factors meet in one exponent.
double Random::odds(double a, double b) {
  double exponent = a < 1 ? -exponential() / a : 0;
  if (b < 1) exponent += exponential() / b;
  const double top = gamma(a < 1 ? a + 1 : a);
  const double ratio = top / gamma(b < 1 ? b + 1 : b);
  return exponent == 0 ? ratio : ratio * std::exp(exponent);
}

double Random::poisson(double mean) {
  if (!(mean < kNormalCounts)) return std::round(mean * (1 + normal() / std::sqrt(mean)));
  if (mean >= 25) return static_cast<double>(boost::random::poisson_distribution<std::int64_t>(mean)(*this));
  // By inversion. In Boost's each step waits for a division, and its rejection method is slow to set up.
  double term = std::exp(-mean);
  double count = 0;
  double left = uniform() - term;
  while (left > 0 && term > 0) {
    term *= mean / ++count;
    left -= term;
  }
  return term > 0 ? count : poisson(mean);  // rounding left the terms' sum short of the draw
}

double Random::binomial(double trials, double p) {
  if (p > 0.5) return trials - binomial(trials, 1 - p);
  if (trials * p >= kNormalCounts) return std::round(trials * p + normal() * std::sqrt(trials * p * (1 - p)));
  if (trials * p >= 15)
    return static_cast<double>(
        boost::random::binomial_distribution<std::int64_t>(static_cast<std::int64_t>(trials), p)(*this));
  // By inversion. Boost's takes a power of 1 - p, which loses a tiny p.
  const double ratio = p / (1 - p);
  double term = std::exp(trials * std::log1p(-p));
  double count = 0;
  double left = uniform() - term;
  while (left > 0 && term > 0 && count < trials) {
    term *= ratio * (trials - count) / (count + 1);
    left -= term;
    ++count;
  }
  return count;
}

// Michael, Schucany and Haas: the two values that give one chi-square.
double Random::inverse_gaussian(double mean, double shape) {
  const double half = std::pow(normal(), 2) * mean / (2 * shape);
  const double larger = 1 + half + std::sqrt(half * (2 + half));
  return uniform() * (1 + larger) < 1 ? mean * larger : mean / larger;
}

// Best and Fisher's wrapped Cauchy envelope, in the tangent of half the angle, where nothing cancels.
double Random::von_mises(double concentration) {
  const double floor = 0.5 + 0.5 / (std::sqrt(1 + 4 * concentration * concentration) + 2 * concentration);
  const double scale = std::sqrt(floor / (2 * concentration + floor));
  for (;;) {
    const double run = uniform();
    const double rise = 2 * uniform() - 1;
    const double u = run * run + rise * rise;  // uniform, and independent of their ratio
    const double tangent = scale * rise / run;
    const double c = floor + 2 * concentration * tangent * tangent / (1 + tangent * tangent);
    if (u < 1 && (u < c * (2 - c) || u < c * std::exp(1 - c))) return 2 * std::atan(tangent);
  }
}

// The log density is concave, so it lies under a flat top that ends where it is -1, and under the chord beyond.
double Random::hyperbola(double concentration) {
  const double width = 2 * std::asinh(std::sqrt(0.5 / concentration));
  constexpr double kWhole = 1.36787944117144232;  // 1 + 1 / e
  for (;;) {
    const double signed_place = kWhole * (2 * uniform() - 1);
    const bool on_top = std::abs(signed_place) < 1;
    const double place = on_top ? std::abs(signed_place) : 1 + exponential();
    const double grown = std::expm1(place * width);
    if (concentration * grown * grown / (2 + 2 * grown) < exponential() + (on_top ? 0 : place))
      return std::copysign(place * width, signed_place);
  }
}

}  // namespace conjugo
