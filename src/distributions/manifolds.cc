// Laws on spheres and hyperboloids. A value is a distance from the centre, and a direction that is uniform.
#include <Eigen/Core>
#include <cmath>

#include "core/constants.h"
#include "distributions/catalogue.h"
#include "distributions/log_concave.h"
#include "distributions/sample.h"
#include "families/registry.h"
#include "laws/radial.h"
#include "numerics/density.h"

namespace conjugo {
namespace {

using enum Parameter::Kind;
using Eigen::VectorXd;

VectorXd vector_in(Row row, std::size_t width) {
  return Eigen::Map<const VectorXd, 0, Eigen::InnerStride<kBlockRows>>(row.first, static_cast<Eigen::Index>(width));
}

class Space {
 public:
  Space(bool is_sphere, std::size_t width)
      : manifold_{is_sphere, width - (is_sphere ? 1 : 0)},
        width_(width),
        family_(make_family(is_sphere ? "von-mises-fisher" : "hyperboloid", {}, {width})),
        radial_(radial_law(manifold_)) {}

  const std::shared_ptr<const Family>& family() const { return family_; }
  double dimension() const { return static_cast<double>(manifold_.dimension); }

  void log_density(Parameters laws, In x, double* values) const {
    std::array<double, RadialLaw::kColumns * kBlockRows> cells;
    const Out normalisers{cells.data(), laws.uniform ? 1 : x.rows};
    radial_->normalise({laws.block[width_], normalisers.rows}, normalisers);
    manifold_.is_sphere ? chords(x, laws.block, values) : family_->deviances(x, laws.block, values);
    for (std::size_t i = 0; i < x.rows; ++i)
      values[i] = -laws[i][width_] * values[i] - normalisers[RadialLaw::kLogZ][laws.uniform ? 0 : i];
  }

  // Of one coordinate, after steps with each of these concentrations in turn. E h shrinks or grows by A at each step,
  // and the second moments about the centre are those of the sine of the distance.
  MeanAndVariance moments(Row row, std::size_t j, std::initializer_list<double> concentrations) const {
    const VectorXd centre = centre_of(row);
    const double sign = manifold_.sign();
    const double p = dimension();
    const double own = centre[static_cast<Eigen::Index>(j)];
    double length = 1;
    double along = 0;   // the variance of the cosine
    double across = 0;  // that of each other direction
    for (const double kappa : concentrations) {
      const auto [log_z, a, gap] = normalisers(kappa);
      const double step_across = kappa > 0 ? a / kappa : 1 / (p + 1);
      const double step_along =
          kappa < 1e7 * p ? std::max(sign * (gap * (1 + a) - p * step_across), 0.0) : p / (2 * kappa * kappa);
      const double cosine_squared = a * a + step_along;
      const double next_along = along * cosine_squared + length * length * step_along + p * across * step_across;
      across = across * cosine_squared + step_across * (1 - sign * across);
      along = next_along;
      length *= a;
    }
    return {length * own, along * own * own + across * (1 - sign * own * own)};
  }

  double entropy(double kappa) const {
    const auto [log_z, length, gap] = normalisers(kappa);
    return log_z + kappa * gap;
  }

  // A predictive density depends on the distance alone, so its entropy is an integral over that.
  double entropy_of(const LawDefinition& law, double strength, double precision) const {
    Point parameters(width_);
    if (manifold_.is_sphere) parameters.back() = 1;
    parameters.insert(parameters.end(), {strength, precision});
    const auto log_density = [&, laws = std::make_shared<Repeated>(parameters)](std::span<const double> w,
                                                                                std::span<double> values) {
      Scratch scratch(width_ + 1);
      const Out x = scratch.view(w.size());
      std::fill_n(x[0], width_ * kBlockRows, 0);
      for (std::size_t i = 0; i < w.size(); ++i) {
        x[0][i] = 2 * std::sqrt(w[i] * (1 - manifold_.sign() * w[i]));
        if (manifold_.is_sphere) x[width_ - 1][i] = 1 - 2 * w[i];
      }
      law.log_density(laws->first(w.size()), x, x[width_]);
      std::copy_n(x[width_], w.size(), values.begin());
    };
    return -over_distance(log_density, 1 / (1 / strength + 1 / precision)).mean(log_density);
  }

