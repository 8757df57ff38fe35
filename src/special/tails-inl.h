// Both tails of the normal and beta laws. The gamma law is the beta law with a huge second shape.
#if defined(CONJUGO_SPECIAL_TAILS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_SPECIAL_TAILS_INL_H_
#undef CONJUGO_SPECIAL_TAILS_INL_H_
#else
#define CONJUGO_SPECIAL_TAILS_INL_H_
#endif

#include "special/gamma-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct TailValues {
  Real lower;
  Real upper;
  Real density;
  Real slope;  // of the log density
};

// `tail` is the lower tail where `is_lower`, and the upper elsewhere.
HWY_INLINE TailValues from_tail(Mask is_lower, Real tail, Real density, Real slope) {
  return {select(is_lower, tail, 1 - tail), select(is_lower, 1 - tail, tail), density, slope};
}

// The normal's upper tail over its density, for z >= 0. The polynomial interpolates (z + 6) times the ratio at 24
// Chebyshev points of t = (z - 6) / (z + 6): mpmath's chebyfit on [-1, 1].
HWY_INLINE Real mills_ratio(Real z) {
  constexpr std::array kCoefficients{
      1.9485319307624096,      -1.7571690543441034,    1.4261935116084095,     -1.0375024310762269,
      0.6717118214993386,      -0.3827125866710828,    0.1884280492789322,     -0.07766866793242976,
      0.02514103196171149,     -0.005343142050388195,  8.239314926013543e-05,  0.0004546040301123416,
      -0.0001623098462180588,  2.693139265851474e-06,  1.7036845815654614e-05, -4.5049251077697975e-06,
      -1.0766772253203714e-06, 7.701827756639883e-07,  1.7188030631684245e-08, -1.032793292873713e-07,
      7.0779352500458165e-09,  1.1861686741645176e-08, -9.018988706533573e-10, -8.816732049206018e-10};
  const Real r = 1 / (z + 6);
  return r * polynomial((z - 6) * r, kCoefficients);
}

HWY_INLINE TailValues normal_tails(Real z) {
  const Real density = exp(-0.5 * z * z - kLogTurn / 2);
  return from_tail(z < 0, select(z == 0, 0.5, density * mills_ratio(abs(z))), density, -z);
}

// The point that the standard normal exceeds with a probability from 1e-300 to 1/2. Hastings's approximation is within
// 4.5e-4, and six terms of the inverse's Taylor series from there leave rounding.
inline Real normal_upper_quantile(Real tail) {
  const Real log_tail = log(tail);
  const Real t = sqrt(-2 * log_tail);
  const Real z = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  const Real u = mills_ratio(z) - exp(log_tail + 0.5 * (z * z + kLogTurn));
  const Real zz = z * z;
  const Real high = z * (7 + 6 * zz) * (1. / 24) +
                    u * ((7 + zz * (46 + 24 * zz)) * (1. / 120) + u * z * (127 + zz * (326 + 120 * zz)) * (1. / 720));
  return select(tail == 0.5, 0, z + u * (1 + u * (0.5 * z + u * ((1 + 2 * zz) * (1. / 6) + u * high))));
}

// Beta(a, kHugeShape), times kHugeShape, is Gamma(a) to rounding for any a below 1e17.
inline constexpr double kHugeShape = 0x1p110;

// The lower tail of Beta(a, b) at x over its density on the logit scale, by the continued fraction of DiDonato and
// Morris. It takes rest = 1 - x and lead = a rest - b x, which the caller has without cancellation.
inline Real beta_fraction(Real a, Real b, Real x, Real rest, Real lead, Mask done, double tolerance) {
  Real inverse = 1 / (a + 1);
  Real bottom = a * (lead + 1) * inverse;
  Real top = 1;
  Real earlier_bottom = 1;
  Real earlier_top = 0;
  Real result = kUndefined;
  for (int step = 1; step < 1000 && !all(done); ++step) {
    const double m = step;
    const Real u = m * ((b - m) * x) * inverse;
    const Real numerator = (a + (m - 1)) * inverse * ((a + b + (m - 1)) * x) * u;
    inverse = 1 / (a + (2 * m + 1));
    const Real denominator = m + u + (a + m) * inverse * (lead + 1 + m * (1 + rest));
    const Real scale = 1 / (denominator * bottom + numerator * earlier_bottom);
    const Real next = (denominator * top + numerator * earlier_top) * scale;
    earlier_bottom = bottom * scale;
    earlier_top = top * scale;
    bottom = 1;
    top = next;
    const Mask settled = (abs(next - result) <= tolerance * next) | is_nan(next);
    result = select(done, result, next);
    done = done | settled;
  }
  return result;
}

