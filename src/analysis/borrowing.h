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

// The size of data that holds as much Fisher information as the prior does, both on the canonical link's scale and
// averaged over the prior. For one conjugate law it is the strength.
double effective_size(const ScalarFamily& family, const std::vector<PriorNode>& components);

}  // namespace conjugo