  // Moves each point by a draw about it: so far along a direction that is uniform. On a hyperboloid the direction is
  // drawn at the origin, and boosted.
  void step(Out points, const double* concentrations, Random& random) const {
    const std::size_t rows = points.rows;
    const double sign = manifold_.sign();
    Scratch scratch(width_);
    const Out way = scratch.view(rows);
    for (std::size_t j = 0; j < width_; ++j) std::generate_n(way[j], rows, [&] { return random.normal(); });
    const BlockColumn along = dots(way, points);
    const BlockColumn lengths = dots(way, way);
    const BlockColumn radii = manifold_.is_sphere ? BlockColumn() : dots(points, points);
    std::array<BlockColumn, 2> factors;
    for (std::size_t i = 0; i < rows; ++i) {
      const double w =
          manifold_.is_sphere ? on_sphere(concentrations[i], random) : on_hyperboloid(concentrations[i], random);
      factors[1][i] = 2 * std::sqrt(w * (1 - sign * w) /
                                    std::max(lengths[i] - (manifold_.is_sphere ? along[i] * along[i] : 0), kTiny));
      factors[0][i] =
          1 - 2 * sign * w + factors[1][i] * along[i] * (manifold_.is_sphere ? -1 : 1 / (1 + std::sqrt(1 + radii[i])));
    }
    for (std::size_t j = 0; j < width_; ++j) {
      for (std::size_t i = 0; i < rows; ++i) points[j][i] = factors[0][i] * points[j][i] + factors[1][i] * way[j][i];
    }
    normalise(points, points);
  }

  // Half the deviance. The distance r has a density proportional to sinh(r)^(p - 1) exp(-kappa cosh r).
  double on_hyperboloid(double kappa, Random& random) const {
    const auto power = static_cast<double>(manifold_.dimension - 1);
    if (power == 0) return std::pow(std::sinh(random.hyperbola(kappa) / 2), 2);
    const double pull = power / 2 + std::hypot(power / 2, kappa);  // kappa cosh r, at the mode
    const double sine = std::sqrt(power * pull) / kappa;
    const double mode = std::asinh(sine);
    const auto log_density = [&](double t) {
      if (!(mode + t > 0 && mode + t < 700)) return -kInfinity;
      return power * std::log(std::sinh(mode + t) / sine) - 2 * kappa * std::sinh(mode + t / 2) * std::sinh(t / 2);
    };
    const double width = 1.3 / std::sqrt(pull + kappa * (kappa / pull));
    return std::pow(std::sinh((mode + draw_log_concave(log_density, width, random)) / 2), 2);
  }

  // On a sphere, to unit vectors.
  void normalise(In vectors, Out points) const {
    BlockColumn scales = dots(vectors, vectors);
    for (std::size_t i = 0; i < vectors.rows; ++i) scales[i] = manifold_.is_sphere ? 1 / std::sqrt(scales[i]) : 1;
    for (std::size_t j = 0; j < width_; ++j)
      std::transform(vectors[j], vectors[j] + vectors.rows, scales.begin(), points[j], std::multiplies());
  }

  VectorXd centre_of(Row row) const {
    return manifold_.is_sphere ? vector_in(row, width_).normalized() : vector_in(row, width_);
  }

 private:
  std::array<double, RadialLaw::kColumns> normalisers(double kappa) const {
    std::array<double, (1 + RadialLaw::kColumns) * kBlockRows> cells;
    const Out block{cells.data(), 1};
    block[0][0] = kappa;
    radial_->normalise(block, block.from(1));
    return {block[1][0], block[2][0], block[3][0]};
  }

  BlockColumn dots(In first, In second) const {
    BlockColumn sums{};
    for (std::size_t j = 0; j < width_; ++j) {
      for (std::size_t i = 0; i < first.rows; ++i) sums[i] += first[j][i] * second[j][i];
    }
    return sums;
  }

  // Half the squared distance between the unit vectors.
  void chords(In x, In mu, double* values) const {
    Scratch scratch(2 * width_);
    const Out gaps = scratch.view(x.rows);
    normalise(x, gaps);
    normalise(mu, gaps.from(width_));
    for (std::size_t j = 0; j < width_; ++j)
      std::transform(gaps[j], gaps[j] + x.rows, gaps[width_ + j], gaps[j], std::minus());
    const BlockColumn squares = dots(gaps, gaps);
    for (std::size_t i = 0; i < x.rows; ++i) values[i] = squares[i] / 2;
  }

