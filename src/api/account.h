// A fit in plain words.
#pragma once

#include <string>
#include <vector>

#include "conjugo/conjugo.h"
#include "fit/problem.h"

namespace conjugo {

std::string account_of(const Model& model, const Problem& problem, const Learned& learned);
std::vector<std::string> notices_for(const Fit& fit, const Problem& problem, const Learned& learned);

}  // namespace conjugo
