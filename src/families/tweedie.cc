// x ~ Tweedie with mean mu and variance mu^(3/2) / precision: a Poisson number of exponential amounts, added up.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/tweedie.cc"
#include <hwy/foreach_target.h>

#include "families/natural-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct Tweedie : Natural<TweedieDeviance> {
  static FamilyInfo info() {
    return {.name = "tweedie",
            .data = "claims, rainfall and other amounts that can be exactly 0",
            .prior = "generalised inverse Gaussian on 1/sqrt(mean)",
            .bases = {{"mean"}},
            .posterior_law = tweedie_mean_law,
            .has_atom = true,
            .precision_has_units = true,
            .strength_power = -0.5,
            .scatter = Scatter::kPearson};
  }

  static Maps maps() {
    return natural_maps(
        {0}, [](double m) { return m * std::sqrt(m); }, [](double m) { return -2 / std::sqrt(m); },
        [](double m) { return 2 * std::sqrt(m); });
  }

  static HWY_INLINE std::array<Requirement, 1> requirements(Real value, Real /*precision*/) {
    return {{{(value == 0) | (value >= 1 / kLargestNumber), kValueColumn, "a value must be 0, or at least 1e-100"}}};
  }

  // 2 precision e^-z I1(z) / sqrt(x), with z = 4 precision sqrt(x); and an atom at 0.
  static Real log_carrier(Real value, Real precision) {
    const Real z = max(4 * precision * sqrt(value), kTiny);
    const auto [i0, ratio] = bessel_i(z);
    return select(value > 0, log(ratio) + log(z / (2 * value)) + i0.value - kLogTurn, 0);
  }

  // A size holds 2 sqrt(mean) events to the unit. As for counts, half an event is added.
  static Pooled pooled(const One& total) {
    const double root = std::sqrt(total[1]) + 0.25 / total[0];
    return {.centre = {2 * std::log(root)},
            .size_of_one_event = 0.5 / root,
            .natural_strength = 0.5 / root,
            .boundary = total[1] == 0 ? std::optional(0.0) : std::nullopt};
  }
  static LogDensity centre_prior(double centre) { return {centre / 4, 0.25}; }  // mean^(-3/4)
};

std::unique_ptr<Family> tweedie_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Tweedie>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, tweedie_family, FamilySpec)
