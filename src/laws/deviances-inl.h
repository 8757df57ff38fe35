// The deviances and conjugate normalisers of four natural exponential families.
// Each deviance takes gap = x - mean with all its digits, and is a sum of terms that do not cancel as the gap closes.
// `information` is Fisher's, on the link scale.
#if defined(CONJUGO_LAWS_DEVIANCES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_DEVIANCES_INL_H_
#undef CONJUGO_LAWS_DEVIANCES_INL_H_
#else
#define CONJUGO_LAWS_DEVIANCES_INL_H_
#endif

#include "special/bessel-inl.h"
#include "special/complex_gamma-inl.h"
#include "special/tails-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

HWY_INLINE Jet scaled_log_gamma(const Jet& x) { return chain(x, scaled_log_gamma(x.value)); }

// From `mean` to x, with digits of their own however small the gap.
struct Rises {
  Real canonical;  // the canonical parameter's
  Real variance;   // the variance function's, as a share of its value at the mean
};

struct NegativeBinomialDeviance {
  static HWY_INLINE Real variance(Real mean) { return mean * (1 + mean); }
  static HWY_INLINE Real information(Real mean) { return mean / (1 + mean); }

  static Real deviance(Real x, Real mean, Real gap) {
    const Real u = gap / (1 + mean);
    const Real ratio = (1 + x) / (1 + mean);
    const Real positive = select(x > 0, x, 1e-100);
    return positive * log_with_gap(-u / positive, ratio * mean / positive).gap + log_with_gap(u, ratio).gap;
  }

  static HWY_INLINE Rises rises(Real x, Real mean, Real gap) {
    return {log_with_gap(gap / mean / (1 + x), x / mean * ((1 + mean) / (1 + x))).log,
            gap / mean * (1 + x / (1 + mean))};
  }

  // Of Beta(strength centre, strength + 1).
  static Jet log_z(const Jet& centre, const Jet& strength) {
    const Jet shape = strength * centre;
    return scaled_log_gamma(shape) + scaled_log_gamma(strength) - scaled_log_gamma(shape + strength) - log(1 + centre);
  }
};

struct InverseGaussianDeviance {
  static HWY_INLINE Real variance(Real mean) { return mean * mean * mean; }
  static HWY_INLINE Real information(Real mean) { return 1 / mean; }

  static HWY_INLINE Real deviance(Real x, Real mean, Real gap) { return 0.5 * square(gap / mean) / x; }

  static HWY_INLINE Rises rises(Real x, Real mean, Real gap) {
    const Real ratio = x / mean;
    return {0.5 * (gap / mean) * (1 + ratio) / (x * x), gap / mean * (1 + ratio * (1 + ratio))};
  }

  // The integral over z > 0 of z times the normal density at z - c.
  static HWY_INLINE Real mass(Real c, const TailValues& normal) { return normal.density + c * normal.lower; }

  // With c = sqrt(strength / centre), z = c centre / mu has that density.
  static Jet log_z(const Jet& centre, const Jet& strength) {
    const Jet c = sqrt(strength / centre);
    const TailValues normal = normal_tails(c.value);
    return kLogTurn / 2 + log(chain(c, mass(c.value, normal), normal.lower, normal.density)) - log(strength) -
           log(centre);
  }
};

// The Tweedie family of power 3/2.
struct TweedieDeviance {
  static HWY_INLINE Real variance(Real mean) { return mean * sqrt(mean); }
  static HWY_INLINE Real information(Real mean) { return sqrt(mean); }

  static HWY_INLINE Real deviance(Real x, Real mean, Real gap) {
    const Real root = sqrt(mean);
    return 2 * square(gap / (sqrt(x) + root)) / root;
  }

  static HWY_INLINE Rises rises(Real x, Real mean, Real gap) {
    const Real root = sqrt(x / mean);
    const Real rise = gap / mean / (1 + root);  // of that root
    return {2 * rise / sqrt(x), rise * (1 + root * (1 + root))};
  }

  // 4 e^k K1(k) / sqrt(centre), with k = 4 strength sqrt(centre).
  static Jet log_z(const Jet& centre, const Jet& strength) {
    const Jet k = 4 * strength * sqrt(centre);
    const auto [k0, ratio] = bessel_k(k.value);
    return chain(k, {k0.value + log(2 * ratio), -1 - k0.first / ratio, 1 - k0.second / ratio / ratio}) -
           0.5 * log(centre);
  }
};

// The generalised hyperbolic secant family.
struct SecantDeviance {
  static HWY_INLINE Real variance(Real mean) { return 1 + mean * mean; }
  static HWY_INLINE Real information(Real /*mean*/) { return 1; }

  // With angle = atan x - atan mean, the deviance is x angle - log(cos angle + x sin angle).
  static Real deviance(Real x, Real mean, Real gap) {
    // (angle - sin angle) / angle^3, in the square of an angle below 1/2.
    constexpr std::array kSine{1. / 6,        -1. / 120,        1. / 5040,         -1. / 362880,
                               1. / 39916800, -1. / 6227020800, 1. / 1307674368000};
    const Real own = sqrt(variance(x));
    const Real inverse = 1 / sqrt(variance(mean));
    const Real scale = inverse / own;
    const Real sine = gap * scale;
    const Real cosine = (1 + x * mean) * scale;
    const Real angle = atan2(sine, cosine);
    const Real versine = select(cosine > 0, square(sine) / (1 + cosine), 1 - cosine);
    const Real excess =
        select(abs(angle) < 0.5, angle * square(angle) * polynomial(square(angle), kSine), angle - sine);
    return x * excess + versine + log_with_gap(x * sine - versine, own * inverse).gap;
  }

  static HWY_INLINE Rises rises(Real x, Real mean, Real gap) {
    return {atan2(gap, 1 + x * mean), gap * ((x + mean) / variance(mean))};
  }

  static HWY_INLINE Real log_gamma_of(Real x) { return scaled_log_gamma(x).value; }
  static HWY_INLINE Jet log_gamma_of(const Jet& x) { return scaled_log_gamma(x); }

  // pi Gamma(strength + 1) / (2^strength |Gamma(1 + strength (1 + i centre) / 2)|^2), scaled by the deviance.
  template <class T>
  static T log_z(const T& centre, const T& strength) {
    return std::log(4 * kPi) + log_gamma_of(strength) - 2 * secant_log_gamma(strength, centre) - log(strength) -
           log(1 + square(centre));
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
