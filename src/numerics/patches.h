#pragma once

#include <array>
#include <functional>

#include "conjugo/function.h"

namespace conjugo {

// Costly, smooth functions of two variables at many places: `count` values for each place, row by row. Where places are
// crowded they come from a polynomial through a grid, if its last terms are under `tolerance`. The rest, and any place
// that is not finite, are left NaN for the caller to compute.
Point interpolated(std::span<const std::array<double, 2>> places, std::size_t count,
                   const std::function<Point(double, double)>& functions, double tolerance);

}  // namespace conjugo
