#pragma once

#include "summary/design.h"
#include "summary/group_table.h"

namespace conjugo {

// The least that is above 0; infinite if none is.
double least_residual_in(const GroupTable& groups);

// Each group's spread as a row of the variance family: twice its residual over its degrees of freedom, of which each
// row but one gives `dimension`.
GroupTable variances_within(const Family& variance, const GroupTable& groups, double dimension);

}  // namespace conjugo
