#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "families/family.h"

namespace conjugo {

// Throws InputError, with a suggestion, if no family has this name.
std::unique_ptr<Family> make_family(std::string_view name, const FamilySpec& spec = {});

std::vector<FamilyInfo> list_families();

}  // namespace conjugo
