// x ~ inverse Gaussian with mean mu and variance mu^3 / precision.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/inverse_gaussian.cc"
#include <hwy/foreach_target.h>

#include "families/natural-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct InverseGaussian : Natural<InverseGaussianDeviance> {
  static FamilyInfo info() {
    return {.name = "inverse-gaussian",
            .data = "first-passage times and other very skewed amounts",
            .prior = "size-biased normal on 1/mean",
            .bases = {{"mean"}},
            .posterior_law = inverse_gaussian_mean_law,
            .precision_has_units = true,
            .strength_power = 1,
            .scatter = Scatter::kDeviance};
  }

  static Maps maps() {
    return natural_maps(
        {0}, [](double m) { return m * m * m; }, [](double m) { return -0.5 / (m * m); },
        [](double m) { return -1 / m; });
  }

  static HWY_INLINE std::array<Requirement, 1> requirements(Real value, Real /*precision*/) {
    return {positive_value(value)};
  }
  static Real log_carrier(Real value, Real /*precision*/) { return -1.5 * log(value); }
  static Smooth log_normaliser(Real precision) { return gaussian_log_normaliser(precision); }

  // mean^(-3/2). Data keep a likelihood at an infinite mean, so a prior flat in its log would leave no posterior.
  static LogDensity centre_prior(double centre) { return {-centre / 2, -0.5}; }
  static Pooled pooled(const One& total) { return {.centre = {std::log(total[1])}, .natural_strength = total[1]}; }
};

std::unique_ptr<Family> inverse_gaussian_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<InverseGaussian>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, inverse_gaussian_family, FamilySpec)
