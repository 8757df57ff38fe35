// Coverage in tables that are drawn from a fit.
#pragma once

#include "analysis/sampler.h"

namespace conjugo {

// These groups of a table, without their carried columns.
std::shared_ptr<const GroupTable> gathered(const GroupTable& table, std::span<const std::size_t> rows);

// New parameters from the prior at its mode, and new rows of the same number and precision. `fit` is of every group,
// and `estimated` says whether the rows' precision is to be found anew.
Simulated simulate(const WholeFit& fit, bool estimated, Random& random);

// Whether each group's interval, or cap, holds its truth. For shares of a whole, the first one's.
std::vector<bool> covered(const WholeFit& fit, const Blocks& truths, double level);

}  // namespace conjugo
