// x has a density proportional to exp(-precision cosh(distance from mu)) on the hyperboloid, and mu the same law with
// the centre and strength. A value is the space coordinates.
#include <algorithm>

#include "families/manifold.h"

namespace conjugo {
namespace {

class Hyperboloid final : public ManifoldFamily {
 public:
  explicit Hyperboloid(std::size_t dimension) : ManifoldFamily({false, dimension}, dimension) {}

  const FamilyInfo& info() const override {
    static const FamilyInfo kInfo{.name = "hyperboloid",
                                  .data = "hyperbolic embeddings, by their space coordinates",
                                  .prior = "hyperboloid",
                                  .bases = {{"volume"}},
                                  .usual_prior = kCentreAndConcentration,
                                  .link = Link::kHyperboloid};
    return kInfo;
  }
};

}  // namespace

std::unique_ptr<Family> hyperboloid_family(const FamilySpec& spec) {
  return std::make_unique<Hyperboloid>(std::max<std::size_t>(spec.value_columns, 1));
}

}  // namespace conjugo
