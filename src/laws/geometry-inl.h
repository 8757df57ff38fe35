// The circle and the hyperbola, which differ by a sign. On both, a law is exp(-concentration deviance) / Z.
#if defined(CONJUGO_LAWS_GEOMETRY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_GEOMETRY_INL_H_
#undef CONJUGO_LAWS_GEOMETRY_INL_H_
#else
#define CONJUGO_LAWS_GEOMETRY_INL_H_
#endif

#include "special/bessel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct Circle {
  static constexpr double kSign = 1;  // cosine = 1 - kSign deviance

  static HWY_INLINE Real sine(Real gap) { return sin(gap); }
  static HWY_INLINE Real deviance(Real gap) { return 2 * square(sin(0.5 * gap)); }
  static HWY_INLINE Real gap_at(Real deviance) { return 2 * asin(sqrt(min(0.5 * deviance, 1))); }
  static HWY_INLINE Bessel bessel(Real concentration) { return bessel_i(concentration); }

  // The length of a h(m) + b h(x), where x and m are a gap apart that has this sine and deviance.
  static HWY_INLINE Real combined(Real a, Real b, Real sine, Real deviance) {
    return sqrt(square(a + b * (1 - deviance)) + square(b * sine));
  }
};

struct Hyperbola {
  static constexpr double kSign = -1;

  static HWY_INLINE Real sine(Real gap) { return sinh(gap); }
  static HWY_INLINE Real deviance(Real gap) { return 2 * square(sinh(0.5 * gap)); }
  static HWY_INLINE Real gap_at(Real deviance) { return 2 * asinh(sqrt(0.5 * deviance)); }
  static HWY_INLINE Bessel bessel(Real concentration) { return bessel_k(concentration); }

  static HWY_INLINE Real combined(Real a, Real b, Real /*sine*/, Real deviance) {
    return sqrt(square(a + b) + 2 * a * b * deviance);
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
