// The gamma function, scaled so that differences of large values are never needed.
#if defined(CONJUGO_SPECIAL_GAMMA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_SPECIAL_GAMMA_INL_H_
#undef CONJUGO_SPECIAL_GAMMA_INL_H_
#else
#define CONJUGO_SPECIAL_GAMMA_INL_H_
#endif

#include "special/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// Stirling's series in 1 / x^2, and those of its scaled derivatives.
inline constexpr std::array kStirling{1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360, 1. / 156};
inline constexpr std::array kStirlingFirst{1. / 12, -1. / 120, 1. / 252, -1. / 240, 1. / 132, -691. / 32760, 1. / 12};
inline constexpr std::array kStirlingSecond{1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6};

// w(x) = log Gamma(x) - x log x + x, the log normaliser of a gamma law written with its deviance. x >= 1e-300.
// Stirling's series from 10 up; below, the same at x + 10 and the product P = x (x + 1) ... (x + 9), which is a
// quintic in t = x (x + 9).
HWY_INLINE Smooth scaled_log_gamma(Real x) {
  const Mask small = x < 10;
  const Real z = select(small, x + 10, x);
  const Real r = 1 / z;
  Smooth w{kLogTurn / 2 + r * polynomial(r * r, kStirling), -0.5 - r * polynomial(r * r, kStirlingFirst),
           0.5 + r * polynomial(r * r, kStirlingSecond)};
  Real factor = sqrt(r);
  if (any(small)) {
    const Real t = x * (x + 9);
    const Real dt = 2 * x + 9;
    const Real x_over_p = 1 / ((x + 9) * ((((t + 60) * t + 1308) * t + 12176) * t + 40320));
    const Real p_t = (((5 * t + 240) * t + 3924) * t + 24352) * t + 40320;
    const Real p_tt = ((20 * t + 720) * t + 7848) * t + 24352;
    const Real first = dt * p_t * x_over_p;
    const Real second = x * (dt * dt * p_tt + 2 * p_t) * x_over_p - first * first;
    const Real z_over_x = z / x;
    const Real shift = x * log(z_over_x);
    const Real share = x * r;
    w.value = select(small, w.value + shift - 10, w.value);
    w.first = select(small, share * w.first + shift - first, w.first);
    w.second = select(small, share * (share * w.second - 10) - second, w.second);
    factor = select(small, factor * square(square(square(z))) * z * x_over_p * z_over_x, factor);
  }
  w.value += log(factor);
  return w;
}

// log(k^k e^-k / k!), the Poisson log probability of k at mean k. Whole k >= 0.
struct PoissonPeak {
  static constexpr std::size_t kTabulated = 1024;
  std::array<double, kTabulated> table;

  static HWY_NOINLINE Real computed(Real k) { return -scaled_log_gamma(k).value - log(k); }

  PoissonPeak() {
    for (Cursor at(kTabulated); at; ++at)
      at.store(table.data(), computed(max(lane_numbers() + static_cast<double>(at.row), 1)));
    table[0] = 0;
  }

  HWY_INLINE Real operator()(Real k) const {
    const Real small = look_up_whole(table, k);
    const Mask large = k >= double{kTabulated};
    return any(large) ? select(large, computed(max(k, 1)), small) : small;
  }
};

HWY_INLINE Real log_poisson_peak(Real k) {
  static const PoissonPeak kPeak;
  return kPeak(k);
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
