#pragma once

#include "fit/problem.h"

namespace conjugo {

// What the states may have beside them; or null.
struct Beside {
  std::shared_ptr<const Blocks> design;
  std::shared_ptr<const Blocks> spread_shapes;  // of the gamma law of a group's own precision
  double groups = 0;  // in the whole table. How closely a mixture is solved goes by this, so that its shards agree
};

// Each state's posterior under what was learned.
void estimate(const Family& family, const Learned& learned, const Blocks& states, IntervalOptions options,
              EstimateColumns out, const Beside& beside = {});

}  // namespace conjugo
