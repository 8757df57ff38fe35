// What a law supplies to become a `Law`, and the view of a mixture that it is given.
#if defined(CONJUGO_LAWS_MEMBERS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_MEMBERS_INL_H_
#undef CONJUGO_LAWS_MEMBERS_INL_H_
#else
#define CONJUGO_LAWS_MEMBERS_INL_H_
#endif

#include <concepts>

#include "laws/law.h"
#include "special/tails-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// A law's two parameters.
struct Member {
  Real first;
  Real second;
};

// A shape or concentration of zero is a limit, which this floor reproduces.
HWY_INLINE Real floored(Real shape) { return select(shape < 1e-100, 1e-100, shape); }

// The mixtures of one vector of rows.
struct Members {
  Mixtures mixtures;
  Cursor at;

  HWY_INLINE std::size_t size() const { return mixtures.members; }
  HWY_INLINE Real weight(std::size_t j) const { return at.load(mixtures.block[Mixtures::kColumns * j]); }
  HWY_INLINE Member operator[](std::size_t j) const {
    const In member = mixtures.block.from(Mixtures::kColumns * j);
    return {at.load(member[1]), at.load(member[2])};
  }
};

struct Moments {
  Real mean;
  Real variance;
};

// A mixture's moments from its members', summed about the first member's mean so that nothing cancels.
template <Moments (*kMomentsOf)(Member)>
HWY_INLINE Moments mix_moments(const Members& members) {
  const Moments first = kMomentsOf(members[0]);
  if (members.size() == 1) return first;
  Real shift = 0;
  Real spread = members.weight(0) * first.variance;
  for (std::size_t j = 1; j < members.size(); ++j) {
    const auto [mean, variance] = kMomentsOf(members[j]);
    const Real weight = members.weight(j);
    shift += weight * (mean - first.mean);
    spread += select(weight > 0, weight * (variance + square(mean - first.mean)), 0);
  }
  return {first.mean + shift, select(spread < kInfinity, max(spread - shift * shift, 0), kInfinity)};
}

// A quantile, by the smaller of its two tails.
struct Target {
  Mask upper;
  Real tail;  // the probability beyond it
  Real z;     // the standard normal's quantile there

  static HWY_INLINE Target beyond(Real tail, bool upper) {
    const Mask is_upper = upper ? tail <= 0.5 : tail > 0.5;
    const Real smaller = max(min(tail, 1 - tail), kTiny);
    const Real z = normal_upper_quantile(smaller);
    return {is_upper, smaller, select(is_upper, z, -z)};
  }
};

struct Guess {
  Real offset;
  Real reach;  // a safe first step from there
};

struct Interval {
  Real lower;
  Real upper;
};

// Quantiles are solved as offsets from a member's mode on the law's link scale: log, logit or identity.
template <class L>
concept LawKernel = requires(Member member, Members members, Real offset, Target target) {
  { L::collapse(members) } -> std::same_as<Member>;
  { L::estimate(member) } -> std::same_as<Real>;  // of the collapsed mixture
  { L::sd(members) } -> std::same_as<Real>;
  { L::distance(member, member) } -> std::same_as<Real>;  // from the first one's mode to the second's
  { L::at(member, offset) } -> std::same_as<Real>;
  { L::offset(member, offset) } -> std::same_as<Real>;       // the inverse of `at`
  { L::log_density(member, offset) } -> std::same_as<Real>;  // at a point, not an offset
  { L::tails(member)(offset) } -> std::same_as<TailValues>;
  { L::guess(member, target) } -> std::same_as<Guess>;
};

// The offsets depend on one parameter alone, so they can be tabulated.
template <class L>
concept HasShape = requires(Member member, Real shape) {
  { L::shape(member) } -> std::same_as<Real>;
  { L::with_shape(shape) } -> std::same_as<Member>;
};

// Or on both, which are shapes.
template <class L>
concept HasTwoShapes = L::kHasTwoShapes;

// The guess for a single law is its quantile.
template <class L>
concept GuessIsExact = L::kGuessIsExact;

// The law lives on a circle, which is cut opposite the mean direction. Its tails continue past a full turn.
template <class L>
concept Periodic = L::kPeriodic;

// The law has a last word on an interval, at the ends of its range.
template <class L>
concept AdjustsEnds = requires(Member member, Interval interval, IntervalOptions options) {
  { L::adjust(member, interval, options) } -> std::same_as<Interval>;
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
