// The beta law, the law of its odds, and its two limits: the gamma law and the inverse gamma law.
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
  static constexpr bool kHasTwoShapes = true;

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
  static Real offset(Member law, Real x) { return BetaPoint{law, x, 1 - x}.offset(); }
  static Real log_density(Member law, Real x) {
    const BetaPoint inside{law, select(x > 0, x, 1e-200), select(x < 1, 1 - x, 1e-200)};
    return at_the_end(x, law.first, at_the_end(1 - x, law.second, inside.log_density() - log(inside.x * inside.rest)));
  }
  static BetaTails tails(Member law) { return {floored(law.first), floored(law.second)}; }
  static Guess guess(Member law, Target target) { return guess_beta(law.first, law.second, target); }
  static Interval adjust(Member law, Interval ends, const IntervalOptions& options) {
    return {opened(ends.lower, law.first, 0, options), opened(ends.upper, law.second, 1, options)};
  }
};

struct OddsLaw : Odds {
  static constexpr bool kHasTwoShapes = true;

  static HWY_INLINE Moments moments(Member law) {
    const Real mean = law.first / max(law.second - 1, kTiny);
    return {mean, select(law.second > 2, mean * (1 + mean) / (law.second - 2), kInfinity)};
  }
  static Member collapse(const Members& members) { return BetaLaw::collapse(members); }
  static Real estimate(Member law) { return law.first / law.second; }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }
  static Real distance(Member from, Member to) { return log_ratio(from, to); }
  static BetaTails tails(Member law) { return BetaLaw::tails(law); }
  static Guess guess(Member law, Target target) { return BetaLaw::guess(law, target); }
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
  // How x stands to the gamma law's mean.
  static HWY_INLINE LogWithGap beside_mean(Member law, Real x) {
    const Real inverse = 1 / law.first;
    return clamped_log((x * law.second - law.first) * inverse, x * law.second * inverse);
  }
  static HWY_INLINE Real log_density_of_log(Member law, Real x) {
    return -law.first * beside_mean(law, x).gap - scaled_log_gamma(law.first).value;
  }
  static Real shape(Member law) { return law.first; }
  static Member with_shape(Real shape) { return {shape, 1}; }
};

struct GammaLaw : ShapeAndRate {
  static Real estimate(Member law) { return law.first / law.second; }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }

  static Real distance(Member from, Member to) { return log_ratio(from, to); }
  static Real at(Member law, Real offset) { return estimate(law) * exp(offset); }
  static Real offset(Member law, Real x) { return beside_mean(law, x).log; }
  static Real log_density(Member law, Real x) {
    const Real inside = max(x, 1e-307);
    const Real general = at_the_end(x, law.first, log_density_of_log(law, inside) - log(inside));
    const Mask exponential = law.first == 1;  // its log density may be tiny, as a Poisson zero's is
    return any(exponential) ? select(exponential, log(law.second) - x * law.second, general) : general;
  }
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
  static Real offset(Member law, Real x) { return -beside_mean(law, 1 / x).log; }
  static Real log_density(Member law, Real x) {
    return select(x > kTiny, log_density_of_log(law, 1 / x) - log(x), -kInfinity);
  }
  static BetaTails tails(Member law) { return {kHugeShape, floored(law.first)}; }
  static Guess guess(Member law, Target target) { return guess_beta(kHugeShape, law.first, target); }
};

std::unique_ptr<Law> beta_law_on_target(const IntervalOptions& options) { return make_law<BetaLaw>(options); }
std::unique_ptr<Law> odds_law_on_target(const IntervalOptions& options) { return make_law<OddsLaw>(options); }
std::unique_ptr<Law> gamma_law_on_target(const IntervalOptions& options) { return make_law<GammaLaw>(options); }
std::unique_ptr<Law> inverse_gamma_law_on_target(const IntervalOptions& options) {
  return make_law<InverseGammaLaw>(options);
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Law>, beta_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, odds_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, gamma_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, inverse_gamma_law, IntervalOptions)
