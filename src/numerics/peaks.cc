#include "numerics/peaks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/block.h"
#include "core/constants.h"
#include "numerics/range_map.h"

namespace conjugo {
namespace {

constexpr std::size_t kMostPeaks = 16;

std::vector<double> grid_on(Range range) {
  const RangeMap chart(range == Range() ? Range{0} : range);
  std::vector<double> grid;
  for (double t = chart.limit(-1); t < chart.limit(1);) {
    grid.push_back(chart.at(t));
    t += 0.015 + 0.05 * std::max(std::abs(t) - 16, 0.0);
  }
  if (range != Range()) return grid;
  std::vector<double> both(grid.rbegin(), grid.rend());
  for (double& x : both) x = -x;
  both.insert(both.end(), grid.begin(), grid.end());
  return both;
}

double or_zero_density(double log_density) { return std::isnan(log_density) ? -kInfinity : log_density; }

}  // namespace

BatchFunction in_batches(Function function) {
  return [function = std::move(function)](std::span<const double> x, std::span<double> values) {
    std::ranges::transform(x, values.begin(), std::cref(function));
  };
}

double value_at(const BatchFunction& function, double x) {
  double value = 0;
  function({&x, 1}, {&value, 1});
  return value;
}

// Three points whose middle one is the highest, widened until the outer two are clearly lower and then narrowed until
// they are not.
Peak climb(const BatchFunction& log_density, Range range, Peak from) {
  const RangeMap chart(range, from.x, 10 * from.width);
  const Range limits{chart.limit(-1), chart.limit(1)};
  struct Probe {
    double t;
    double height;
  };
  const auto probe = [&](double t) -> Probe {
    t = std::clamp(t, limits.lower, limits.upper);
    const double x = chart.at(t);
    return {t, or_zero_density(value_at(log_density, x) + (chart.is_line() ? 0 : std::log(chart.stretch(x))))};
  };
  const double step = std::min(from.width / chart.stretch(from.x), 1.0);
  Probe top = probe(0);
  std::array sides{probe(-step), probe(step)};
  for (std::size_t side = 0; side < 2; ++side) {
    while (sides[side].height >= top.height - 0.1 && limits.contains(sides[side].t)) {
      const Probe further = probe(3 * sides[side].t - 2 * top.t);
      if (sides[side].height > top.height) sides[1 - side] = std::exchange(top, sides[side]);
      sides[side] = further;
    }
  }
  for (int steps = 0; steps < 150 && std::min(sides[0].height, sides[1].height) < top.height - 2; ++steps) {
    const std::size_t side = top.t - sides[0].t > sides[1].t - top.t ? 0 : 1;
    const Probe between = probe(std::lerp(top.t, sides[side].t, 0.382));
    if (std::abs(chart.at(between.t) - chart.at(top.t)) <= 1e-14 * std::abs(chart.at(top.t))) break;
    if (between.height > top.height) {
      sides[1 - side] = std::exchange(top, between);
    } else {
      sides[side] = between;
    }
  }
  const double x = chart.at(top.t);
  const double reach = std::max(top.t - sides[0].t, sides[1].t - top.t);
  return {x, std::min(reach / 2, 1.0) * chart.stretch(x)};
}

std::vector<Peak> scan_for_peaks(const BatchFunction& log_density, Range range) {
  const std::vector<double> grid = grid_on(range);
  const RangeMap chart(range);
  std::vector<double> heights(grid.size());
  for (std::size_t first = 0; first < grid.size(); first += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, grid.size() - first);
    log_density(std::span(grid).subspan(first, count), std::span(heights).subspan(first, count));
  }
  for (std::size_t i = 0; i < grid.size(); ++i) {
    heights[i] = or_zero_density(heights[i] + std::log(chart.is_line() ? std::abs(grid[i]) : chart.stretch(grid[i])));
    if (heights[i] == kInfinity) heights[i] = -kInfinity;  // an overflow, which the integral meets if it matters
  }
  std::vector<std::size_t> tops;
  for (std::size_t i = 1; i + 1 < grid.size(); ++i) {
    if ((heights[i] > heights[i - 1] || (i == 1 && heights[i] > -kInfinity)) &&
        (heights[i] >= heights[i + 1] || i + 2 == grid.size()))
      tops.push_back(i);
  }
  std::ranges::stable_sort(tops, std::greater(), [&](std::size_t i) { return heights[i]; });
  tops.resize(std::min(tops.size(), kMostPeaks));
  std::vector<Peak> peaks;
  peaks.reserve(tops.size());
  for (const std::size_t i : tops)
    peaks.push_back(climb(log_density, range, {grid[i], (grid[i + 1] - grid[i - 1]) / 4}));
  return peaks;
}

}  // namespace conjugo
