#include "api/extensions.h"

#include <cmath>
#include <numeric>
#include <ranges>

#include "api/results.h"
#include "numerics/differences.h"

namespace conjugo {
namespace {

// A linear function of the terms of Prior::centre.
using Combination = std::vector<std::pair<std::size_t, double>>;

struct Normal {
  double weight = 0;
  double mean = 0;
  double variance = 0;
};

// One normal law for each strength of the grid, or one for all of a Gaussian posterior.
std::vector<Normal> laws_of(const WholeFit& fit, const Combination& combination) {
  const Learned& learned = fit.learned;
  const auto value = [&](const Prior& prior) {
    double sum = 0;
    for (const auto& [j, factor] : combination) {
      const double gap = prior.centre[j] - learned.mode.centre[j];
      sum += factor * (j == 0 && fit.design.family->info().periodic() ? std::remainder(gap, kTurn) : gap);
    }
    return sum;
  };
  std::vector<Normal> laws;
  double last_strength = kUndefined;
  const std::vector<MemberNodes> at_mode{{{learned.mode, 1}}};
  for (const auto& [prior, weight] : (learned.mode.spread.empty() ? learned.members : at_mode) | std::views::join) {
    const double strength = prior.strength / prior.precision;
    if (laws.empty() || (learned.mixture.empty() && std::abs(strength / last_strength - 1) > 1e-9)) laws.emplace_back();
    last_strength = strength;
    double variance = 0;
    for (const auto& [i, first] : combination) {
      for (const auto& [j, second] : combination)
        variance += first * second * prior.spread[i * prior.centre.size() + j];
    }
    laws.back() = {laws.back().weight + weight, laws.back().mean + weight * value(prior),
                   laws.back().variance + weight * (variance + value(prior) * value(prior))};
  }
  for (Normal& law : laws) {
    law.mean /= law.weight;
    law.variance = std::max(law.variance / law.weight - law.mean * law.mean, kTiny);
    for (const auto& [j, factor] : combination) law.mean += factor * learned.mode.centre[j];
  }
  return laws;
}

// Adds one coordinate.
void describe(const Law& normal, const std::vector<Normal>& laws, double unit, Coefficient& coefficient) {
  Scratch scratch(Mixtures::kColumns * laws.size() + 4);
  const Out results = scratch.view(1);
  const Out members = results.from(4);
  const double total =
      std::transform_reduce(laws.begin(), laws.end(), 0.0, std::plus(), [](const Normal& law) { return law.weight; });
  for (std::size_t j = 0; j < laws.size(); ++j) {
    const Out member = members.from(Mixtures::kColumns * j);
    member[0][0] = laws[j].weight / total;
    member[1][0] = laws[j].mean;
    member[2][0] = laws[j].variance;
  }
  normal.describe({members, laws.size()}, results[0], results[1]);
  normal.interval({members, laws.size()}, results[2], results[3]);
  std::size_t column = 0;
  for (Point* cells : {&coefficient.estimate, &coefficient.sd, &coefficient.lower, &coefficient.upper})
    cells->push_back(unit * results[column++][0]);
}

// The intercept, and then one for each slope.
std::vector<Coefficient> named_after(std::span<const Covariate> columns) {
  std::vector<Coefficient> named(1);
  for (const Covariate& column : columns) {
    for (std::size_t j = 1; j <= column.slopes(); ++j)
      named.push_back({column.name,
                       column.is_factor() ? column.levels[j] : "",
                       column.is_factor() ? column.levels[0] : "",
                       column.mean,
                       column.scale,
                       {},
                       {},
                       {},
                       {},
                       column.is_factor() ? column.shares[j] : 0});
  }
  return named;
}

std::vector<Coefficient> scalar_coefficients(const WholeFit& fit, const Law& normal) {
  const Structure& structure = fit.learned.structure;
  std::vector<Coefficient> all = named_after(std::span(structure.covariates.columns).first(fit.design.covariates));
  Combination intercept{{0, 1}};
  for (std::size_t c = 1; c < structure.components; ++c)
    intercept.emplace_back(structure.offsets(c) + Structure::kCentre, fit.learned.mixture[c].weight);
  for (std::size_t j = 1; j < all.size(); ++j) {
    describe(normal, laws_of(fit, {{j, 1}}), slope_unit(fit.design, structure) / all[j].scale, all[j]);
    if (!structure.bends && all[j].at != 0) intercept.emplace_back(j, -all[j].at / all[j].scale);
  }
  describe(normal, laws_of(fit, intercept), fit.design.unit(), all[0]);
  if (fit.design.family->info().angular()) {
    const double turns = std::floor(all[0].estimate[0] / fit.design.turn);
    for (Point* cells : {&all[0].estimate, &all[0].lower, &all[0].upper}) (*cells)[0] -= turns * fit.design.turn;
  }
  return all;
}

// In the coordinates of a unit vector. A centre can move only across itself.
std::vector<Coefficient> sphere_coefficients(const SphereRegression& sphere, const Law& normal) {
  std::vector<Coefficient> all = named_after(sphere.regressors.covariates.columns);
  for (Index j = 0; j < sphere.coefficients.rows(); ++j) {
    for (Index k = 0; k < sphere.coefficients.cols(); ++k) {
      const double across = all[j].level.empty() ? 1 - std::pow(sphere.coefficients(0, k), 2) : 1;
      describe(normal, {{1, sphere.coefficients(j, k), std::max(sphere.covariance(j, j) * across, kTiny)}},
               1 / all[j].scale, all[j]);
    }
  }
  return all;
}

}  // namespace

void add_extensions(const WholeFit& fit, Model& model) {
  const Structure& structure = fit.learned.structure;
  if (fit.design.covariates > 0) {
    const std::unique_ptr<Law> normal = normal_law({.level = model.level});
    model.coefficients = fit.sphere ? sphere_coefficients(*fit.sphere, *normal) : scalar_coefficients(fit, *normal);
  }
  if (structure.size_trend) {
    const Covariate& size = structure.covariates.columns.back();
    const Point& terms = fit.learned.mode.centre;
    model.size_trend = {terms[structure.trend() - 1] / size.scale,
                        terms[structure.trend()] / size.scale,
                        size.mean,
                        size.scale,
                        size.range.lower,
                        size.range.upper};
  }
  model.dispersion = fit.dispersion;
  if (!fit.spreads) return;
  model.spreads = fit.spreads->prior;
  model.precision.reset();
  model.precision_estimated = true;
}

}  // namespace conjugo
