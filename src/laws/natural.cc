// The conjugate laws, under the mean base, of the natural exponential families in deviances-inl.h. Each is given by
// its centre and its strength.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laws/natural.cc"
#include <hwy/foreach_target.h>

#include "laws/beta-inl.h"
#include "laws/deviances-inl.h"
#include "laws/marching-inl.h"
#include "laws/mixture-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

// These laws need not have a variance. So a mixture is collapsed by its centres and by variance(centre) / strength,
// which is the variance to first order and always exists.
template <class D>
struct NaturalLaw {
  static HWY_INLINE Moments first_order(Member law) { return {law.first, D::variance(law.first) / law.second}; }

  // Exact where the variance function is quadratic, with leading coefficient 1.
  static HWY_INLINE Moments quadratic(Member law) {
    return {law.first, select(law.second > 1, D::variance(law.first) / (law.second - 1), kInfinity)};
  }

  static Member collapse(const Members& members) {
    const auto [mean, variance] = mix_moments<first_order>(members);
    return {mean, D::variance(mean) / variance};
  }
  static Real estimate(Member law) { return law.first; }

  // The log link. The origin of offsets is the centre, which need not be the mode.
  static Real distance(Member from, Member to) { return log(to.first / from.first); }
  static Real at(Member law, Real offset) { return law.first * exp(offset); }
  static Real offset(Member law, Real x) { return log_with_gap((x - law.first) / law.first, x / law.first).log; }
};

// The log density of a point, from that of its offset on the log link.
template <class L>
HWY_INLINE Real through_log(Member law, Real x) {
  return select(x > 0, L::tails(law).log_density(L::offset(law, x)) - log(x), -kInfinity);
}

// mu / (1 + mu) ~ Beta(strength centre, strength + 1).
struct BetaPrimeLaw : NaturalLaw<NegativeBinomialDeviance> {
  static Real sd(const Members& members) { return sqrt(mix_moments<quadratic>(members).variance); }

  static HWY_INLINE Member shapes(Member law) { return {law.first * law.second, law.second + 1}; }
  static Real distance(Member from, Member to) { return log_ratio(shapes(from), shapes(to)); }
  static Real at(Member law, Real offset) { return Odds::at(shapes(law), offset); }
  static Real offset(Member law, Real x) { return Odds::offset(shapes(law), x); }
  static Real log_density(Member law, Real x) { return Odds::log_density(shapes(law), x); }
  static BetaTails tails(Member law) { return {floored(shapes(law).first), shapes(law).second}; }
  static Guess guess(Member law, Target target) { return guess_beta(shapes(law).first, shapes(law).second, target); }
  static Interval adjust(Member law, Interval ends, const IntervalOptions& options) {
    return {opened(ends.lower, shapes(law).first, 0, options), ends.upper};
  }
};

// z = c centre / mu has a density proportional to z exp(-(z - c)^2 / 2), with c^2 = strength / centre. The variance of
// mu is never finite, so the sd is the first-order one.
struct InverseGaussianMeanLaw : NaturalLaw<InverseGaussianDeviance> {
  static Real sd(const Members& members) { return sqrt(mix_moments<first_order>(members).variance); }
  static Real shape(Member law) { return law.second / law.first; }
  static Member with_shape(Real shape) { return {1, shape}; }

  struct Tails {
    Real c;
    TailValues at_c;

    HWY_INLINE Real log_density(Real offset) const {
      return log(c * c / InverseGaussianDeviance::mass(c, at_c)) - 2 * offset -
             0.5 * (square(c * expm1(-offset)) + kLogTurn);
    }
    TailValues operator()(Real offset) const {
      const Real z = c * exp(-offset);
      const Real w = min(c * expm1(-offset), 40);
      const TailValues normal = normal_tails(w);
      const Real inverse = 1 / InverseGaussianDeviance::mass(c, at_c);
      return {(normal.density + c * normal.upper) * inverse,
              (at_c.density - normal.density + c * (normal.lower - at_c.upper)) * inverse,
              z * normal.density * z * inverse, z * w - 2};
    }
  };
  static Real log_density(Member law, Real x) { return through_log<InverseGaussianMeanLaw>(law, x); }
  static Tails tails(Member law) { return {sqrt(shape(law)), normal_tails(sqrt(shape(law)))}; }

  static Guess guess(Member law, Target target) {
    const Real mode = 0.5 * (1 + sqrt(1 + 8 / shape(law)));  // of z / c, on the log scale
    const Real width = 1 / sqrt(shape(law) * mode * mode + 2);
    return {target.z * width * (1 + clamp(0.3 * target.z * width, -0.4, 1)) - log(mode), width};
  }
};

// s = log(centre / mu) / 2 has a density proportional to exp(s - k cosh s), with k = 4 strength sqrt(centre).
struct TweedieMeanLaw : NaturalLaw<TweedieDeviance> {
  static Real shape(Member law) { return floored(4 * law.second * sqrt(law.first)); }
  static Member with_shape(Real shape) { return {1, shape / 4}; }

