// x ~ generalised hyperbolic secant with mean mu and variance (1 + mu^2) / precision, and mu ~ Pearson IV.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/ghs.cc"
#include <hwy/foreach_target.h>

#include "families/natural-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct AsinhLink {
  static double link(double centre) { return std::asinh(centre); }
  static double unlink(double centre) { return std::sinh(centre); }
  static HWY_INLINE Real centre(Real link) { return sinh(link); }
  static HWY_INLINE Real slope(Real centre) { return sqrt(1 + centre * centre); }
};

struct Secant : Natural<SecantDeviance, AsinhLink> {
  static FamilyInfo info() {
    return {.name = "ghs",
            .data = "signed amounts whose spread and skew grow with their mean",
            .prior = "Pearson IV",
            .bases = {{"mean"}, {"mu", 0, -2}},
            .posterior_law = pearson_iv_law,
            .scatter = Scatter::kPearson,
            .variance_bend = 1,
            .slow_tails = true};
  }

  static Maps maps() {
    return natural_maps(
        {}, [](double m) { return 1 + m * m; }, [](double m) { return std::atan(m); },
        [](double m) { return std::log1p(m * m) / 2; });
  }

  static Real log_carrier(Real value, Real precision) {
    const Real positive = max(precision, 1 / kLargestNumber);
    return log(positive / (4 * kPi)) + 2 * secant_log_gamma(positive, value) - scaled_log_gamma(positive).value;
  }
  static Pooled pooled(const One& total) { return {{std::asinh(total[1])}}; }
};

std::unique_ptr<Family> ghs_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Secant>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, ghs_family, FamilySpec)
