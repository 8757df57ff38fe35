// y has a density proportional to exp(-precision (y / mu + mu / y) / 2) / y: the hyperbola law of log y.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/harmonic.cc"
#include <hwy/foreach_target.h>

#include "families/hyperbola-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct Harmonic : OnHyperbola {
  static FamilyInfo info() {
    return {.name = "harmonic",
            .data = "positive amounts and ratios with light tails on both sides",
            .prior = "harmonic",
            .bases = {{"volume"}},
            .usual_prior = {{"scale", "kappa"}, [](double scale, double kappa) { return std::pair(scale, kappa); }},
            .posterior_law = harmonic_law,
            .link = Link::kRapidity};
  }

  static Maps maps() { return harmonic_maps(); }

  static HWY_INLINE std::array<Requirement, 1> requirements(Real value, Real /*concentration*/) {
    return {positive_value(value)};
  }
  static Lanes lift(Real value, Real concentration, Real weight) {
    return OnHyperbola::lift(log(value), concentration, weight);
  }
  static Real log_carrier(Real value, Real /*concentration*/) { return -log(value); }
  static Real raw(const Lanes& state) { return exp(state[2]); }
  static double link(double centre) { return std::log(centre); }
  static double unlink(double centre) { return std::exp(centre); }
};

std::unique_ptr<Family> harmonic_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Harmonic>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, harmonic_family, FamilySpec)
