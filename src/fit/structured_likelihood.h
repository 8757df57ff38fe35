#pragma once

#include "fit/likelihood.h"

namespace conjugo {

// Adds every group's log marginal likelihood under the frame's structure, but for the terms of its ledger.
void add_structured_terms(const Frame& frame, const Groups& groups, const Prior& prior, Sums sums);

}  // namespace conjugo
