#include "families/registry.h"

#include <array>
#include <string>

#include "core/text.h"
#include "families/own.h"

namespace conjugo {

#define FAMILY(file) std::unique_ptr<Family> file##_family(const FamilySpec&);
#include "families/list.inc"
#undef FAMILY

namespace {

constexpr std::array kMakers{
#define FAMILY(file) &file##_family,
#include "families/list.inc"
#undef FAMILY
};

}  // namespace

std::vector<FamilyInfo> list_families() {
  std::vector<FamilyInfo> list;
  list.reserve(kMakers.size());
  for (const auto make : kMakers) list.push_back(make({})->info());
  return list;
}

std::shared_ptr<const Family> make_family(std::string_view name, const std::optional<OwnFamily>& own,
                                          const FamilySpec& spec) {
  if (own) return own_family(*own);
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const FamilyInfo& info : list_families()) names.push_back(info.name);
    return names;
  }();
  return kMakers[choose(name, kNames, "there is no family")](spec);
}

}  // namespace conjugo
