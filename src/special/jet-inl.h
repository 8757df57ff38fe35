// A value with its first and second derivatives in two variables, carried through arithmetic.
#if defined(CONJUGO_SPECIAL_JET_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_SPECIAL_JET_INL_H_
#undef CONJUGO_SPECIAL_JET_INL_H_
#else
#define CONJUGO_SPECIAL_JET_INL_H_
#endif

#include "special/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct Jet {
  Real value;
  Real x, y;
  Real xx, xy, yy;
};

// f(a), given f and its two derivatives at a's value.
HWY_INLINE Jet chain(const Jet& a, Real value, Real slope, Real curvature) {
  return {value,
          slope * a.x,
          slope * a.y,
          slope * a.xx + curvature * a.x * a.x,
          slope * a.xy + curvature * a.x * a.y,
          slope * a.yy + curvature * a.y * a.y};
}

HWY_INLINE Jet operator+(const Jet& a, const Jet& b) {
  return {a.value + b.value, a.x + b.x, a.y + b.y, a.xx + b.xx, a.xy + b.xy, a.yy + b.yy};
}

HWY_INLINE Jet operator-(const Jet& a, const Jet& b) {
  return {a.value - b.value, a.x - b.x, a.y - b.y, a.xx - b.xx, a.xy - b.xy, a.yy - b.yy};
}

HWY_INLINE Jet operator+(Real constant, const Jet& a) { return {constant + a.value, a.x, a.y, a.xx, a.xy, a.yy}; }

HWY_INLINE Jet operator*(Real factor, const Jet& a) {
  return {factor * a.value, factor * a.x, factor * a.y, factor * a.xx, factor * a.xy, factor * a.yy};
}

HWY_INLINE Jet operator*(const Jet& a, const Jet& b) {
  return {a.value * b.value,
          a.x * b.value + a.value * b.x,
          a.y * b.value + a.value * b.y,
          a.xx * b.value + 2 * a.x * b.x + a.value * b.xx,
          a.xy * b.value + a.x * b.y + a.y * b.x + a.value * b.xy,
          a.yy * b.value + 2 * a.y * b.y + a.value * b.yy};
}

HWY_INLINE Jet square(const Jet& a) { return chain(a, a.value * a.value, 2 * a.value, 2); }

// f(a) from f's scaled derivatives, which spares the overflow of 1 / a^2.
HWY_INLINE Jet chain(const Jet& a, const Smooth& f) { return chain((1 / a.value) * a, f.value, f.first, f.second); }

HWY_INLINE Jet operator/(const Jet& a, const Jet& b) {
  const Real inverse = 1 / b.value;
  return a * chain(b, {inverse, -inverse, 2 * inverse});
}

HWY_INLINE Jet log(const Jet& a) { return chain(a, {log(a.value), 1, -1}); }

HWY_INLINE Jet sqrt(const Jet& a) {
  const Real root = sqrt(a.value);
  return chain(a, {root, 0.5 * root, -0.25 * root});
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
