#include "numerics/range_map.h"

#include <algorithm>
#include <cmath>

#include "core/constants.h"

namespace conjugo {
namespace {

double middle_of(Range range) {
  if (std::isfinite(range.lower) && std::isfinite(range.upper)) return range.lower / 2 + range.upper / 2;
  if (std::isfinite(range.lower)) return range.lower + std::max(1.0, 1e-6 * std::abs(range.lower));
  return std::isfinite(range.upper) ? range.upper - std::max(1.0, 1e-6 * std::abs(range.upper)) : 0;
}

}  // namespace

RangeMap::RangeMap(Range range, double origin, double scale) : range_(range), origin_(origin), scale_(scale) {}

RangeMap::RangeMap(Range range) : RangeMap(range, middle_of(range)) {}

// t is the logit of x's place in the range, less the origin's. x is formed from the nearest of the three known points.
double RangeMap::at(double t) const {
  if (is_line()) return origin_ + scale_ * std::sinh(t);
  const double sign = t < 0 ? -1 : 1;
  const double end = t < 0 ? range_.lower : range_.upper;
  const double ahead = std::abs(end - origin_);
  const double behind = std::abs((t < 0 ? range_.upper : range_.lower) - origin_);
  if (std::isinf(ahead)) return origin_ + sign * behind * std::expm1(std::abs(t));
  const double left = std::exp(-std::abs(t));
  const double share = left * (behind == kInfinity ? 1 : (ahead + behind) / (behind + ahead * left));
  if (share < 0.5) return end - sign * ahead * share;
  return origin_ - sign * ahead * std::expm1(-std::abs(t)) / (1 + ahead / behind * left);
}

double RangeMap::offset(double x) const {
  if (is_line()) return std::asinh((x - origin_) / scale_);
  const auto log_ratio = [&](double end) {
    if (std::isinf(end)) return 0.0;
    const double ratio = (x - end) / (origin_ - end);
    return ratio < 0.5 ? std::log(ratio) : std::log1p((x - origin_) / (origin_ - end));
  };
  return log_ratio(range_.lower) - log_ratio(range_.upper);
}

double RangeMap::stretch(double x) const {
  if (is_line()) return scale_ * std::sqrt(1 + (x - origin_) / scale_ * ((x - origin_) / scale_));
  return 1 / (1 / (x - range_.lower) + 1 / (range_.upper - x));
}

double RangeMap::limit(double direction) const {
  const double end = direction < 0 ? range_.lower : range_.upper;
  if (is_line()) return direction * std::min(std::asinh(std::max(1e100 / scale_, 1e20)), 340.0);
  if (std::isinf(end)) return direction * std::clamp(std::log(1e100 / stretch(origin_)), 40.0, 600.0);
  const double room = std::abs(end - origin_);
  const double least = std::max(std::min(1e-100, 1e-20 * room), 1e-12 * std::abs(end));
  return offset(end - direction * std::min(least, room / 2));
}

}  // namespace conjugo
