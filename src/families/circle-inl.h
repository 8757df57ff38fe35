// The von Mises kernel. The state is (size, length, cosine, sine).
#if defined(CONJUGO_FAMILIES_CIRCLE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_CIRCLE_INL_H_
#undef CONJUGO_FAMILIES_CIRCLE_INL_H_
#else
#define CONJUGO_FAMILIES_CIRCLE_INL_H_
#endif

#include "families/curved-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct OnCircle {
  static constexpr std::size_t kWidth = 4;

  static Maps maps() { return circle_maps(); }

  static HWY_INLINE State<OnCircle> lift(Real angle, Real concentration, Real weight) {
    return {weight * concentration, weight * concentration, cos(angle), sin(angle)};
  }

  // Keeping the direction of equal or cancelling terms leaves it a unit vector, and leaves no false residual.
  static HWY_INLINE OneState<OnCircle> add(const OneState<OnCircle>& a, const OneState<OnCircle>& b) {
    if (a[1] == 0 || (a[2] == b[2] && a[3] == b[3])) return {a[0] + b[0], a[1] + b[1], b[2], b[3]};
    const double x = a[1] * a[2] + b[1] * b[2];
    const double y = a[1] * a[3] + b[1] * b[3];
    const double length = std::sqrt(x * x + y * y);
    if (b[1] == 0 || length == 0) return {a[0] + b[0], length, a[2], a[3]};
    return {a[0] + b[0], length, x / length, y / length};
  }

  // The sine and deviance of the gap from one unit vector to another. Half the squared chord keeps a small deviance.
  static HWY_INLINE std::array<Real, 2> gap(Real from_x, Real from_y, Real to_x, Real to_y) {
    return {from_x * (to_y - from_y) - from_y * (to_x - from_x), 0.5 * (square(to_x - from_x) + square(to_y - from_y))};
  }
  static Real residual(const State<OnCircle>& a, const State<OnCircle>& b) {
    const auto [sine, deviance] = gap(a[2], a[3], b[2], b[3]);
    return curved_residual(a[1], b[1], deviance, Circle::combined(a[1], b[1], sine, deviance));
  }

  // A resultant at the level of rounding has no direction.
  static Real raw(const State<OnCircle>& state) {
    return select(state[1] > 1e-13 * state[0], atan2(state[3], state[2]), kUndefined);
  }
  static Smooth log_normaliser(Real concentration) { return bessel_i(concentration).log_z; }

  static Pooled pooled(const OneState<OnCircle>& total) { return {{std::atan2(total[3], total[2])}}; }
  static double link(double centre) { return centre; }
  static double unlink(double centre) { return centre; }

  struct Prepared {
    Real x;
    Real y;
    Real strength;
    Real concentration;
    Smooth log_z;
  };
  static HWY_INLINE Prepared prepare(Hyperparameters prior) {
    const Real centre = wrap(prior.centre);
    return {cos(centre), sin(centre), prior.strength, prior.precision, log_normaliser(prior.strength)};
  }

  static HWY_INLINE Terms log_marginal(const Prepared& prior, const State<OnCircle>& state) {
    const auto [sine, deviance] = gap(prior.x, prior.y, state[2], state[3]);
    return curved_terms<Circle>(prior.strength, prior.log_z, prior.concentration * state[1], sine, deviance);
  }

  static HWY_INLINE Member posterior(const Prepared& prior, const State<OnCircle>& state) {
    const Real length = prior.concentration * state[1];
    const Real x = prior.strength * prior.x + length * state[2];
    const Real y = prior.strength * prior.y + length * state[3];
    return {atan2(y, x), sqrt(x * x + y * y)};
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
