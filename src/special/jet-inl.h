// A value with its first and second derivatives in three variables, carried through arithmetic.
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
  static constexpr std::size_t kVariables = 3;
  static constexpr std::array<std::array<std::size_t, 2>, 6> kPairs{{{0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}}};

  Real value;
  std::array<Real, kVariables> first;
  std::array<Real, kPairs.size()> second;

  Jet() = default;
  HWY_INLINE explicit Jet(Real constant) : value(constant), first{}, second{} {}

  // A function of one variable alone, with these derivatives in it.
  static HWY_INLINE Jet of(std::size_t variable, Real value, Real slope, Real curvature) {
    Jet jet(value);
    jet.first[variable] = slope;
    jet.second[variable * (7 - variable) / 2] = curvature;
    return jet;
  }
};

// f(x), given f and its two derivatives at x's value.
HWY_INLINE Jet chain(const Jet& x, Real value, Real slope, Real curvature) {
  Jet y;
  y.value = value;
  for (std::size_t i = 0; i < x.first.size(); ++i) y.first[i] = slope * x.first[i];
  for (std::size_t k = 0; k < x.second.size(); ++k) {
    y.second[k] = slope * x.second[k] + curvature * x.first[Jet::kPairs[k][0]] * x.first[Jet::kPairs[k][1]];
  }
  return y;
}

HWY_INLINE Jet operator+(Jet a, const Jet& b) {
  a.value += b.value;
  for (std::size_t i = 0; i < a.first.size(); ++i) a.first[i] += b.first[i];
  for (std::size_t k = 0; k < a.second.size(); ++k) a.second[k] += b.second[k];
  return a;
}

HWY_INLINE Jet operator*(Real factor, Jet a) {
  a.value *= factor;
  for (Real& slope : a.first) slope *= factor;
  for (Real& curvature : a.second) curvature *= factor;
  return a;
}

HWY_INLINE Jet operator*(const Jet& a, const Jet& b) {
  Jet y = b.value * a + a.value * b;
  y.value = a.value * b.value;
  for (std::size_t k = 0; k < y.second.size(); ++k) {
    const auto [i, j] = Jet::kPairs[k];
    y.second[k] += a.first[i] * b.first[j] + a.first[j] * b.first[i];
  }
  return y;
}

HWY_INLINE Jet operator+(Real constant, Jet a) {
  a.value += constant;
  return a;
}

HWY_INLINE Jet operator-(const Jet& a) { return -1 * a; }
HWY_INLINE Jet operator-(const Jet& a, const Jet& b) { return a + -b; }
HWY_INLINE Jet square(const Jet& a) { return chain(a, a.value * a.value, 2 * a.value, 2); }

// f(x) from f's scaled derivatives, which spares the overflow of 1 / x^2.
HWY_INLINE Jet chain(const Jet& x, const Smooth& f) { return chain((1 / x.value) * x, f.value, f.first, f.second); }

HWY_INLINE Jet operator/(const Jet& a, const Jet& b) {
  const Real inverse = 1 / b.value;
  return a * chain(b, {inverse, -inverse, 2 * inverse});
}

HWY_INLINE Jet log(const Jet& x) { return chain(x, {log(x.value), 1, -1}); }
HWY_INLINE Jet sin(const Jet& x) { return chain(x, sin(x.value), cos(x.value), -sin(x.value)); }

HWY_INLINE Jet sqrt(const Jet& x) {
  const Real root = sqrt(x.value);
  return chain(x, {root, 0.5 * root, -0.25 * root});
}

HWY_INLINE Jet select(Mask when, Jet yes, const Jet& no) {
  yes.value = select(when, yes.value, no.value);
  for (std::size_t i = 0; i < no.first.size(); ++i) yes.first[i] = select(when, yes.first[i], no.first[i]);
  for (std::size_t k = 0; k < no.second.size(); ++k) yes.second[k] = select(when, yes.second[k], no.second[k]);
  return yes;
}

// The derivatives are those of the arctangent of the smaller side over the larger.
HWY_INLINE Jet atan2(const Jet& y, const Jet& x) {
  const Mask flat = abs(y.value) <= abs(x.value);
  const Jet tangent = select(flat, y, -x) / select(flat, x, y);
  const Real slope = 1 / (1 + square(tangent.value));
  return chain(tangent, atan2(y.value, x.value), slope, -2 * tangent.value * slope * slope);
}

// A formula that is written once for `Real` and for `Jet` calls these.
HWY_INLINE Real value_of(Real x) { return x; }
HWY_INLINE Real value_of(const Jet& x) { return x.value; }

// u - log(1 + u), where ratio = 1 + u.
HWY_INLINE Real log_gap(Real u, Real ratio) { return log_with_gap(u, ratio).gap; }
HWY_INLINE Jet log_gap(const Jet& u, Real ratio) { return chain((1 / ratio) * u, log_gap(u.value, ratio), u.value, 1); }

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
