// x ~ von Mises(mu, precision), and mu ~ von Mises(centre, strength).
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/von_mises.cc"
#include <hwy/foreach_target.h>

#include "families/circle-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct VonMises : OnCircle {
  static FamilyInfo info() {
    return {.name = "von-mises",
            .data = "directions and times of day",
            .prior = "von Mises",
            .bases = {{"volume"}},
            .usual_prior = kCentreAndConcentration,
            .posterior_law = von_mises_law,
            .link = Link::kAngle};
  }
};

std::unique_ptr<Family> von_mises_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<VonMises>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, von_mises_family, FamilySpec)
