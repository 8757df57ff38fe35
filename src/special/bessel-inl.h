// The normalisers of the laws on the circle and the hyperbola, from exponentially scaled Bessel functions.
#if defined(CONJUGO_SPECIAL_BESSEL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_SPECIAL_BESSEL_INL_H_
#undef CONJUGO_SPECIAL_BESSEL_INL_H_
#else
#define CONJUGO_SPECIAL_BESSEL_INL_H_
#endif

#include <numbers>

#include "special/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct Bessel {
  Smooth log_z;  // log_z.first / x is -|A - 1|, with all its digits at large x
  Real ratio;    // A(x)
};

// c[0] = 1 and c[k] = c[k - 1] ratio(k), each then multiplied by factor(k).
template <std::size_t N, class Ratio, class Factor>
consteval std::array<double, N> series(Ratio ratio, Factor factor) {
  std::array<double, N> c{};
  long double term = 1;
  for (std::size_t k = 0; k < N; ++k) {
    if (k > 0) term *= ratio(static_cast<long double>(k));
    c[k] = static_cast<double>(term * factor(static_cast<long double>(k)));
  }
  return c;
}

// I0(x) and 2 I1(x) / x as power series in x^2 / 4.
inline constexpr auto kPowerRatio = [](long double k) { return 1 / (k * k); };
template <std::size_t N>
inline constexpr auto kI0 = series<N>(kPowerRatio, [](long double) { return 1; });
template <std::size_t N>
inline constexpr auto kI1 = series<N>(kPowerRatio, [](long double k) { return 1 / (k + 1); });

// Z(x) = 2 pi e^-x I0(x) and A = I1 / I0, for x >= 0. Power series below 20, and Hankel's expansion above.
inline Bessel bessel_i(Real x) {
  const Mask small = x < 20;
  Real factor = 0;
  Bessel b{};
  if (!all(small)) {
    constexpr auto kHankel = [](long double k) { return (2 * k - 1) * (2 * k - 1) / (8 * k); };
    static constexpr auto kValue = series<24>(kHankel, [](long double) { return 1; });
    static constexpr auto kFirst = series<24>(kHankel, [](long double k) { return k; });
    static constexpr auto kSecond = series<24>(kHankel, [](long double k) { return k * (k + 1); });
    const Real r = 1 / max(x, 20);
    const Real sum = polynomial(r, kValue);
    const Real first = polynomial(r, kFirst) / sum;
    factor = sum * sqrt(r);
    b = {{kLogTurn / 2, -0.5 - first, 0.5 + polynomial(r, kSecond) / sum - first * first}, 1 - (0.5 + first) * r};
  }
  if (any(small)) {
    const Real q = square(0.5 * min(x, 20));
    const Real i0 = polynomial(q, kI0<36>);
    const Real ratio = 0.5 * x * polynomial(q, kI1<36>) / i0;
    factor = select(small, i0, factor);
    b.log_z.value = select(small, kLogTurn - x, b.log_z.value);
    b.log_z.first = select(small, x * (ratio - 1), b.log_z.first);
    b.log_z.second = select(small, x * (x * (1 - ratio) * (1 + ratio) - ratio), b.log_z.second);
    b.ratio = select(small, ratio, b.ratio);
  }
  b.log_z.value += log(factor);
  return b;
}

// Z(x) = 2 e^x K0(x) and A = K1 / K0, for x >= 1e-300. Below 2, the power series of K0 and the Wronskian. Above, the
// trapezoid rule on Z = integral over the line of exp(-z^2 / 2) / sqrt(x + z^2 / 4), which converges geometrically.
inline Bessel bessel_k(Real x) {
  const Mask small = x < 2;
  Real factor = 0;
  Bessel b{};
  if (!all(small)) {
    constexpr double kStep = 0.42;
    static const auto kWeights = [] {
      std::array<double, 21> weights{};
      for (std::size_t j = 0; j < weights.size(); ++j) {
        weights[j] = (j == 0 ? 1 : 2) * kStep * std::exp(-0.5 * std::pow(kStep * static_cast<double>(j), 2));
      }
      return weights;
    }();
    const Real r = 1 / max(x, 2);
    Real m1 = 0;
    Real m3 = 0;
    Real m5 = 0;
    for (std::size_t j = kWeights.size(); j-- > 0;) {
      const double half_z = 0.5 * kStep * static_cast<double>(j);
      const Real yy = 1 / (1 + half_z * half_z * r);
      const Real term = kWeights[j] * sqrt(yy);
      m1 += term;
      m3 += term * yy;
      m5 += term * yy * yy;
    }
    const Real first = -0.5 * m3 / m1;
    factor = m1 * sqrt(r);
    b = {{0, first, 0.75 * m5 / m1 - first * first}, 1 - first * r};
  }
  if (any(small)) {
    static constexpr auto kHarmonic = series<14>(kPowerRatio, [](long double k) {
      long double sum = 0;
      for (int j = 1; j <= k; ++j) sum += 1.0L / j;
      return sum;
    });
    const Real half = 0.5 * min(x, 2);
    const Real q = half * half;
    const Real i0 = polynomial(q, kI0<14>);
    const Real k0 = polynomial(q, kHarmonic) - (log(half) + std::numbers::egamma) * i0;
    const Real x_ratio = (1 / k0 - 2 * q * polynomial(q, kI1<14>)) / i0;
    factor = select(small, 2 * k0, factor);
    b.log_z.value = select(small, x, b.log_z.value);
    b.log_z.first = select(small, x - x_ratio, b.log_z.first);
    b.log_z.second = select(small, x * x + x_ratio * (1 - x_ratio), b.log_z.second);
    b.ratio = select(small, x_ratio / x, b.ratio);
  }
  b.log_z.value += log(factor);
  return b;
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
