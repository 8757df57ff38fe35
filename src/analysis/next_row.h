// The law of one more row of each group.
#pragma once

#include "fit/whole_fit.h"

namespace conjugo {

// The mean and the ends of an equal-tailed interval, for each row of `given.groups`, in the user's units. `sizes` has
// the new rows' precision, one for all or one for each. With none, a row has the precision that the fit estimated.
std::array<Point, 3> next_rows(const WholeFit& given, std::span<const double> sizes, double level);

}  // namespace conjugo
