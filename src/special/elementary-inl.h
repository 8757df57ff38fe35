// Elementary functions on `Real`. Highway supplies most; its error is at most 4 ulp on the ranges given here.
#if defined(CONJUGO_SPECIAL_ELEMENTARY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_SPECIAL_ELEMENTARY_INL_H_
#undef CONJUGO_SPECIAL_ELEMENTARY_INL_H_
#else
#define CONJUGO_SPECIAL_ELEMENTARY_INL_H_
#endif

#include <hwy/contrib/math/math-inl.h>

#include <numbers>

#include "core/constants.h"
#include "special/real-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// Saturates at e^706 in place of overflowing.
HWY_INLINE Real exp(Real x) {
  x = select(x > 706, 706, x);
  CONJUGO_RETURN_PARTS(Real, hn::Exp(Tag(), x.parts[k]));
}
HWY_INLINE Real expm1(Real x) {
  x = clamp(x, -40, 706);
  CONJUGO_RETURN_PARTS(Real, hn::Expm1(Tag(), x.parts[k]));
}

// x > 0 and finite.
HWY_INLINE Real log(Real x) { CONJUGO_RETURN_PARTS(Real, hn::Log(Tag(), x.parts[k])); }

// |x| < 39000.
HWY_INLINE Real sin(Real x) { CONJUGO_RETURN_PARTS(Real, hn::Sin(Tag(), x.parts[k])); }
HWY_INLINE Real cos(Real x) { CONJUGO_RETURN_PARTS(Real, hn::Cos(Tag(), x.parts[k])); }

HWY_INLINE Real asin(Real x) { CONJUGO_RETURN_PARTS(Real, hn::Asin(Tag(), x.parts[k])); }
HWY_INLINE Real atan(Real x) { CONJUGO_RETURN_PARTS(Real, hn::Atan(Tag(), x.parts[k])); }
HWY_INLINE Real asinh(Real x) { CONJUGO_RETURN_PARTS(Real, hn::Asinh(Tag(), x.parts[k])); }

HWY_INLINE Real sinh(Real x) {
  const Real grown = expm1(abs(x));
  const Real magnitude = 0.5 * (grown + grown / (grown + 1));
  return select(x < 0, -magnitude, magnitude);
}

// In [-pi, pi], and 0 at the origin. Highway 1.0 has no Atan2.
HWY_INLINE Real atan2(Real y, Real x) {
  const Real octant = atan(min(abs(x), abs(y)) / max(max(abs(x), abs(y)), kTiny));
  const Real quadrant = select(abs(y) > abs(x), kPi / 2 - octant, octant);
  const Real half = select(x < 0, kPi - quadrant, quadrant);
  return select(y < 0, -half, half);
}

// The angle in [-pi, pi] that points the same way.
HWY_INLINE Real wrap(Real angle) { return angle - kTurn * round(angle * (1 / kTurn)); }

// A positive normal number is 2^exponent times a mantissa between the roots of 1/2 and of 2.
struct Binary {
  Real exponent;
  Real mantissa;
};

HWY_INLINE Binary binary(Real x) {
  const hn::RebindToUnsigned<Tag> words;
  const auto root_half = hn::Set(words, 0x3fe6a09e667f3bcdULL);
  Real biased;
  Real mantissa;
#pragma GCC unroll 2
  for (std::size_t k = 0; k < kParts; ++k) {
    const auto shifted = hn::Add(hn::Sub(hn::BitCast(words, x.parts[k]), root_half), hn::Set(words, 1023ULL << 52));
    mantissa.parts[k] = hn::BitCast(Tag(), hn::Add(hn::And(shifted, hn::Set(words, (1ULL << 52) - 1)), root_half));
    biased.parts[k] = hn::BitCast(Tag(), hn::Or(hn::ShiftRight<52>(shifted), hn::Set(words, 0x433ULL << 52)));
  }
  return {biased - (0x1p52 + 1023), mantissa};
}

// One logarithm serves up to 2,000 positive normal numbers a lane: exponents add, and mantissas multiply.
struct SumOfLogs {
  Binary product;

  HWY_INLINE SumOfLogs() : product{0, 1} {}
  HWY_INLINE void add(Real x) {
    const Binary factor = binary(x);
    product = {product.exponent + factor.exponent, product.mantissa * factor.mantissa};
  }
  HWY_INLINE Real value() const { return product.exponent * std::numbers::ln2 + log(product.mantissa); }
};

struct LogWithGap {
  Real log;  // log(1 + u)
  Real gap;  // u - log(1 + u), of which every count and gamma deviance is made
};

// Takes both u and ratio = 1 + u, a positive normal number, since each has lost its digits where the other is small.
// With ratio = 2^k (1 + v) and s = v / (2 + v): log(1 + v) = 2 atanh s, and v - 2s = vs does not cancel.
HWY_INLINE LogWithGap log_with_gap(Real u, Real ratio) {
  const auto [k, mantissa] = binary(ratio);
  constexpr std::array kAtanh{2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21};
  const Mask near_one = k == 0;
  const Real v = select(near_one, u, mantissa - 1);
  const Real s = v / (2 + v);
  const Real small_gap = s * (v - s * s * polynomial(s * s, kAtanh));
  const Real logarithm = k * std::numbers::ln2 + (v - small_gap);
  return {logarithm, select(near_one, small_gap, u - logarithm)};
}

HWY_INLINE Real log1p(Real u) { return log_with_gap(u, 1 + u).log; }

// log(e^a + e^b), for any a and b.
HWY_INLINE Real log_add(Real a, Real b) { return max(a, b) + select(abs(a - b) < 40, log1p(exp(-abs(a - b))), 0); }

// A function f and its derivatives at x, scaled so that they stay of order one.
struct Smooth {
  Real value;
  Real first;   // x f'(x)
  Real second;  // x^2 f''(x)
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
