// Lines without a sense, such as fault strikes: von Mises laws of twice the angle.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/axial.cc"
#include <hwy/foreach_target.h>

#include "families/circle-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct Axial : OnCircle {
  static FamilyInfo info() {
    return {.name = "axial",
            .data = "orientations, where opposite directions are the same",
            .prior = "von Mises of the doubled angle",
            .bases = {{"volume"}},
            .usual_prior = kCentreAndConcentration,
            .posterior_law = von_mises_law,
            .link = Link::kAngle,
            .period = 0.5};
  }

  static Real log_carrier(Real /*angle*/, Real /*concentration*/) {
    return std::numbers::ln2;
  }  // per radian, undoubled
};

std::unique_ptr<Family> axial_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Axial>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, axial_family, FamilySpec)
