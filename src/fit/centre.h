// Settling a centre of many coordinates, for each strength and precision in turn.
#pragma once

#include "fit/problem.h"

namespace conjugo {

Point centre_sums(const VectorFamily& family, const Groups& groups, const Prior& prior);

// One pass over the groups.
CentreStep step_centre(const VectorFamily& family, const Groups& groups, Prior& prior, bool integrate);

// The log marginal likelihood with the centre at its best, or integrated out if the frame says so.
Objective settled_likelihood(const Frame& frame, const Groups& groups);

// Gives the mode and every node their centres. The log marginal becomes that at the mode's centre, unless it is to stay
// `integrated`.
void settle_centres(const Problem& problem, bool integrated, Learned& learned);

}  // namespace conjugo
