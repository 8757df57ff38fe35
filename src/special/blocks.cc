#include "special/blocks.h"

#include <array>
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "special/blocks.cc"
#include <hwy/foreach_target.h>

#include "core/block.h"
#include "special/dispatch.h"
#include "special/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

double sum_of_log_gaps_on_target(const BesideMean& column) {
  const Real inverse = 1 / column.mean;
  Real sum = 0;
  for (Cursor at(column.x.size()); at; ++at) {
    const Real x = at.load(column.x.data());
    sum += at.or_else(log_with_gap((x - column.mean) * inverse, x * inverse).gap, 0);
  }
  return sum_of_lanes(sum);
}

Extremes extremes_of_on_target(const std::span<const double>& values) {
  Real least = kInfinity;
  Real greatest = -kInfinity;
  Mask missing = least < greatest;
  const auto take = [&](Real x) HWY_ATTR {
    least = min(least, x);
    greatest = max(greatest, x);
    missing = missing | is_nan(x);
  };
  const std::size_t whole = values.size() / kLanes * kLanes;
  for (Cursor at(whole); at; ++at) {
    prefetch_ahead(values.data() + at.row);
    take(at.load(values.data()));
  }
  for (const double x : values.subspan(whole)) take(x);
  return any(missing) ? Extremes{kUndefined, kUndefined} : Extremes{min_of_lanes(least), max_of_lanes(greatest)};
}

Sizes sizes_of_on_target(const std::span<const double>& column) {
  SumOfLogs logs;
  Real count = 0;
  Real sum = 0;
  Real least = kInfinity;
  Real greatest = 0;
  for (Cursor at(column.size()); at; ++at) {
    prefetch_ahead(column.data() + at.row);
    const Real size = at.or_else(at.load(column.data()), 0);
    const Mask counts = size > 0;
    logs.add(select(counts, size, 1));
    count += select(counts, 1, 0);
    sum += size;
    least = min(least, select(counts, size, kInfinity));
    greatest = max(greatest, size);
  }
  return {sum_of_lanes(count), sum_of_lanes(sum), sum_of_lanes(logs.value()), min_of_lanes(least),
          max_of_lanes(greatest)};
}

// In four sums, so that no addition waits for the one before.
double dot_on_target(const TwoColumns& columns) {
  std::array<Real, 4 / kParts> sums{};
  const auto [first, second, rows] = columns;
  const auto product = [&](std::size_t row) HWY_ATTR { return lanes_at(first + row) * lanes_at(second + row); };
  std::size_t row = 0;
  for (; row + sums.size() * kLanes <= rows; row += sums.size() * kLanes) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += product(row + k * kLanes);
  }
  for (; row + kLanes <= rows; row += kLanes) sums[0] += product(row);
  for (std::size_t k = 1; k < sums.size(); ++k) sums[0] += sums[k];
  double total = sum_of_lanes(sums[0]);
  for (; row < rows; ++row) total += first[row] * second[row];
  return total;
}

void exponentiate_on_target(const std::span<double>& column) {
  for (Cursor at(column.size()); at; ++at) {
    const Real x = at.load(column.data());
    at.store(column.data(), select(x <= 706, exp(x), x * kInfinity));
  }
}

void normalise_logs_on_target(const LogWeights& weights) {
  for (Cursor at(weights.rows); at; ++at) {
    Real highest = at.load(weights.columns[0]);
    for (const double* column : weights.columns.subspan(1)) highest = max(highest, at.load(column));
    Real total = 0;
    for (double* column : weights.columns) {
      const Real below = at.load(column) - highest;
      const Real weight = select(is_nan(below), below, exp(max(below, -80)));
      at.store(column, weight);
      total += weight;
    }
    const Real inverse = 1 / total;
    for (double* column : weights.columns) at.store(column, at.load(column) * inverse);
    at.store(weights.log_totals, select(is_nan(total), total, highest + log(total)));
  }
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(double, sum_of_log_gaps, BesideMean)
CONJUGO_DISPATCH(Extremes, extremes_of, std::span<const double>)
CONJUGO_DISPATCH(Sizes, sizes_of, std::span<const double>)
CONJUGO_DISPATCH(double, dot, TwoColumns)
CONJUGO_DISPATCH(void, normalise_logs, LogWeights)
CONJUGO_DISPATCH(void, exponentiate, std::span<double>)
