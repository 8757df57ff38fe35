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
  const double z = target.z;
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
  const double most = 0.5 + std::abs(z) / 2;
  Guess guess{mean + sd * (z + clamp(correction, -most, most)), sd};

  if (const Mask steep = min(a, b) < 1; any(steep)) {
    const double below = target.upper ? 1 - target.tail : target.tail;
    const Mask left = (a < 1) & ((b >= 1) | (below * (a + b) < b));
    const Real near = select(left, a, b);
    const Real scaled =
        log(select(left, below, 1 - below) * near) + BetaTails(a, b).log_z - (a + b) * log1p(near / select(left, b, a));
    guess.offset = select(steep, select(left, scaled, -scaled) / near, guess.offset);
    guess.reach = select(steep, 2, guess.reach);
  }
  return guess;
}

HWY_INLINE Real log_ratio(Member from, Member to) { return log(to.first / from.first * (from.second / to.second)); }

HWY_INLINE Real opened(Real end, Real shape, double limit, const IntervalOptions& options) {
  return options.open_ends ? select(shape < kOpenShape, limit, end) : end;
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
