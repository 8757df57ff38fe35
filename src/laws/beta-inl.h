// What the laws that are made from the beta law share.
#if defined(CONJUGO_LAWS_BETA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_BETA_INL_H_
#undef CONJUGO_LAWS_BETA_INL_H_
#else
#define CONJUGO_LAWS_BETA_INL_H_
#endif

#include "laws/members-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

inline constexpr double kOpenShape = 0.2;

// With a shape under 1 the tail on its side is nearly exp(a logit x) / (a B(a, b)). Otherwise, the Cornish-Fisher
// expansion on the logit scale, with the cumulants of log Gamma(a) taken as powers of 1 / (a - 1/2).
inline Guess guess_beta(Real first, Real second, Target target) {
  const Real a = floored(first);
  const Real b = floored(second);
  const Real z = target.z;
  const Real ra = 1 / a;
  const Real rb = 1 / b;
  const Real va = ra * (1 + ra * (0.5 + ra * (1. / 6)));
  const Real vb = rb * (1 + rb * (0.5 + rb * (1. / 6)));
  const Real sd = sqrt(va + vb);
  const Real skewness = (vb - va) / sd;
  const Real kurtosis = 2 * (va * va - va * vb + vb * vb) / (va + vb);
  const Real correction =
      skewness * ((z * z - 1) / 6) + kurtosis * (z * (z * z - 3) / 24) - square(skewness) * (z * (2 * z * z - 5) / 36);
  const Real mean = rb * (0.5 + rb * (1. / 12)) - ra * (0.5 + ra * (1. / 12));
  const Real most = 0.5 + 0.5 * abs(z);
  Guess guess{mean + sd * (z + clamp(correction, -most, most)), sd};

  if (const Mask steep = min(a, b) < 1; any(steep)) {
    const Real below = select(target.upper, 1 - target.tail, target.tail);
    const Real above = select(target.upper, target.tail, 1 - target.tail);
    const Mask left = (a < 1) & ((b >= 1) | (below * (a + b) < b));
    const Real near = select(left, a, b);
    const Real scaled = log(max(select(left, below, above) * near, kTiny)) + BetaTails(a, b).log_z -
                        (a + b) * log1p(near / select(left, b, a));
    guess.offset = select(steep, select(left, scaled, -scaled) / near, guess.offset);
    guess.reach = select(steep, 2, guess.reach);
  }
  return guess;
}

// log_with_gap, for a ratio that may have left the range of normal numbers.
HWY_INLINE LogWithGap clamped_log(Real u, Real ratio) { return log_with_gap(u, clamp(ratio, 1e-307, 1e307)); }

// A density that goes as distance^(shape - 1) near an end of its range, given its log just inside that end.
HWY_INLINE Real at_the_end(Real distance, Real shape, Real inside) {
  return select((distance > 0) | (shape == 1), inside, select(shape < 1, kInfinity, -kInfinity));
}

// The beta law at x, where rest = 1 - x. Both are above 0.
struct BetaPoint {
  Member law;
  Real x;
  Real rest;

  HWY_INLINE Real excess() const { return x * law.second - rest * law.first; }
  HWY_INLINE Real offset() const {
    const Real inverse = 1 / (law.first * rest);
    return clamped_log(excess() * inverse, x * law.second * inverse).log;
  }
  // On the logit scale.
  HWY_INLINE Real log_density() const {
    const auto [a, b] = law;
    const Real over_a = 1 / a;
    const Real over_b = 1 / b;
    return -a * clamped_log(excess() * over_a, x * (a + b) * over_a).gap -
           b * clamped_log(-excess() * over_b, rest * (a + b) * over_b).gap - BetaTails(a, b).log_z;
  }
};

// The law of x / (1 - x), where x is beta.
struct Odds {
  static HWY_INLINE BetaPoint point(Member law, Real odds) {
    const Real rest = 1 / (1 + odds);
    return {law, odds * rest, rest};
  }
  static Real at(Member law, Real offset) { return law.first / law.second * exp(offset); }
  static Real offset(Member law, Real odds) { return point(law, odds).offset(); }
  static Real log_density(Member law, Real odds) {
    const Real inside = select(odds > 0, odds, 1e-200);
    return at_the_end(odds, law.first, point(law, inside).log_density() - log(inside));
  }
};

HWY_INLINE Real log_ratio(Member from, Member to) { return log(to.first / from.first * (from.second / to.second)); }

HWY_INLINE Real opened(Real end, Real shape, double limit, const IntervalOptions& options) {
  return options.open_ends ? select(shape < kOpenShape, limit, end) : end;
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
