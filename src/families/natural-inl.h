// A natural exponential family under the mean base, from its deviance and its conjugate normaliser alone. The state is
// (size, mean), and the derivatives come from jets.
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

struct LogLink {
  static double link(double centre) { return std::log(centre); }
  static double unlink(double centre) { return std::exp(centre); }
  static HWY_INLINE Jet centre(Real link) { return Jet::of(Sums::kCentre, exp(link), exp(link), exp(link)); }
};

template <class D, class L = LogLink>
struct Natural : L {
  static constexpr std::size_t kWidth = 2;
  using Lanes = std::array<Real, kWidth>;
  using One = std::array<double, kWidth>;

  static Lanes lift(Real value, Real precision, Real weight) { return {weight * precision, value}; }
  static One add(const One& a, const One& b) { return add_means(a, b); }
  static Real raw(const Lanes& state) { return state[1]; }

  template <class T>
  struct Meeting {
    T size;
    T mean;
    T residual;
  };

  // The gaps to the weighted mean are formed as products, so that they keep their digits when one size dwarfs the
  // other.
  template <class T>
  static Meeting<T> meet(const T& size_a, const T& mean_a, const T& size_b, const T& mean_b) {
    const T size = size_a + size_b;
    const T share_a = size_a / size;
    const T share_b = size_b / size;
    const T mean = share_a * mean_a + share_b * mean_b;
    const T gap = mean_a - mean_b;
    return {size, mean,
            size_a * D::template deviance<T>(mean_a, mean, share_b * gap) +
                size_b * D::template deviance<T>(mean_b, mean, -(share_a * gap))};
  }

  static Real residual(const Lanes& a, const Lanes& b) {
    return select((min(a[0], b[0]) > 0) & !(a[1] == b[1]), meet<Real>(a[0], a[1], b[0], b[1]).residual, 0);
  }

  struct Prepared {
    Jet strength;
    Jet precision;
    Jet centre;
  };
  static HWY_INLINE Prepared prepare(Hyperparameters prior) {
    return {Jet::of(Sums::kStrength, prior.strength, prior.strength, prior.strength),
            Jet::of(Sums::kPrecision, prior.precision, prior.precision, prior.precision), L::centre(prior.centre)};
  }

  static HWY_NOINLINE Terms log_marginal(const Prepared& prior, const Lanes& state) {
    const Jet mean(select(state[0] > 0, state[1], prior.centre.value));
    const Meeting<Jet> both = meet(prior.strength, prior.centre, state[0] * prior.precision, mean);
    const auto [value, first, second] =
        D::log_z(both.mean, both.size) - D::log_z(prior.centre, prior.strength) - both.residual;
    return {value, first[0], first[1], first[2], second[0], second[1], second[2], second[3], second[4], second[5]};
  }

  static HWY_INLINE Member posterior(const Prepared& prior, const Lanes& state) {
    const Real size = prior.precision.value * state[0];
    const Real total = prior.strength.value + size;
    return {(prior.strength.value * prior.centre.value + size * state[1]) / total, total};
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
