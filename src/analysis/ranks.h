// The posterior of each group's rank, where 1 is the largest.
#pragma once

#include "fit/whole_fit.h"

namespace conjugo {

struct RankOptions {
  double level = 0.95;
  std::size_t top = 1;
  std::uint64_t seed = 1;
};

struct Ranks {
  Buffer<double> expected;
  Buffer<double> lower;  // the best rank of the interval
  Buffer<double> upper;
  Buffer<double> in_top;

  explicit Ranks(std::size_t size) : expected(size), lower(size), upper(size), in_top(size) {}
};

// From joint draws, with a cell for each group. The time goes as the groups times the draws.
Ranks ranks_by_draws(const WholeFit& fit, const RankOptions& options);

// From the pooled law of all groups, with a cell for each row of `fit.groups`. It takes the groups as independent, so
// it is for a table large enough to settle the prior.
Ranks ranks_by_pooling(const WholeFit& fit, const RankOptions& options);

}  // namespace conjugo
