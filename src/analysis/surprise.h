// The chance that a fit gives to a group's data.
#pragma once

#include "analysis/sampler.h"

namespace conjugo {

// The probabilities of a value below a group's own, and of one above it, were the group new. `fit` is of every group.
// For a vector, the order is that of the likelihood, and the probabilities come from draws.
struct DataTails {
  double below = 0;
  double above = 0;

  // The chance of data as far out, on either side.
  double as_far_out(const Family& family) const {
    const double own = std::max(1 - below - above - 1e-9, 0.0);
    return std::min(family.scalar() == nullptr ? below + own : 2 * (std::min(below, above) + own), 1.0);
  }
};
std::vector<DataTails> tails_of(const WholeFit& fit, Random& random);

// At most this many of the nodes, drawn evenly by weight.
std::vector<PriorNode> thinned(const Learned& learned, std::size_t most);

}  // namespace conjugo
