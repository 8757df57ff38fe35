// A fit in plain words.
#pragma once

#include <string>
#include <vector>

#include "conjugo/conjugo.h"
#include "fit/problem.h"

namespace conjugo {

inline constexpr const char* kNoConstants =
    "The family has no log_a, so log_marginal leaves out its constants. It compares priors on these rows, and nothing "
    "else.";

// The first few coordinates of the prior's centre, with its units.
std::string centre_text(const Model& model);

std::string account_of(const Model& model, const Problem& problem, const Learned& learned);
std::vector<std::string> notices_for(const Fit& fit, const Problem& problem, const Learned& learned);

}  // namespace conjugo
