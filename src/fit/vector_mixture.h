#pragma once

#include "fit/groups.h"

namespace conjugo {

struct Mixture {
  std::vector<PriorNode> parts;
  std::vector<Groups> shares;  // the groups, each with its probability of the part as its copies
  double likelihood = -kInfinity;
};

Mixture expected(const Family& family, std::vector<PriorNode> parts, const Groups& groups);

}  // namespace conjugo
