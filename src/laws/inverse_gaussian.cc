// The inverse Gaussian law, by its mean and its shape: the variance is mean^3 / shape.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laws/inverse_gaussian.cc"
#include <hwy/foreach_target.h>

#include "laws/marching-inl.h"
#include "laws/mixture-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

// The offset is log(x / mean). With c = 2 sqrt(shape / mean), z = c sinh(offset / 2) and w = c cosh(offset / 2), the
// lower tail is Phi(z) + phi(z) M(w), where M is Mills's ratio.
struct InverseGaussianLaw {
  struct Tails {
    Real c;

    HWY_INLINE Real log_density(Real offset) const {
      return log(0.5 * c) - 0.5 * (offset + square(c * sinh(0.5 * offset)) + kLogTurn);
    }
    HWY_INLINE Bend bend(Real offset) const {
      const Real pull = 0.25 * c * c * sinh(offset);
      return {-0.5 - pull, 0.25 * c * c + abs(pull)};
    }
    TailValues operator()(Real offset) const {
      const Real z = c * sinh(0.5 * offset);
      const Real normal = exp(-0.5 * (z * z + kLogTurn));
      const Real near = mills_ratio(min(abs(z), 40));
      const Real far = mills_ratio(min(sqrt(z * z + c * c), 1e100));
      TailValues values = from_tail(z < 0, normal * select(z < 0, near + far, near - far),
                                    0.5 * c * normal * exp(-0.5 * offset), bend(offset).slope);
      // The upper tail is a difference, which cancels where c is small beside z and beside 1.
      const Mask cancels = select(z < 0, values.upper, 1 - far / near) < 1e-3;
      if (any(cancels)) values.upper = select(cancels, marched_tails(*this, offset).upper, values.upper);
      return values;
    }
  };

  static HWY_INLINE Moments moments(Member law) { return {law.first, square(law.first) / shape(law)}; }
  static Member collapse(const Members& members) {
    const auto [mean, variance] = mix_moments<moments>(members);
    return {mean, mean * mean / variance * mean};
  }
  static Real estimate(Member law) { return law.first; }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }
  static Real distance(Member from, Member to) { return log(to.first / from.first); }
  static Real shape(Member law) { return law.second / law.first; }
  static Member with_shape(Real shape) { return {1, shape}; }
  static Real at(Member law, Real offset) { return law.first * exp(offset); }
  static Real offset(Member law, Real x) { return log_with_gap((x - law.first) / law.first, x / law.first).log; }
  static Real log_density(Member law, Real x) {
    const Real inside =
        0.5 * (log(law.second) - 3 * log(x) - kLogTurn - law.second * square((x - law.first) / law.first) / x);
    return select(x > 0, inside, -kInfinity);
  }
  static Tails tails(Member law) { return {2 * sqrt(shape(law))}; }
  // The law of z is normal, shifted by about -1 / c.
  static Guess guess(Member law, Target target) {
    const Real c = tails(law).c;
    return {2 * asinh((target.z - 1 / (c + 0.5 + 0.5 * abs(target.z))) / c), min(2 / c, 2)};
  }
};

std::unique_ptr<Law> inverse_gaussian_law_on_target(const IntervalOptions& options) {
  return make_law<InverseGaussianLaw>(options);
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Law>, inverse_gaussian_law, IntervalOptions)
