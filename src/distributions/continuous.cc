// The laws of one continuous coordinate that have vector kernels.
#include <cmath>
#include <numeric>

#include "core/constants.h"
#include "distributions/catalogue.h"
#include "distributions/placed.h"
#include "distributions/sample.h"
#include "families/registry.h"
#include "numerics/roots.h"
#include "special/blocks.h"
#include "special/scalar.h"

namespace conjugo {
namespace {

using enum Parameter::Kind;
using enum Standard;

Array transformed(const Array& x, double (*function)(double)) {
  Point cells(x.size());
  std::ranges::transform(x.cells(), cells.begin(), function);
  return cells;
}

// In one pass, about the first block's mean. That lies within sqrt(blocks) sd of the whole's, so little cancels.
Point fit_normal(const Array& x, double /*given*/) {
  const double origin = column_means(x.cells().first(std::min(x.size(), kBlockRows)))[0];
  const Point powers = average(x, 2, [origin](In block, std::span<double> sums) {
    const double* const end = block[0] + block.rows;
    sums[0] += std::transform_reduce(block[0], end, 0.0, std::plus(), [origin](double v) { return v - origin; });
    sums[1] += std::transform_reduce(block[0], end, 0.0, std::plus(),
                                     [origin](double v) { return (v - origin) * (v - origin); });
  });
  return {origin + powers[0], std::sqrt(std::max(powers[1] - powers[0] * powers[0], 0.0))};
}

// log shape - digamma shape is the mean of log(mean / x).
Point fit_gamma(const Array& x, double /*given*/) {
  const double mean = column_means(x)[0];
  const double gap = average(x, 1, [mean](In block, std::span<double> sums) {
    sums[0] += sum_of_log_gaps({{block[0], block.rows}, mean});
  })[0];
  const auto miss = [gap](double log_shape) { return std::log(gap / digamma_gap(std::exp(log_shape))); };
  const double shape = gap > 0 ? std::exp(solve_increasing(miss, -std::log(2 * gap), 0.5, {-600, 600})) : kInfinity;
  return {shape, shape / mean};
}

Point fit_inverse_gaussian(const Array& x, double /*given*/) {
  const double mean = column_means(x)[0];
  const Point spread = average(x, 1, [mean](In block, std::span<double> sums) {
    sums[0] += std::transform_reduce(block[0], block[0] + block.rows, 0.0, std::plus(),
                                     [mean](double v) { return (v - mean) * (v - mean) / v; });
  });
  return {mean, mean * mean / spread[0]};
}

auto as_family(const char* name) {
  return [family = make_family(name)](const Array& x, double /*given*/) { return fit_sampling_law(*family, x); };
}

void add_exact_fits(Catalogue& laws) {
  const auto add = [&](LawDefinition law, Place place, decltype(law.estimate) estimate) {
    law.estimate = std::move(estimate);
    law.estimate_is_exact = true;
    const bool moves = law.periodic;
    laws.push_back(placed_law(std::move(law), place, moves));
  };
  add(
      {"Normal", "measurements, and their means", {{"mean", kLocation}, {"sd"}}},
      [](Row p) { return Placed{kNormal, p[0], p[1] * p[1]}; }, fit_normal);
  add(
      {"Gamma", "positive amounts, and Poisson rates", {{"shape"}, {"rate"}}},
      [](Row p) { return Placed{kGamma, p[0], p[1]}; }, fit_gamma);
  add(
      {"InverseGamma", "gamma means, and variances", {{"shape"}, {"scale"}}},
      [](Row p) { return Placed{kInverseGamma, p[0], p[1]}; },
      [](const Array& x, double given) { return fit_gamma(transformed(x, [](double v) { return 1 / v; }), given); });
  add(
      {"Beta", "proportions", {{"a"}, {"b"}}}, [](Row p) { return Placed{kBeta, p[0], p[1]}; },
      [](const Array& x, double /*given*/) { return fit_dirichlet(x); });
  add(
      {"InverseGaussian", "first-passage times, with variance mean^3 / shape", {{"mean"}, {"shape"}}},
      [](Row p) { return Placed{kInverseGaussian, p[0], p[1]}; }, fit_inverse_gaussian);
  add(
      {.name = "VonMises",
       .about = "directions in radians, on mu +- pi",
       .parameters = {{"mu", kLocation}, {"kappa", kNonNegative}},
       .periodic = true},
      [](Row p) { return Placed{kVonMises, 0, p[1], p[0]}; },
      [fit = as_family("von-mises")](const Array& x, double given) {
        const bool small = std::ranges::all_of(x.cells(), [](double v) { return std::abs(v) < 1e4; });
        return fit(small ? x : transformed(x, [](double v) { return std::remainder(v, kTurn); }), given);
      });
  add(
      {.name = "Axial",
       .about = "orientations in radians, on mu +- pi / 2",
       .parameters = {{"mu", kLocation}, {"kappa", kNonNegative}},
       .periodic = true},
      [](Row p) { return Placed{kVonMises, 0, p[1], p[0], 0.5}; },
      [fit = as_family("von-mises")](const Array& x, double given) {
        const Point doubled = fit(transformed(x, [](double v) { return std::remainder(2 * v, kTurn); }), given);
        return Point{doubled[0] / 2, doubled[1]};
      });
  add(
      {"Hyperbola", "rapidities", {{"mu", kLocation}, {"kappa"}}},
      [](Row p) { return Placed{kHyperbola, 0, p[1], p[0]}; }, as_family("hyperbola"));
  add(
      {"Harmonic", "amounts whose log has the hyperbola law", {{"scale"}, {"kappa"}}},
      [](Row p) { return Placed{kHarmonic, 0, p[1], 0, p[0]}; }, as_family("harmonic"));
}

}  // namespace

void add_continuous_laws(Catalogue& laws) {
  add_exact_fits(laws);
  const auto add = [&](LawDefinition law, Place place, Point (*start)(Peak)) {
    law.estimate = [start](const Array& x, double /*given*/) { return start(robust_bulk(x)); };
    laws.push_back(placed_law(std::move(law), place));
  };
  add(
      {"StudentT",
       "normal means and values, where the variance is unknown",
       {{"df", kShape}, {"mean", kLocation}, {"scale"}}},
      [](Row p) { return Placed{kStudent, p[0], 0, p[1], p[2]}; },
      [](Peak bulk) { return Point{5, bulk.x, 1.4 * bulk.width}; });
  add(
      {"BetaPrime", "negative binomial means, and new gamma values", {{"a"}, {"b"}, {"scale"}}},
      [](Row p) { return Placed{kOdds, p[0], p[1], 0, p[2]}; },
      [](Peak bulk) {
        return Point{0.5 + std::pow(bulk.x / bulk.width, 2), 0.5 + std::pow(bulk.x / bulk.width, 2), bulk.x};
      });
  add(
      {"InverseGaussianMean", "inverse Gaussian means", {{"centre"}, {"strength"}}},
      [](Row p) { return Placed{kInverseGaussianMean, p[0], p[1]}; },
      [](Peak bulk) { return Point{bulk.x, 0.5 * std::pow(bulk.x, 3) / (bulk.width * bulk.width)}; });
  add(
      {"TweedieMean", "Tweedie means", {{"centre"}, {"strength"}}},
      [](Row p) { return Placed{kTweedieMean, p[0], p[1]}; },
      [](Peak bulk) { return Point{bulk.x, 0.5 * std::pow(bulk.x, 1.5) / (bulk.width * bulk.width)}; });
  add(
      {"HyperbolicSecantMean", "hyperbolic secant means: a Pearson IV law", {{"centre", kLocation}, {"strength"}}},
      [](Row p) { return Placed{kPearsonIv, p[0], p[1]}; },
      [](Peak bulk) { return Point{bulk.x, 0.5 * (1 + bulk.x * bulk.x) / (bulk.width * bulk.width)}; });
}

}  // namespace conjugo
