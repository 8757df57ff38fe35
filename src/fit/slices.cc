#include "fit/slices.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/scan.h"
#include "numerics/quadrature.h"

namespace conjugo {
namespace {

// Standard deviations on the link scale up to which each rule holds an interval's ends to about 1e-3 of its own.
constexpr double kGaussianWidth = 0.005;
constexpr double kThreeNodeWidth = 0.1;
constexpr double kSevenNodeWidth = 0.4;
constexpr double kArcWidth = 0.2;

constexpr int kCircleSteps = 24;
constexpr double kNegligible = 12;  // in log mass, below the highest
constexpr int kMostSteps = 1000;

std::vector<Slice> gauss_hermite_slices(const Frame& frame, const Objective& objective, const Expansion& peak,
                                        Index coordinate, double sd, const Rule& rule) {
  std::vector<Slice> slices;
  for (std::size_t i = 0; i < rule.nodes.size(); ++i) {
    const double z = rule.nodes[i];
    slices.push_back(2 * i + 1 == rule.nodes.size()
                         ? integrate(frame, objective, peak, coordinate + 1)
                         : slice_at(frame, objective, peak, coordinate, peak.x[coordinate] + sd * z));
    slices.back().scale(std::log(rule.weights[i] * sd) + (kLogTurn + z * z) / 2);
  }
  return slices;
}

std::vector<Slice> slices_along(const Frame& frame, const Objective& objective, const Expansion& peak,
                                Index coordinate) {
  static const Rule kThree = gauss_hermite(3);
  static const Rule kSeven = gauss_hermite(7);
  const double sd = ridge_along(peak, coordinate).sd;
  if (is_narrow(frame, peak, coordinate, kGaussianWidth)) {
    return gauss_hermite_slices(frame, quadratic(peak), peak, coordinate, sd, kThree);
  }
  if (frame.is_angle(coordinate) && sd > kArcWidth) {
    std::vector<Slice> slices;
    for (int i = 0; i < kCircleSteps; ++i) {
      slices.push_back(slice_at(frame, objective, peak, coordinate, peak.x[coordinate] + i * kTurn / kCircleSteps));
      slices.back().scale(std::log(kTurn / kCircleSteps));
    }
    return slices;
  }
  if (sd <= kSevenNodeWidth) {
    return gauss_hermite_slices(frame, objective, peak, coordinate, sd, sd <= kThreeNodeWidth ? kThree : kSeven);
  }
  return walk(frame, objective, peak, coordinate, {.step = 0.8 * std::min(sd, 1.0), .stretch = 5 * std::min(sd, 1.0)});
}

}  // namespace

void Slice::scale(double log_factor) {
  log_mass += log_factor;
  for (WeightedPoint& point : points) point.log_weight += log_factor;
}

double log_total_mass(const std::vector<Slice>& slices) {
  const double highest = std::ranges::max_element(slices, {}, &Slice::log_mass)->log_mass;
  double sum = 0;
  for (const Slice& slice : slices) sum += std::exp(slice.log_mass - highest);
  return std::isfinite(highest) ? highest + std::log(sum) : highest;
}

Objective quadratic(Expansion at) {
  return [at = std::move(at)](const Vector& x) { return at.moved_by(x - at.x); };
}

bool is_narrow(const Frame& frame, const Expansion& peak, Index first, double width) {
  for (Index i = first; i < std::min(frame.size(), frame.centre() + 1); ++i) {
    if (!frame.is_quadratic(i) && ridge_along(peak, i).sd > width) return false;
  }
  return true;
}

Slice integrate(const Frame& frame, const Objective& objective, const Expansion& peak, Index first) {
  if (!peak.is_finite()) return {peak, {}, -kInfinity};
  if (first == frame.size()) return {peak, {{peak.x, peak.value}}, peak.value};
  if (first == frame.first_gaussian()) {
    const double log_mass = peak.value + log_volume(frame, peak, first);
    return {peak, {{peak.x, log_mass, frame.covariance_at(peak, first)}}, log_mass};
  }
  std::vector<Slice> slices = slices_along(frame, objective, peak, first);
  Slice whole{peak, {}, log_total_mass(slices)};
  for (Slice& slice : slices) std::ranges::move(slice.points, std::back_inserter(whole.points));
  return whole;
}

Slice slice_at(const Frame& frame, const Objective& objective, const Expansion& from, Index coordinate,
               double position) {
  return integrate(frame, objective, follow_ridge(frame, objective, from, coordinate, position, 1e-3), coordinate + 1);
}

std::vector<Slice> walk(const Frame& frame, const Objective& objective, const Expansion& peak, Index coordinate,
                        const WalkOptions& options) {
  std::vector slices{integrate(frame, objective, peak, coordinate + 1)};
  slices[0].scale(std::log(options.step));
  double highest = slices[0].log_mass;
  for (const double direction : {-1.0, 1.0}) {
    for (int i = 1; i < kMostSteps; ++i) {
      const double even = direction * i * options.step;
      const double position =
          peak.x[coordinate] +
          (std::isinf(options.stretch) ? even : options.stretch * std::sinh(even / options.stretch));
      Slice slice = slice_at(frame, objective, i == 1 ? peak : slices.back().peak, coordinate, position);
      if (!std::isfinite(slice.log_mass)) break;
      slice.scale(std::log(options.step * std::cosh(even / options.stretch)));
      highest = std::max(highest, slice.log_mass);
      const bool reached = direction < 0 ? position <= options.must_reach_low : position >= options.must_reach_high;
      if (reached && slice.log_mass < highest - kNegligible) break;
      slices.push_back(std::move(slice));
    }
  }
  std::erase_if(slices, [&](const Slice& slice) { return slice.log_mass < highest - kNegligible; });
  return slices;
}

MemberNodes to_nodes(const Frame& frame, const Slice& slice, double log_total) {
  MemberNodes nodes;
  for (const WeightedPoint& point : slice.points) {
    const double weight = std::exp(point.log_weight - log_total);
    if (weight > 0) nodes.push_back({frame.prior_at(point.x, point.covariance), weight});
  }
  return nodes;
}

}  // namespace conjugo