  static Moments moments(Member law) {
    const Real k = shape(law);
    return {law.first, square(law.first) * 4 * (2 / k + 1 / bessel_k(k).ratio) / k};
  }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }

  struct Tails {
    Real k;
    Real log_z;

    HWY_INLINE Real log_density(Real offset) const {
      return -0.5 * offset - 2 * k * square(sinh(0.25 * offset)) - log_z;
    }
    HWY_INLINE Bend bend(Real offset) const {
      const Real pull = k * sinh(0.5 * offset);
      return {-0.5 - 0.5 * pull, 0.25 * (k + abs(pull))};
    }
    TailValues operator()(Real offset, bool rough = false) const { return marched_tails(*this, offset, rough); }
  };
  static Real log_density(Member law, Real x) { return through_log<TweedieMeanLaw>(law, x); }
  static Tails tails(Member law) {
    const auto [k0, ratio] = bessel_k(shape(law));
    return {shape(law), k0.value + log(2 * ratio)};
  }

  static Guess guess(Member law, Target target) {
    const Real width = 2 / sqrt(1 + shape(law));
    return {
        target.z * width * (1 + clamp(0.1 * target.z * width / (1 + shape(law)), -0.4, 1)) - 2 * asinh(1 / shape(law)),
        width};
  }
};

// A density proportional to (1 + mu^2)^(-1 - strength / 2) exp(strength centre atan mu), on the link asinh mu.
struct PearsonIvLaw : NaturalLaw<SecantDeviance> {
  static Real sd(const Members& members) { return sqrt(mix_moments<quadratic>(members).variance); }

  // sinh(asinh centre + offset) - centre.
  static HWY_INLINE Real rise(Real centre, Real offset) {
    const Real secant = sqrt(1 + centre * centre);
    const Real grown = expm1(0.5 * abs(offset));
    const Real larger = secant + abs(centre);
    const Real ahead = select(centre * offset > 0, larger, 1 / larger) * (1 + grown);
    const Real size = 0.5 * (grown + grown / (1 + grown)) * (ahead + 1 / ahead);
    return select(offset < 0, -size, size);
  }
  static Real distance(Member from, Member to) { return asinh(to.first) - asinh(from.first); }
  static Real at(Member law, Real offset) { return law.first + rise(law.first, offset); }
  // asinh x - asinh centre, which cancels where their signs agree.
  static Real offset(Member law, Real x) {
    x = clamp(x, -1e150, 1e150);  // its square must be finite
    const Real first = x * sqrt(1 + square(law.first));
    const Real second = law.first * sqrt(1 + x * x);
    return asinh(select(x * law.first > 0, (x - law.first) * ((x + law.first) / (first + second)), first - second));
  }
  static Real log_density(Member law, Real x) {
    x = clamp(x, -1e150, 1e150);
    return -law.second * SecantDeviance::deviance(law.first, x, law.first - x) - log(1 + x * x) - tails(law).log_z;
  }

  struct Tails {
    Real centre;
    Real strength;
    Real log_z;

    Real log_density(Real offset) const {
      const Real gap = rise(centre, offset);
      const Real mean = centre + gap;
      return -strength * SecantDeviance::deviance(centre, mean, -gap) - 0.5 * log(1 + mean * mean) - log_z;
    }
    HWY_INLINE Bend bend(Real offset) const {
      const Real gap = rise(centre, offset);
      const Real mean = centre + gap;
      const Real inverse = 1 / (1 + mean * mean);
      return {-(strength * gap + mean) * sqrt(inverse), (strength * (1 + abs(mean * centre)) + 1) * inverse};
    }
    TailValues operator()(Real offset, bool rough = false) const { return marched_tails(*this, offset, rough); }
  };
  static Tails tails(Member law) {
    return {law.first, floored(law.second), SecantDeviance::log_z(law.first, floored(law.second))};
  }

  static Guess guess(Member law, Target target) {
    const Real width = 1 / sqrt(law.second + 0.4);
    return {asinh(law.first * law.second / (law.second + 1)) - asinh(law.first) + target.z * width, width};
  }
};

std::unique_ptr<Law> beta_prime_law_on_target(const IntervalOptions& options) {
  return make_law<BetaPrimeLaw>(options);
}
std::unique_ptr<Law> inverse_gaussian_mean_law_on_target(const IntervalOptions& options) {
  return make_law<InverseGaussianMeanLaw>(options);
}
std::unique_ptr<Law> tweedie_mean_law_on_target(const IntervalOptions& options) {
  return make_law<TweedieMeanLaw>(options);
}
std::unique_ptr<Law> pearson_iv_law_on_target(const IntervalOptions& options) {
  return make_law<PearsonIvLaw>(options);
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Law>, beta_prime_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, inverse_gaussian_mean_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, tweedie_mean_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, pearson_iv_law, IntervalOptions)
