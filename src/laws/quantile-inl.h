// Quantiles of mixtures of any law.
#if defined(CONJUGO_LAWS_QUANTILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_QUANTILE_INL_H_
#undef CONJUGO_LAWS_QUANTILE_INL_H_
#else
#define CONJUGO_LAWS_QUANTILE_INL_H_
#endif

#include <span>

#include "laws/members-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// A member made ready for repeated evaluation.
template <class Tails>
struct Part {
  Real weight;
  Real distance;  // of its mode from the origin of the offsets
  Tails tails;

  // Some laws have a quicker way to a few digits.
  HWY_INLINE TailValues at(Real offset, bool rough) const {
    if constexpr (requires { tails(offset, rough); }) {
      return tails(offset - distance, rough);
    } else {
      return tails(offset - distance);
    }
  }
};

template <class Tails>
HWY_INLINE TailValues mixed_tails(std::span<const Part<Tails>> parts, Real offset, bool rough = false) {
  TailValues sum{};
  for (const Part<Tails>& part : parts) {
    const TailValues one = part.at(offset, rough);
    sum.lower += part.weight * one.lower;
    sum.upper += part.weight * one.upper;
    sum.density += part.weight * one.density;
    sum.slope += part.weight * one.density * one.slope;
  }
  sum.slope = sum.slope / sum.density;
  return sum;
}

inline constexpr double kSingleTolerance = 5e-5;
inline constexpr double kMixtureTolerance = 4e-3;
inline constexpr double kBulkTolerance = 0.1;

// Halley's method on the log of the tail, inside a bracket that it falls back on. A lane stops once that log is
// within `tolerance` of its aim, and the last step leaves an error of about tolerance^3. Stopped lanes do not move, so
// a result does not depend on its neighbours.
template <bool kPeriodic, class Tails>
Real solve_quantile(std::span<const Part<Tails>> parts, Target target, Guess guess, double tolerance) {
  constexpr int kMaxSteps = 300;
  const Real sign = select(target.upper, -1, 1);
  const Real inverse_aim = 1 / target.tail;
  Real low = kPeriodic ? -kPi : -kInfinity;
  Real high = -low;
  Real before_cut = 0;
  if (kPeriodic && parts.size() > 1) before_cut = mixed_tails(parts, low, tolerance >= kMixtureTolerance).lower;

  auto [offset, reach] = guess;
  Mask done = is_nan(offset);
  for (int steps = 1; steps < kMaxSteps && !all(done); ++steps) {
    const TailValues here = mixed_tails(parts, offset, tolerance >= kBulkTolerance);
    const Real tail = max(select(target.upper, here.upper, here.lower) - sign * before_cut, kTiny);
    const Real miss = log(tail * inverse_aim);
    const Real rate = sign * here.density / tail;
    const Real newton = -miss / rate;
    const Real bend = 0.5 * newton * (here.slope - rate);
    const Real halley = offset + clamp(newton / clamp(1 + bend, 0.5, 2), -reach, reach);

    const Mask past = sign * miss > 0;
    high = select(past, offset, high);
    low = select(past, low, offset);
    const Mask bracketed = high - low < kInfinity;
    const Mask close = (abs(miss) < tolerance) & (abs(bend) < std::min(10 * tolerance, 0.1));
    Mask usable = (halley > low) & (halley < high) & (abs(newton) < kInfinity);
    if (steps >= 12 && steps % 3 == 0) usable = usable & !bracketed;  // slow progress: halve the bracket
    const Real fallback = select(bracketed, 0.5 * (low + high), offset + select(past, -reach, reach));
    offset = select(done, offset, select(close | usable, halley, fallback));
    done = done | close | (high - low < 1e-15 * abs(offset));
    reach *= 2;
  }
  return offset;
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
