// Estimates for a large table, from those at the points of a grid.
#pragma once

#include <functional>

#include "fit/problem.h"

namespace conjugo {

struct GridEstimates {
  const Family& family;
  const Learned& learned;
  // Takes groups one by one. A polynomial needs its points solved closely, and so does an end that is leaping from one
  // component to another.
  std::function<void(const Groups&, bool closely, EstimateColumns)> solve;
  int most_halvings;  // of a tile that no polynomial fits, before its groups are taken one by one

  void fill(const Groups& groups, EstimateColumns out, int halvings = 0) const;
};

}  // namespace conjugo
