#pragma once

#include "summary/design.h"
#include "summary/group_table.h"

namespace conjugo {

// Each group's spread as a row of the variance family: twice its residual over its degrees of freedom, of which each
// row but one gives `dimension`.
GroupTable variances_within(const Family& variance, const GroupTable& groups, double dimension);

}  // namespace conjugo
