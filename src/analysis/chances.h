// The posterior probability that a group's parameter lies in a region. Each has a cell for every row of `fit.groups`.
#pragma once

#include "fit/whole_fit.h"

namespace conjugo {

struct Sides {
  Buffer<double> below;
  Buffer<double> above;
};

// Of a scalar parameter, or of one share on a simplex.
Sides sides_of(const WholeFit& fit, double x, std::size_t coordinate, std::uint64_t seed);

// From one angle to the other in the positive sense, in radians.
Buffer<double> in_arc(const WholeFit& fit, double from, double to);

// Within a distance of a point, on a sphere or a hyperboloid.
Buffer<double> in_cap(const WholeFit& fit, const Point& centre, double radius, std::uint64_t seed);

// The distance on the unit sphere or hyperboloid at which two points have this deviance.
double distance_at(const Family& family, double deviance);

// The largest set whose mean chance of error is at most `rate`, as ones and zeros. Of equals, the earlier go first.
std::vector<std::int64_t> flagged_within(std::span<const double> errors, double rate);

}  // namespace conjugo
