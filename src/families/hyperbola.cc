// x has density exp(-precision cosh(x - mu)) / 2 K0(precision), and mu the same law with the centre and strength.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/hyperbola.cc"
#include <hwy/foreach_target.h>

#include "families/hyperbola-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct HyperbolaFamily : OnHyperbola {
  static FamilyInfo info() {
    return {.name = "hyperbola",
            .data = "rapidities, and logs of positive amounts with light tails",
            .prior = "hyperbola",
            .bases = {{"volume"}},
            .usual_prior = kCentreAndConcentration,
            .posterior_law = hyperbola_law,
            .link = Link::kRapidity};
  }

  static Maps maps() { return hyperbola_maps(); }
};

std::unique_ptr<Family> hyperbola_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<HyperbolaFamily>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, hyperbola_family, FamilySpec)
