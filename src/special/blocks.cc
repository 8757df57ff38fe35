#include "special/blocks.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "special/blocks.cc"
#include <hwy/foreach_target.h>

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
  for (Cursor at(whole); at; ++at) take(at.load(values.data()));
  for (const double x : values.subspan(whole)) take(x);
  return any(missing) ? Extremes{kUndefined, kUndefined} : Extremes{min_of_lanes(least), max_of_lanes(greatest)};
}

void exponentiate_on_target(const std::span<double>& column) {
  for (Cursor at(column.size()); at; ++at) {
    const Real x = at.load(column.data());
    at.store(column.data(), select(x <= 706, exp(x), x * kInfinity));
  }
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(double, sum_of_log_gaps, BesideMean)
CONJUGO_DISPATCH(Extremes, extremes_of, std::span<const double>)
CONJUGO_DISPATCH(void, exponentiate, std::span<double>)
