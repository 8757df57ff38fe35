#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "families/family.h"

namespace conjugo {

// Throws InputError, with a suggestion, if no family has this name. A user's own takes the place of the name.
std::shared_ptr<const Family> make_family(std::string_view name, const std::optional<OwnFamily>& own = {},
                                          const FamilySpec& spec = {});

std::vector<FamilyInfo> list_families();

}  // namespace conjugo
