// Positive amounts.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/gamma.cc"
#include <hwy/foreach_target.h>

#include "families/gamma-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

std::unique_ptr<Family> gamma_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Gamma>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, gamma_family, FamilySpec)
