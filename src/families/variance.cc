// A normal sample variance on df degrees of freedom is gamma, with its true variance as the mean and the shape df / 2.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/variance.cc"
#include <hwy/foreach_target.h>

#include "families/gamma-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct Variance : Gamma {
  static FamilyInfo info() {
    FamilyInfo info = Gamma::info();
    info.name = "variance";
    info.data = "sample variances, or the replicates behind them";
    info.precision_flags = {"df"};
    info.scatter = Scatter::kNothing;
    info.of_variances = true;
    return info;
  }
};

std::unique_ptr<Family> variance_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Variance>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, variance_family, FamilySpec)
