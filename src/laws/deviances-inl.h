// The deviances and conjugate normalisers of four natural exponential families, for `Real` or for `Jet`.
// Each deviance takes gap = x - mean with all its digits, and is a sum of terms that do not cancel as the gap closes.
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

struct NegativeBinomialDeviance {
  static HWY_INLINE Real variance(Real mean) { return mean * (1 + mean); }

  template <class T>
  static T deviance(const T& x, const T& mean, const T& gap) {
    const T u = gap / (1 + mean);
    const Real ratio = (1 + value_of(x)) / (1 + value_of(mean));
    const T positive = select(value_of(x) > 0, x, T(1e-100));
    return positive * log_gap(-u / positive, ratio * value_of(mean) / value_of(positive)) + log_gap(u, ratio);
  }

  // Of Beta(strength centre, strength + 1).
  static Jet log_z(const Jet& centre, const Jet& strength) {
    const Jet shape = strength * centre;
    return scaled_log_gamma(shape) + scaled_log_gamma(strength) - scaled_log_gamma(shape + strength) - log(1 + centre);
  }
};

struct InverseGaussianDeviance {
  static HWY_INLINE Real variance(Real mean) { return mean * mean * mean; }

  template <class T>
  static T deviance(const T& x, const T& mean, const T& gap) {
    return 0.5 * square(gap / mean) / x;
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

  template <class T>
  static T deviance(const T& x, const T& mean, const T& gap) {
    const T root = sqrt(mean);
    return 2 * square(gap / (sqrt(select(value_of(x) > 0, x, T(kTiny))) + root)) / root;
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

  // With angle = atan x - atan mean, the deviance is x angle - log(cos angle + x sin angle).
  template <class T>
  static T deviance(const T& x, const T& mean, const T& gap) {
    const T angle = atan2(gap, 1 + x * mean);
    const T sine = sin(angle);
    const T versine = 2 * square(sin(0.5 * angle));
    return x * (angle - sine) + versine +
           log_gap(x * sine - versine, sqrt(variance(value_of(x)) / variance(value_of(mean))));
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
