#pragma once

#include "fit/problem.h"

namespace conjugo {

// Each state's posterior under what was learned.
void estimate(const Family& family, const Learned& learned, const Blocks& states, IntervalOptions options,
              EstimateColumns out);

}  // namespace conjugo