// The same ratio for large shapes, at the point below the mode whose deviance is z^2 / 2 (Temme's expansion).
// The standardised variable y obeys y y' = z (1 + c1 y + c2 y^2). That gives its power series, then that of z / y,
// whose terms are integrated against the normal density.
template <std::size_t kTerms>
Real beta_expansion(Real a, Real b, Real z) {
  const Real c2 = -1 / (a + b);
  const Real scale = sqrt(1 / a + 1 / b);
  const Real c1 = (b - a) * c2 * scale;  // mirrored, so that the tail is an upper one
  std::array<Real, kTerms + 1> y{};
  std::array<Real, kTerms + 2> y_squared{};
  std::array<Real, kTerms> g{};
  y[1] = y_squared[2] = g[0] = 1;
  Real earlier_moment = mills_ratio(z);
  Real moment = 1;
  Real power = 1;
  Real sum = earlier_moment;
#pragma GCC unroll 16
  for (std::size_t n = 1; n < kTerms; ++n) {
    y_squared[n + 2] = (c1 * y[n] + c2 * y_squared[n]) * (2.0 / static_cast<double>(n + 2));
    Real twice = y_squared[n + 2];
    for (std::size_t i = 2; i <= n; ++i) twice -= y[i] * y[n + 2 - i];
    y[n + 1] = 0.5 * twice;
    for (std::size_t i = n; i >= 1; --i) g[n] -= y[i + 1] * g[n - i];
    sum += g[n] * moment;
    power *= z;
    const Real next_moment = power + static_cast<double>(n) * earlier_moment;
    earlier_moment = moment;
    moment = next_moment;
  }
  return sum * scale;
}

// Beta(a, b) as a law of the offset y = logit(x) - log(a / b) from its mode on the logit scale. Shapes >= 1e-100.
struct BetaTails {
  Real a;
  Real b;
  Real log_z;

  HWY_INLINE BetaTails(Real first, Real second)
      : a(first),
        b(second),
        log_z(scaled_log_gamma(a).value + scaled_log_gamma(b).value - scaled_log_gamma(a + b).value) {}

  // A `rough` tail is within 1e-5 of itself.
  TailValues operator()(Real y, bool rough = false) const {
    // Mirror the law so that the point is below the mode. Beyond 600 the log density is linear.
    const Mask below = y <= 0;
    const Real near = select(below, a, b);
    const Real far = select(below, b, a);
    const Real distance = min(abs(y), 600);
    const Real odds = exp(-distance);
    const Real odds_drop = expm1(-distance);
    const Real inverse = 1 / (far + near * odds);
    const Real x = near * odds * inverse;
    const Real rest = far * inverse;
    const Real lead = -near * rest * odds_drop;
    const Real rest_ratio = (a + b) * inverse;
    const Real deviance = near * (log_with_gap(rest * odds_drop, odds * rest_ratio).gap + (abs(y) - distance)) +
                          far * log_with_gap(-near * inverse * odds_drop, rest_ratio).gap;
    const Real density = exp(-deviance - log_z);

    // Where x is near 1 the fraction for the other tail is the one that converges quickly.
    const Mask large = (min(a, b) >= (rough ? 10 : 300)) & (deviance < 8);
    const Mask other = (lead + 2 * (rest - x) < 0) & !large;
    Real ratio = beta_fraction(select(other, far, near), select(other, near, far), select(other, rest, x),
                               select(other, x, rest), select(other, -lead, lead), large, rough ? 1e-6 : 2e-15);
    if (any(large))
      ratio = select(large, (rough ? beta_expansion<8> : beta_expansion<14>)(near, far, sqrt(2 * deviance)), ratio);
    return from_tail((below & !other) | (other & !below), density * ratio, density, select(below, lead, -lead));
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
