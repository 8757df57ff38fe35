#include "conjugo/adm.h"

#include <fmt/format.h>

#include <cmath>

#include "core/constants.h"
#include "core/text.h"
#include "distributions/pearson.h"
#include "numerics/adjustment.h"
#include "numerics/density.h"
#include "numerics/differences.h"
#include "numerics/roots.h"

namespace conjugo {
namespace {

// c0 + c1 z + c2 z^2, with z = (x - location) / scale, and the range of z on which it is the family's.
struct Quadratic {
  std::array<double, 3> c;
  Range range;
  double location = 0;
  double scale = 1;

  double at(double x) const { return c[0] + z(x) * (c[1] + z(x) * c[2]); }
  double slope(double x) const { return (c[1] + 2 * c[2] * z(x)) / scale; }
  double leading() const { return c[2] / (scale * scale); }
  double z(double x) const { return (x - location) / scale; }

  Range within(Range other) const {
    const auto [lower, upper] = std::minmax({location + scale * range.lower, location + scale * range.upper});
    return {std::max(lower, other.lower), std::min(upper, other.upper)};
  }
};

// In a Pearson law, Q is in proportion to (mode - x) over the slope of the log density.
Quadratic quadratic_from_slopes(const Function& log_density, const Density& target) {
  const auto [near, width] = target.peaks()[0];
  const RangeMap chart(target.range(), near, 5 * width);
  const auto slope = [&](double x) { return derivative(log_density, x, 0.3 * std::min(width, chart.stretch(x))); };
  const double mode = chart.at(solve_increasing([&](double t) { return -slope(chart.at(t)); }, 0, 0.1, {-20, 20}));
  const double reach = std::min(width, chart.stretch(mode) / 2);
  const double here = -1 / derivative(log_density, mode, reach / 2, 2);
  const double ahead = -reach / slope(mode + reach) / here;
  const double behind = reach / slope(mode - reach) / here;
  Quadratic q{{1, (ahead - behind) / 2, (ahead + behind) / 2 - 1}, {}, mode, reach};
  const double root = std::sqrt(q.c[1] * q.c[1] - 4 * q.c[2]);
  for (const double end : {-2 / (q.c[1] + root), -2 / (q.c[1] - root)}) {
    if (end < 0) q.range.lower = std::max(q.range.lower, end);
    if (end > 0) q.range.upper = std::min(q.range.upper, end);
  }
  return q;
}

Quadratic quadratic_of(std::size_t family, const AdmOptions& options) {
  Quadratic q = std::array<Quadratic, 6>{
      {{{1, 0, 0}}, {{0, 1, 0}, {0}}, {{0, 1, -1}, {0, 1}}, {{0, 0, 1}, {0}}, {{0, 1, 1}, {0}}, {{1, 0, 1}}}}[family];
  const auto [lower, upper] = options.range;
  const bool from_top = std::isinf(lower) && std::isfinite(upper);
  q.location = options.location.value_or(q.range == Range() || options.range == Range() ? 0 : from_top ? upper : lower);
  q.scale = options.scale.value_or(q.range.upper == 1 && std::isfinite(upper - lower) ? upper - lower
                                   : from_top                                         ? -1
                                                                                      : 1);
  return q;
}

// The law is exp(-m times the integral of (x - mean) / Q) over Q.
std::optional<Adm> fitted(const Function& log_density, const Density& target, const Quadratic& q) {
  const Range range = q.within(target.range());
  const Peak peak = target.peaks()[0];
  if (!range.contains(peak.x) || !(q.at(peak.x) > 0)) return std::nullopt;
  const RangeMap chart(range, peak.x, 5 * peak.width);
  const double unit = std::min(peak.width / chart.stretch(peak.x), 1.0);
  const auto expanded = [&](const Function& function, double t) {
    const Function on_chart = [&](double u) { return function(chart.at(unit * u)); };
    return Eigen::Vector3d(on_chart(t), derivative(on_chart, t, 0.5), derivative(on_chart, t, 0.5, 2));
  };
  const Objective objective = adjusted(
      [&](const Vector& t) {
        const Eigen::Vector3d at = expanded(log_density, t[0]);
        return Expansion{t, at[0], Vector{{at[1]}}, Matrix{{at[2]}}};
      },
      [&](double t) { return expanded([&](double x) { return std::log(q.at(x)); }, t); });
  const std::optional<AdjustedMode> mode = adjusted_mode(objective, {Vector{{0}}}, {0, Vector{{2}}, 1e-20});
  if (!mode) return std::nullopt;

  const double mean = chart.at(unit * mode->at.x[0]);
  const double m = mode->information / std::pow(unit * chart.stretch(mean), 2) * q.at(mean);
  const double width = std::sqrt(q.at(mean) / m);
  const double slope = q.slope(mean) / (m * width);
  const NamedPearson law =
      name_of(PearsonEquation{1 + 2 * q.leading() / m, slope, 1, slope, q.leading() / m, mean, width}.solution());
  Adm result{{law.type, law.law, law.parameters},
             "",
             mean,
             m * q.scale * q.scale,
             m > q.leading() ? q.at(mean) / (m - q.leading()) : kInfinity};
  const Distribution fit = result.distribution();
  const auto mean_of = [&](double (*of_log_ratio)(double)) {
    return target.mean([&](std::span<const double> x, std::span<double> values) {
      const Array own = fit.logpdf(x);
      for (std::size_t i = 0; i < x.size(); ++i) values[i] = of_log_ratio(own[i] - target.log_density(x[i]));
    });
  };
  // The floor keeps the quadrature from chasing the rounding of an exact fit.
  result.error =
      std::max(mean_of([](double log_ratio) { return 1e-3 + std::max(-std::expm1(log_ratio), 0.0); }) - 1e-3, 0.0);
  result.divergence = std::max(mean_of([](double log_ratio) { return 1e-3 - log_ratio; }) - 1e-3, 0.0);
  return result;
}

}  // namespace

Adm adm(const Function& log_density, const AdmOptions& options) {
  static const std::array<std::string, 8> kFamilies{"normal",     "gamma",      "beta",    "inverse-gamma",
                                                    "beta-prime", "pearson-iv", "pearson", "best"};
  const std::size_t wanted = choose(options.family, kFamilies, "there is no Pearson family");
  if (!(options.range.lower < options.range.upper) || options.scale == 0)
    throw InputError("the range must hold a point, and the scale must not be 0.");
  const Density target(in_batches(log_density), options.range);
  if (!target.is_proper()) throw InputError("the density must have a finite integral above 0 over its range.");
  std::optional<Adm> best;
  for (std::size_t family = 0; family + 1 < kFamilies.size(); ++family) {
    if (family != wanted && options.family != "best") continue;
    std::optional<Adm> fit = fitted(
        log_density, target,
        kFamilies[family] == "pearson" ? quadratic_from_slopes(log_density, target) : quadratic_of(family, options));
    if (!fit || (best && fit->error > best->error - 1e-7)) continue;
    best = std::move(fit);
    best->family = kFamilies[family];
  }
  if (best) return *best;
  throw InputError(
      fmt::format("the density times the quadratic of the family {} has no mode inside that family's range.",
                  quote(options.family)));
}

Adm adm(const std::string& density, const AdmOptions& options) { return adm(log_of_formula(density), options); }

}  // namespace conjugo
