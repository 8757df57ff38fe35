#include "fit/scan.h"

#include <algorithm>
#include <cmath>
#include <deque>

namespace conjugo {
namespace {

// The likelihood of a direction can peak more than once round the circle, and a precision that has run to zero does not
// come back by itself. So try the other quarters, and the starting precision.
Expansion best_round_the_circle(const Problem& problem, const Objective& objective, Expansion slice, double tolerance) {
  const Frame& frame = problem.frame;
  Vector x = slice.x;
  const bool precision_lost = !frame.known_precision && x[1] < problem.start[1] - 4;
  if (precision_lost) x[1] = problem.start[1];
  for (int quarter = 0; quarter < 4; ++quarter, x[frame.centre()] += kPi / 2) {
    if (quarter == 0 && !precision_lost) continue;
    Expansion other = objective(x);
    if (quarter == 0 || other.value > slice.value) other = maximise(objective, other, frame.newton(1, tolerance));
    if (other.value > slice.value) slice = other;
  }
  return slice;
}

}  // namespace

double noise_in(double value) { return 1e-12 + 1e-14 * std::abs(value); }

Expansion follow_ridge(const Frame& frame, const Objective& objective, const Expansion& from, Index coordinate,
                       double position, double tolerance) {
  const NewtonOptions options = frame.newton(coordinate + 1, tolerance);
  const Vector drift = ridge_along(from, coordinate).direction * (position - from.x[coordinate]);
  Vector x = from.x + drift.cwiseMin(options.max_step).cwiseMax(-options.max_step);
  x[coordinate] = position;
  return maximise(objective, objective(x), options);
}

Scan scan_strengths(const Problem& problem, const Objective& objective, const ScanOptions& options) {
  const Frame& frame = problem.frame;
  struct Slice {
    Expansion peak;
    double height;
  };
  const auto finish = [&](Expansion peak) -> Slice {
    if (!peak.is_finite()) return {peak, -kInfinity};
    if (frame.family->info().periodic()) peak = best_round_the_circle(problem, objective, peak, options.tolerance);
    return {peak, peak.value + (options.integrated ? log_volume(frame, peak, *options.integrated) : 0)};
  };
  const auto step_from = [&](const Slice& slice, double step) {
    return finish(follow_ridge(frame, objective, slice.peak, 0, slice.peak.x[0] + step, options.tolerance));
  };

  // In order of alpha. Outside the range of the groups' sizes there is at most one peak, so the steps can be long.
  constexpr double kLongStep = 2;
  // Under some bases a weak prior is not proper, and the likelihood ends at that strength.
  Expansion start = objective(problem.start);
  while (!start.is_finite() && frame.family->info().own && start.x[0] > problem.pooled_alpha)
    start = objective(start.x - Vector::Unit(frame.size(), 0));
  std::deque slices{finish(maximise(objective, start, frame.newton(1, options.tolerance)))};
  require_maximum(frame, slices.front().peak);
  Scan scan;
  for (;;) {
    Slice next = step_from(slices.back(), kLongStep);
    for (int halvings = 1; !next.peak.is_finite() && frame.family->info().own && halvings < 8; ++halvings)
      next = step_from(slices.back(), std::ldexp(kLongStep, -halvings));
    const double rise = next.height - slices.back().height;
    scan.rises_to_the_end = !next.peak.is_finite() || std::abs(rise) <= noise_in(next.height);
    if (next.peak.is_finite()) slices.push_back(next);
    if (scan.rises_to_the_end || rise < 0) break;
  }
  while (slices.front().peak.x[0] > problem.pooled_alpha - options.extra_depth) {
    const Slice next =
        step_from(slices.front(), slices.front().peak.x[0] > problem.pooled_alpha ? -options.step : -kLongStep);
    if (!next.peak.is_finite()) break;
    slices.push_front(next);
  }

  for (std::size_t i = 1; i + 1 < slices.size(); ++i) {
    const auto [lower, higher] = std::minmax(slices[i - 1].height, slices[i + 1].height);
    const double height = slices[i].height;
    if (height >= higher && height > lower + noise_in(height)) scan.peaks.push_back(slices[i].peak);
  }
  scan.lowest = slices.front().peak;
  scan.highest = slices.back().peak;
  return scan;
}

}  // namespace conjugo
