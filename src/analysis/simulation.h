// Tables drawn from a fit, and the chance that it gives to a group's data.
#pragma once

#include "distributions/random.h"
#include "fit/whole_fit.h"

namespace conjugo {

// These groups of a table, without their carried columns.
std::shared_ptr<const GroupTable> gathered(const GroupTable& table, std::span<const std::size_t> rows);

struct Simulated {
  Design design;
  std::shared_ptr<const GroupTable> table;
  Blocks truths;
};

// New parameters from the prior at its mode, and new rows of the same number and precision. `fit` is of every group,
// and `estimated` says whether the rows' precision is to be found anew.
Simulated simulate(const WholeFit& fit, bool estimated, Random& random);

// Whether each group's interval, or cap, holds its truth. For shares of a whole, the first one's.
std::vector<bool> covered(const WholeFit& fit, const Blocks& truths, double level);

// The probabilities of a value below a group's own, and of one above it, were the group new. `fit` is of every group.
// For a vector, the order is that of the likelihood, and the probabilities come from draws.
struct Tails {
  double below = 0;
  double above = 0;
};
std::vector<Tails> tails_of(const WholeFit& fit, Random& random);

}  // namespace conjugo
