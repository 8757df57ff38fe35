// What the families of counts share. A binomial group is two Poisson cells, successes and failures, of one size.
#if defined(CONJUGO_FAMILIES_COUNTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_COUNTS_INL_H_
#undef CONJUGO_FAMILIES_COUNTS_INL_H_
#else
#define CONJUGO_FAMILIES_COUNTS_INL_H_
#endif

#include "families/scalar-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// count log(count / expected) - count + expected, given excess = expected - count with all its digits.
HWY_INLINE Real count_deviance(Real count, Real expected, Real excess) {
  const Real inverse = 1 / count;
  return select(count > 0, count * log_with_gap(excess * inverse, expected * inverse).gap, expected);
}

// The deviance of two counts from their common rate.
HWY_INLINE Real pooling_deviance(Real size_a, Real count_a, Real size_b, Real count_b) {
  const Real inverse = 1 / max(size_a + size_b, kTiny);
  const Real rate = (count_a + count_b) * inverse;
  const Real excess = (count_b * size_a - count_a * size_b) * inverse;
  return count_deviance(count_a, size_a * rate, excess) + count_deviance(count_b, size_b * rate, -excess);
}

// A Gamma(shape, strength) prior on a rate, with shape = strength times mean.
struct Cell {
  Real shape;
  Real inverse_mean;
  Smooth log_z;

  HWY_INLINE Cell(Real mean, Real strength)
      : shape(mean * strength), inverse_mean(1 / mean), log_z(scaled_log_gamma(max(shape, kTiny))) {}

  // With u the log of the mean, surplus = count - size mean, and inverse_total = 1 / (strength + size).
  HWY_INLINE Terms terms(Real strength, Real size, Real count, Real surplus, Real inverse_total) const {
    const Real posterior_shape = shape + count;
    const Real inverse_shape = 1 / posterior_shape;
    const Real estimate = posterior_shape * inverse_total;
    const Real pull = strength * inverse_total * surplus;  // shape (estimate / mean - 1)
    const LogWithGap ratio = log_with_gap(surplus * inverse_total * inverse_mean, estimate * inverse_mean);
    const Smooth posterior_z = scaled_log_gamma(posterior_shape);
    const Real share = shape * inverse_shape;
    const Real first = share * posterior_z.first - log_z.first;
    const Real second = share * share * posterior_z.second - log_z.second;
    Terms terms{};
    terms.value = posterior_z.value - log_z.value - shape * ratio.gap - count_deviance(count, size * estimate, -pull);
    terms.s = first - shape * ratio.gap;
    terms.u = first + shape * ratio.log;
    terms.ss = terms.s + second + pull * pull * inverse_shape;
    terms.su = terms.u + second - share * pull;
    terms.uu = terms.u + second - share * count;
    return terms;
  }
};

// The state is (size, count), and both simply add.
struct Counts {
  static constexpr std::size_t kWidth = 2;

  static HWY_INLINE State<Counts> lift(Real count, Real size, Real weight) { return {weight * size, weight * count}; }
  static HWY_INLINE OneState<Counts> add(const OneState<Counts>& a, const OneState<Counts>& b) {
    return {a[0] + b[0], a[1] + b[1]};
  }
  static HWY_INLINE Real raw(const State<Counts>& state) { return state[1] / state[0]; }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
