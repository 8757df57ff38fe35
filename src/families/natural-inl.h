// A natural exponential family under the mean base, from what laws/deviances-inl.h has of it. The state is (size,
// mean).
#if defined(CONJUGO_FAMILIES_NATURAL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_NATURAL_INL_H_
#undef CONJUGO_FAMILIES_NATURAL_INL_H_
#else
#define CONJUGO_FAMILIES_NATURAL_INL_H_
#endif

#include "families/scalar-inl.h"
#include "laws/deviances-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// On both links the centre is its own second derivative.
struct LogLink {
  static double link(double centre) { return std::log(centre); }
  static double unlink(double centre) { return std::exp(centre); }
  static HWY_INLINE Real centre(Real link) { return exp(link); }
  static HWY_INLINE Real slope(Real centre) { return centre; }
};

template <class D, class L = LogLink>
struct Natural : L {
  static constexpr std::size_t kWidth = 2;
  using Lanes = std::array<Real, kWidth>;
  using One = std::array<double, kWidth>;

  static Lanes lift(Real value, Real precision, Real weight) { return {weight * precision, value}; }
  static One add(const One& a, const One& b) { return add_means(a, b); }
  static Real raw(const Lanes& state) { return state[1]; }

  // Two states added. Their gaps to the mean are products, which keep their digits when one size dwarfs the other.
  struct Meeting {
    Real size;
    Real mean;
    Real share_a;
    Real share_b;
    Real gap;  // between their own means
    Real deviance_a;
    Real deviance_b;
  };
  static HWY_INLINE Meeting meet(const Lanes& a, const Lanes& b) {
    const Real size = a[0] + b[0];
    const Real share_a = a[0] / size;
    const Real share_b = b[0] / size;
    const Real mean = share_a * a[1] + share_b * b[1];
    const Real gap = a[1] - b[1];
    return {size,
            mean,
            share_a,
            share_b,
            gap,
            a[0] * D::deviance(a[1], mean, share_b * gap),
            b[0] * D::deviance(b[1], mean, -(share_a * gap))};
  }

  static Real residual(const Lanes& a, const Lanes& b) {
    const Meeting both = meet(a, b);
    return select((min(a[0], b[0]) > 0) & !(a[1] == b[1]), both.deviance_a + both.deviance_b, 0);
  }

  // Its x is the mean over the link's slope there, and its y is the log size.
  [[gnu::pure]] static HWY_NOINLINE Jet log_z(Real mean, Real size) {
    return D::log_z(Jet{mean, L::slope(mean), 0, 0, 0, 0}, Jet{size, 0, size, 0, 0, size});
  }

  struct Prepared {
    Real centre;
    Real strength;
    Real precision;
    Jet log_z;
  };
  static HWY_INLINE Prepared prepare(Hyperparameters prior) {
    const Real centre = L::centre(prior.centre);
    return {centre, prior.strength, prior.precision, log_z(centre, prior.strength)};
  }

  // The posterior's mean minimises the residual, so its moves add nothing to the residual's slopes.
  static HWY_NOINLINE Terms log_marginal(const Prepared& prior, const Lanes& state) {
    const Real centre = prior.centre;
    const auto [size, mean, a, b, gap, deviance_a, deviance_b] =
        meet({prior.strength, centre}, {state[0] * prior.precision, select(state[0] > 0, state[1], centre)});
    const Jet z = log_z(mean, size);
    const Jet& z0 = prior.log_z;
    const Real slope = L::slope(centre);
    const Real unit = L::slope(mean);

    // The derivatives of z's x. Those in t are minus those in s, and its y has the slopes a and b.
    const Real x_s = a * b * gap / unit;
    const Real x_u = a * slope / unit;
    const Real x_uu = a * centre / unit;
    const Real information = size * D::information(mean);
    const Real xx = z.xx + information;
    const Real shared = xx * x_s * x_s + z.x * (b - a) * x_s + z.y * a * b;
    const Real across = (xx * x_s + z.x * b) * x_u;
    const Rises rises = D::rises(centre, mean, b * gap);
    const Real pull = prior.strength * rises.canonical;
    const Real own_information = prior.strength * D::information(centre);
    return {.value = z.value - z0.value - (deviance_a + deviance_b),
            .s = z.x * x_s + z.y * a - z0.y - deviance_a,
            .t = -z.x * x_s + z.y * b - deviance_b,
            .u = z.x * x_u - z0.x - pull * slope,
            .ss = shared + a * (2 * z.xy * x_s + z.yy * a) - z0.yy - deviance_a,
            .st = -shared + z.xy * x_s * (b - a) + z.yy * a * b,
            .su = across + z.xy * a * x_u - z0.xy - pull * slope,
            .tt = shared + b * (z.yy * b - 2 * z.xy * x_s) - deviance_b,
            .tu = -across + z.xy * b * x_u,
            .uu = z.xx * x_u * x_u + z.x * x_uu - z0.xx - z0.x * (centre / slope) - pull * centre -
                  own_information * (b - a * rises.variance)};
  }

  static HWY_INLINE Member posterior(const Prepared& prior, const Lanes& state) {
    const Real size = prior.precision * state[0];
    const Real total = prior.strength + size;
    return {(prior.strength * prior.centre + size * state[1]) / total, total};
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
