// The beta law, and its two limits: the gamma law and the inverse gamma law.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laws/beta.cc"
#include <hwy/foreach_target.h>

#include "laws/beta-inl.h"
#include "laws/mixture-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct BetaLaw {
  static HWY_INLINE Moments moments(Member law) {
    const Real size = law.first + law.second;
    const Real mean = law.first / size;
    return {mean, mean * law.second / (size * (size + 1))};
  }

  // a + b = E[x (1 - x)] / Var x. Both x and 1 - x are averaged, since either may be tiny.
  static Member collapse(const Members& members) {
    Real mean = 0;
    Real rest = 0;
    Real product = 0;
    Real variance = 0;
    for (std::size_t j = 0; j < members.size(); ++j) {
      const auto [a, b] = members[j];
      const Real share = members.weight(j) / (a + b);
      mean += share * a;
      rest += share * b;
      product += share * a * b / (a + b + 1);
    }
    for (std::size_t j = 0; j < members.size(); ++j) {
      const auto [a, b] = members[j];
      variance += members.weight(j) * (a * b / (a + b + 1) + square(a * rest - b * mean)) / square(a + b);
    }
    const Real size = product / variance;
    return {size * mean, size * rest};
  }
  static Real estimate(Member law) { return moments(law).mean; }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }

  static Real distance(Member from, Member to) { return log_ratio(from, to); }
  static Real at(Member law, Real offset) {
    const Real damped = exp(-abs(offset));
    const Real a = select(offset < 0, law.first * damped, law.first);
    return a / (a + select(offset < 0, law.second, law.second * damped));
  }
  static BetaTails tails(Member law) { return {floored(law.first), floored(law.second)}; }
  static Guess guess(Member law, Target target) { return guess_beta(law.first, law.second, target); }
  static Interval adjust(Member law, Interval ends, const IntervalOptions& options) {
    return {opened(ends.lower, law.first, 0, options), opened(ends.upper, law.second, 1, options)};
  }
};

// What the gamma law shares with the law of its reciprocal. Both are given by the gamma law's shape and rate.
struct ShapeAndRate {
  static HWY_INLINE Moments moments(Member law) {
    const Real scale = 1 / law.second;
    return {law.first * scale, law.first * scale * scale};
  }
  static Member collapse(const Members& members) {
    const auto [mean, variance] = mix_moments<moments>(members);
    return {mean / variance * mean, mean / variance};
  }
  static Real shape(Member law) { return law.first; }
  static Member with_shape(Real shape) { return {shape, 1}; }
};

struct GammaLaw : ShapeAndRate {
  static Real estimate(Member law) { return law.first / law.second; }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }

  static Real distance(Member from, Member to) { return log_ratio(from, to); }
  static Real at(Member law, Real offset) { return estimate(law) * exp(offset); }
  static BetaTails tails(Member law) { return {floored(law.first), kHugeShape}; }
  static Guess guess(Member law, Target target) { return guess_beta(law.first, kHugeShape, target); }
  static Interval adjust(Member law, Interval ends, const IntervalOptions& options) {
    return {opened(ends.lower, law.first, 0, options), ends.upper};
  }
};

struct InverseGammaLaw : ShapeAndRate {
  // The variance is infinite unless the shape exceeds 2.
  static HWY_INLINE Moments reciprocal_moments(Member law) {
    const Real mean = law.second / max(law.first - 1, 1);
    return {mean, select(law.first > 2, mean * mean / (law.first - 2), kInfinity)};
  }
  static Real estimate(Member law) { return law.second / law.first; }
  static Real sd(const Members& members) { return sqrt(mix_moments<reciprocal_moments>(members).variance); }

  static Real distance(Member from, Member to) { return -log_ratio(from, to); }
  static Real at(Member law, Real offset) { return select(offset > 700, kInfinity, estimate(law) * exp(offset)); }
  static BetaTails tails(Member law) { return {kHugeShape, floored(law.first)}; }
  static Guess guess(Member law, Target target) { return guess_beta(kHugeShape, law.first, target); }
};

std::unique_ptr<Law> beta_law_on_target(const IntervalOptions& options) { return make_law<BetaLaw>(options); }
std::unique_ptr<Law> gamma_law_on_target(const IntervalOptions& options) { return make_law<GammaLaw>(options); }
std::unique_ptr<Law> inverse_gamma_law_on_target(const IntervalOptions& options) {
  return make_law<InverseGammaLaw>(options);
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Law>, beta_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, gamma_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, inverse_gamma_law, IntervalOptions)
