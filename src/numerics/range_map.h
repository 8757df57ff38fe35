#pragma once

#include "conjugo/function.h"

namespace conjugo {

// A range as the whole line of t, with t = 0 at an origin inside it. Towards a finite end the distance falls as e^-|t|,
// and towards an infinite one it grows as e^|t|; so a power of x has exponential tails in t.
class RangeMap {
 public:
  // On the whole line, x = origin + scale sinh t. Other ranges have no use for the scale.
  RangeMap(Range range, double origin, double scale = 1);
  explicit RangeMap(Range range);  // about the middle, or 0, or 1 from the only end

  double at(double t) const;
  double offset(double x) const;
  double stretch(double x) const;  // dx / dt

  // The t beyond which x, or its distance from an end, has too few digits or too large an exponent.
  double limit(double direction) const;

  Range range() const { return range_; }
  bool is_line() const { return range_ == Range(); }

 private:
  Range range_;
  double origin_;
  double scale_;
};

}  // namespace conjugo
