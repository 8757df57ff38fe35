// The law of a new group's parameter, as a short mixture of conjugate laws.
#pragma once

#include "fit/whole_fit.h"

namespace conjugo {

struct Borrowed {
  std::vector<PriorNode> components;  // the heaviest first
  double divergence = 0;              // KL(the law || the mixture)
};

// The mixture of at most so many components that loses least information. The fit has no covariates.
Borrowed borrowed_from(const WholeFit& fit, std::size_t most_components);

// The expected local-information ratio of Neuenschwander and others (2020), on the canonical link's scale. It is a
// conjugate law's strength, and data add their size to it on average.
double effective_size(const ScalarFamily& family, const std::vector<PriorNode>& components);

}  // namespace conjugo
