// The chance that a fit gives to a group's data.
#pragma once

#include "analysis/sampler.h"

namespace conjugo {

// The probabilities of a value below a group's own, and of one above it, were the group new. `fit` is of every group.
// For a vector, the order is that of the likelihood, and the probabilities come from draws.
struct Tails {
  double below = 0;
  double above = 0;
};
std::vector<Tails> tails_of(const WholeFit& fit, Random& random);

}  // namespace conjugo