  // The law of w, half the deviance, for a density on the manifold that is about this concentrated.
  Density over_distance(const BatchFunction& log_density, double kappa) const {
    const double typical = std::min(dimension() / (4 * kappa), manifold_.is_sphere ? 0.5 : kInfinity);
    const auto with_volume = [this, log_density](std::span<const double> w, std::span<double> values) {
      log_density(w, values);
      for (std::size_t i = 0; i < w.size(); ++i)
        values[i] += (dimension() / 2 - 1) * std::log(w[i] * (1 - manifold_.sign() * w[i]));
    };
    return {with_volume, {0, manifold_.is_sphere ? 1 : kInfinity}, {{typical, typical / std::sqrt(dimension())}}};
  }

  // Wood's rejection method, in w. On the ordinary sphere w is an exponential, cut at 1.
  double on_sphere(double kappa, Random& random) const {
    const double p = dimension();
    if (p == 2 && kappa < 1e-100) return random.uniform();
    if (p == 2 && kappa < 1) return -std::log1p(random.uniform() * std::expm1(-2 * kappa)) / (2 * kappa);
    while (p == 2) {
      if (const double w = random.exponential() / (2 * kappa); w < 1) return w;
    }
    const double b = p / (2 * kappa + std::hypot(2 * kappa, p));
    const double top = b / (1 + b);
    for (;;) {
      const double w = 1 / (1 + random.odds(p / 2, p / 2) / b);
      const double log_ratio = p * std::log1p((1 - b) * (w - top) / (2 * top)) - 2 * kappa * (w - top);
      if (const double u = random.uniform(); u < 1 + log_ratio || std::log(u) < log_ratio) return w;
    }
  }

  Manifold manifold_;
  std::size_t width_;
  std::shared_ptr<const Family> family_;
  std::shared_ptr<const RadialLaw> radial_;
};

// The parameters after the centre are the concentrations of one step, or of two.
template <bool kSphere, bool kPredictive>
void complete(LawDefinition& law, std::size_t width) {
  const auto space = std::make_shared<const Space>(kSphere, width);
  if (kSphere)
    law.broken_rule = [width](Row p) {
      return vector_in(p, width).isZero(0) ? "a vector of zeros has no direction" : "";
    };
  law.moments = [=](Row p, std::size_t j) {
    return std::optional(kPredictive ? space->moments(p, j, {p[width], p[width + 1]})
                                     : space->moments(p, j, {p[width]}));
  };
  law.draw = [=](Parameters laws, Random& random, Out values) {
    space->normalise(laws.block, values);
    space->step(values, laws.block[width], random);
    if (kPredictive) space->step(values, laws.block[width + 1], random);
  };
  if (kPredictive) {
    law.log_density = predictive_law(space->family()).log_density;
    law.entropy = [=](Row p) { return std::optional(space->entropy_of(law, p[width], p[width + 1])); };
    law.hierarchy = space->family()->info().name;
    return;
  }
  law.log_density = [=](Parameters laws, In x, double* values) { space->log_density(laws, x, values); };
  law.entropy = [=](Row p) { return std::optional(space->entropy(p[width])); };
  law.estimate = [=](const Array& x, double /*given*/) { return fit_sampling_law(*space->family(), x); };
  law.estimate_is_exact = true;
}

}  // namespace

void add_manifold_laws(Catalogue& laws) {
  const std::vector<Parameter> predictive{
      {"centre", kReal, true}, {"strength", kShape}, {"precision", kPositive, false, true}};
  laws.push_back(of_vectors({"VonMisesFisher",
                             "directions; the lengths of vectors are ignored",
                             {{"mu", kReal, true}, {"kappa", kNonNegative}}},
                            complete<true, false>));
  laws.push_back(
      of_vectors({"Hyperboloid", "hyperbolic points, by their space coordinates", {{"mu", kReal, true}, {"kappa"}}},
                 complete<false, false>, 1));
  laws.push_back(of_vectors({"VonMisesFisherPredictive", "new values of the von-mises-fisher family", predictive},
                            complete<true, true>));
  laws.push_back(of_vectors({"HyperboloidPredictive", "new values of the hyperboloid family", predictive},
                            complete<false, true>, 1));
}

}  // namespace conjugo
