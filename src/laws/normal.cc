// The normal law, by its mean and variance.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laws/normal.cc"
#include <hwy/foreach_target.h>

#include "laws/mixture-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct NormalLaw {
  static constexpr bool kGuessIsExact = true;

  struct Tails {
    Real inverse_sd;

    TailValues operator()(Real offset) const {
      const TailValues standard = normal_tails(clamp(offset * inverse_sd, -40, 40));
      return {standard.lower, standard.upper, standard.density * inverse_sd, standard.slope * inverse_sd};
    }
  };

  static HWY_INLINE Moments moments(Member law) { return {law.first, law.second}; }
  static Member collapse(const Members& members) {
    const auto [mean, variance] = mix_moments<moments>(members);
    return {mean, variance};
  }
  static Real estimate(Member law) { return law.first; }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }

  static Real distance(Member from, Member to) { return to.first - from.first; }
  static Real at(Member law, Real offset) { return law.first + offset; }
  static Real offset(Member law, Real x) { return x - law.first; }
  static Real log_density(Member law, Real x) {
    return -0.5 * (square(x - law.first) / law.second + log(law.second) + kLogTurn);
  }
  static Tails tails(Member law) { return {1 / sqrt(law.second)}; }
  static Guess guess(Member law, Target target) { return {target.z * sqrt(law.second), sqrt(law.second)}; }
};

std::unique_ptr<Law> normal_law_on_target(const IntervalOptions& options) { return make_law<NormalLaw>(options); }

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Law>, normal_law, IntervalOptions)
