#pragma once

#include "fit/problem.h"

namespace conjugo {

// Where each state's results go. A null column is not computed. Each has room for a whole last block.
struct EstimateColumns {
  double* estimate = nullptr;
  double* sd = nullptr;
  double* lower = nullptr;
  double* upper = nullptr;
  double* shrinkage = nullptr;
};

// Each state's posterior under what was learned.
void estimate(const Family& family, const Learned& learned, const Blocks& states, double level, EstimateColumns out);

}  // namespace conjugo
