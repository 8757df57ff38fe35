#include "distributions/catalogue.h"

#include <fmt/format.h>

#include "conjugo/error.h"
#include "core/text.h"

namespace conjugo {

LawDefinition of_vectors(LawDefinition law, void (*complete)(LawDefinition&, std::size_t), std::size_t least_width) {
  law.is_vector = true;
  law.in_dimension = [law, complete, least_width](std::size_t width) {
    if (width < least_width || width > kMostCoordinates) {
      throw InputError(fmt::format("a vector of the {} law must have from {} to {} coordinates, not {}.", law.name,
                                   least_width, kMostCoordinates, width));
    }
    LawDefinition sized = law;
    sized.width = width;
    complete(sized, width);
    return sized;
  };
  return law;
}

const Catalogue& catalogue() {
  static const Catalogue kLaws = [] {
    Catalogue laws;
    for (const auto add :
         {add_continuous_laws, add_count_laws, add_family_laws, add_simplex_laws, add_manifold_laws, add_pearson_laws})
      add(laws);
    return laws;
  }();
  return kLaws;
}

const LawDefinition& law_named(std::string_view name) {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const LawDefinition& law : catalogue()) names.push_back(law.name);
    return names;
  }();
  return catalogue()[choose(name, kNames, "there is no law")];
}

}  // namespace conjugo
