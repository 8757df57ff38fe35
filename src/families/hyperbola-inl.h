// The hyperbola kernel. The state is (size, length, centre): sums of cosh and sinh would lose the whole length near 20.
#if defined(CONJUGO_FAMILIES_HYPERBOLA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_HYPERBOLA_INL_H_
#undef CONJUGO_FAMILIES_HYPERBOLA_INL_H_
#else
#define CONJUGO_FAMILIES_HYPERBOLA_INL_H_
#endif

#include "families/curved-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct OnHyperbola {
  static constexpr std::size_t kWidth = 3;
  using Lanes = std::array<Real, kWidth>;
  using One = std::array<double, kWidth>;

  static Lanes lift(Real value, Real concentration, Real weight) {
    return {weight * concentration, weight * concentration, value};
  }

  // The sums of e^x and e^-x, taken about the heavier centre, are P and Q. Then the length is sqrt(P Q), and the centre
  // moves by log(P / Q) / 2.
  static One add(const One& a, const One& b) {
    const One& heavy = a[1] >= b[1] ? a : b;
    const One& light = a[1] >= b[1] ? b : a;
    if (light[1] == 0) return {a[0] + b[0], heavy[1], heavy[2]};
    const double gap = light[2] - heavy[2];
    const double grown = std::expm1(std::abs(gap));
    const double p = heavy[1] + light[1] * (1 + grown);
    const double q = heavy[1] + light[1] / (1 + grown);
    const double move = std::log1p(light[1] * (grown + grown / (1 + grown)) / q) / 2;
    return {a[0] + b[0], std::sqrt(p * q), heavy[2] + std::copysign(move, gap)};
  }

  static Real residual(const Lanes& a, const Lanes& b) {
    const Real deviance = Hyperbola::deviance(select(min(a[1], b[1]) > 0, a[2] - b[2], 0));
    return curved_residual(a[1], b[1], deviance, Hyperbola::combined(a[1], b[1], 0, deviance));
  }
  static Real raw(const Lanes& state) { return state[2]; }
  static Smooth log_normaliser(Real concentration) { return bessel_k(concentration).log_z; }

  static Pooled pooled(const One& total) { return {{total[2]}}; }
  static double link(double centre) { return centre; }
  static double unlink(double centre) { return centre; }

  struct Prepared : Hyperparameters {
    Smooth log_z;
  };
  static HWY_INLINE Prepared prepare(Hyperparameters prior) {
    return {prior, log_normaliser(max(prior.strength, kTiny))};
  }

  static HWY_INLINE Real gap_to(const Prepared& prior, const Lanes& state) {
    return select(state[1] > 0, state[2] - prior.centre, 0);
  }

  static HWY_INLINE Terms log_marginal(const Prepared& prior, const Lanes& state) {
    const Real gap = gap_to(prior, state);
    return curved_terms<Hyperbola>(prior.strength, prior.log_z, prior.precision * state[1], sinh(gap),
                                   Hyperbola::deviance(gap));
  }

  static HWY_INLINE Member posterior(const Prepared& prior, const Lanes& state) {
    const Real length = prior.precision * state[1];
    const Real gap = gap_to(prior, state);
    const Real total = Hyperbola::combined(prior.strength, length, 0, Hyperbola::deviance(gap));
    return {prior.centre + asinh(length * sinh(gap) / total), total};
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
