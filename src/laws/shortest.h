#pragma once

#include "laws/law.h"

namespace conjugo {

// The interval that holds the level and has the same density at both ends, or that reaches an end of the range where
// the density is higher. For a law with one mode this is the highest-density interval. Either end may be null.
void shortest_interval(const Law& law, Mixtures mixtures, double level, double* lower, double* upper);

// The same for single laws, but only where an end is NaN.
void complete_shortest(const Law& law, Mixtures singles, double level, double* lower, double* upper);

}  // namespace conjugo
