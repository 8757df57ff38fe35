// Counts often repeat, and each distinct state needs working out only once.
#pragma once

#include "fit/groups.h"

namespace conjugo {

struct Distinct {
  std::shared_ptr<const Blocks> states;
  std::shared_ptr<const Blocks> copies;
  std::shared_ptr<const Buffer<std::uint32_t>> of_group;  // null if the groups are elsewhere
};

// Counts in many cells seldom do.
inline bool may_repeat(const Family& family) { return family.info().counts && family.shape().value <= 16; }

// The distinct states, if there are at most kFewStates; or, of groups that are here, few enough to repay finding them
// and at most `most`.
std::optional<Distinct> find_distinct(const Groups& groups, std::size_t most = SIZE_MAX);

}  // namespace conjugo
