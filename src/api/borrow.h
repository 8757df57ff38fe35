// What `borrow` and `power` share.
#pragma once

#include "api/prior.h"

namespace conjugo {

// Throws InputError unless the outcomes are normal, binomial or Poisson.
void require_trial_family(const Family& family);

// A law so wide that a few subjects outweigh it: uniform on a proportion, exponential on a rate, and for a measurement
// worth one value, or failing that ten times as wide as `prior`.
Component vague_beside(const Component& prior, const Family& family, std::optional<double> precision);

// The one law that has the mixture's mean, and about its variance.
Component merged(const std::vector<Component>& components, const Family& family);

}  // namespace conjugo
