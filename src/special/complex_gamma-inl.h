// The scaled log gamma function in the right half-plane, which normalises the hyperbolic secant laws.
#if defined(CONJUGO_SPECIAL_COMPLEX_GAMMA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_SPECIAL_COMPLEX_GAMMA_INL_H_
#undef CONJUGO_SPECIAL_COMPLEX_GAMMA_INL_H_
#else
#define CONJUGO_SPECIAL_COMPLEX_GAMMA_INL_H_
#endif

#include "special/gamma-inl.h"
#include "special/jet-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct Complex {
  Real re;
  Real im;
};

HWY_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complex operator*(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
HWY_INLINE Real norm(Complex z) { return z.re * z.re + z.im * z.im; }
HWY_INLINE Complex inverse(Complex z) {
  const Real scale = 1 / norm(z);
  return {z.re * scale, -z.im * scale};
}
HWY_INLINE Complex log(Complex z) { return {0.5 * log(norm(z)), atan2(z.im, z.re)}; }
HWY_INLINE Complex select(Mask when, Complex yes, Complex no) {
  return {select(when, yes.re, no.re), select(when, yes.im, no.im)};
}

struct ComplexSmooth {
  Real value;  // the real part
  Complex first;
  Complex second;
};

// As the real function: Stirling's series from |z| = 10, and below that the same at z + 10. |z| >= 1e-150.
inline ComplexSmooth scaled_log_gamma(Complex z) {
  const Mask small = norm(z) < 100;
  const Complex w{select(small, z.re + 10, z.re), z.im};
  const Complex r = inverse(w);
  const auto series = [&](const auto& coefficients) HWY_ATTR {
    Complex sum{};
    for (std::size_t i = coefficients.size(); i-- > 0;) sum = sum * (r * r) + Complex{coefficients[i], 0};
    return sum * r;
  };
  ComplexSmooth f{kLogTurn / 2 - 0.25 * log(norm(w)) + series(kStirling).re, Complex{-0.5, 0} - series(kStirlingFirst),
                  Complex{0.5, 0} + series(kStirlingSecond)};
  if (!any(small)) return f;

  Real product = 1;
  Complex first{};
  Complex second{};
  for (int j = 0; j < 10; ++j) {
    const Complex term{z.re + j, z.im};
    const Complex share = z * inverse(term);
    product *= norm(term) * norm(r);
    first = first + share;
    second = second + share * share;
  }
  const Complex shift = z * log(w * inverse(z));
  const Complex share = z * r;
  return {select(small, f.value + shift.re - 10 - 0.5 * log(product), f.value),
          select(small, share * f.first + shift - first, f.first),
          select(small, share * (share * f.second - Complex{10, 0}) + second, f.second)};
}

// The real part at z = size (1 + i slope) / 2.
HWY_INLINE Real secant_log_gamma(Real size, Real slope) {
  return scaled_log_gamma(Complex{0.5 * size, 0.5 * size * slope}).value;
}

inline Jet secant_log_gamma(const Jet& size, const Jet& slope) {
  const auto [value, first, second] = scaled_log_gamma(Complex{0.5 * size.value, 0.5 * size.value * slope.value});
  // log z = length + i angle, and the function is analytic in it.
  const Jet length = log(size) + 0.5 * log(1 + square(slope));
  const Real rate = 1 / (1 + square(slope.value));
  const Jet angle = chain(slope, 0, rate, -2 * slope.value * rate * rate);  // only its derivatives count
  const Complex curvature = first + second;
  Jet f = chain(length, value, first.re, curvature.re) + chain(angle, 0, -first.im, -curvature.re);
  f.xx -= curvature.im * 2 * length.x * angle.x;
  f.xy -= curvature.im * (length.x * angle.y + length.y * angle.x);
  f.yy -= curvature.im * 2 * length.y * angle.y;
  return f;
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
