// A user's own family as a `Family`.
#pragma once

#include "families/family.h"

namespace conjugo {

inline constexpr std::size_t kMostOwnCoordinates = 64;

// Throws InputError past that limit.
void check_own_dimension(std::size_t dimension);

// Throws InputError, with the condition and the point, unless the family meets C.1 to C.3, and C.4 or C.4'.
std::shared_ptr<const Family> own_family(const OwnFamily& definition);

}  // namespace conjugo
