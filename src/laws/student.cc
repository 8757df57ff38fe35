// Student's law, by its degrees of freedom. Its square over them has the odds of Beta(1/2, degrees / 2).
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laws/student.cc"
#include <hwy/foreach_target.h>

#include "laws/beta-inl.h"
#include "laws/mixture-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

// The link is asinh.
struct StudentLaw {
  static HWY_INLINE Real size_of(Real x) { return clamp(abs(x), 1e-100, 1e150); }

  struct Tails {
    BetaTails square;

    TailValues operator()(Real offset) const {
      const Real size = size_of(sinh(offset));
      const Real stretch = sqrt(1 + size * size);
      const TailValues both = square(2 * log(size));
      const Real slope = size / stretch - (2 * square.b + 1) * size * stretch / (2 * square.b + size * size);
      return from_tail(offset < 0, 0.5 * both.upper, both.density * stretch / size, select(offset < 0, -slope, slope));
    }
  };

  static HWY_INLINE Moments moments(Member law) {
    return {0, select(law.first > 2, law.first / (law.first - 2), kInfinity)};
  }
  // The law with the heaviest tails stands for a mixture.
  static Member collapse(const Members& members) {
    Member heaviest = members[0];
    for (std::size_t j = 1; j < members.size(); ++j) heaviest.first = min(heaviest.first, members[j].first);
    return heaviest;
  }
  static Real estimate(Member /*law*/) { return 0; }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }
  static Real distance(Member /*from*/, Member /*to*/) { return 0; }
  static Real shape(Member law) { return law.first; }
  static Member with_shape(Real shape) { return {shape, 0}; }
  static Real at(Member /*law*/, Real offset) { return sinh(offset); }
  static Real offset(Member /*law*/, Real x) { return asinh(clamp(x, -1e150, 1e150)); }
  static Real log_density(Member law, Real x) {
    const Real half = 0.5 * law.first;
    const Real size = size_of(x);
    return half * log1p(1 / law.first) + 0.5 * log((half + 0.5) / (kTurn * half)) - 0.5 +
           scaled_log_gamma(half + 0.5).value - scaled_log_gamma(half).value -
           (half + 0.5) * log1p(size * size / law.first);
  }
  static Tails tails(Member law) { return {{0.5, 0.5 * law.first}}; }
  // Wallace's normal approximation, inverted.
  static Guess guess(Member law, Target target) {
    const Real exponent = min(square(target.z * (1 + 2 / (8 * law.first + 1))) / law.first, 600);
    const Real offset = asinh(sqrt(law.first * expm1(exponent)));
    return {select(target.upper, offset, -offset), 1};
  }
};

std::unique_ptr<Law> student_law_on_target(const IntervalOptions& options) { return make_law<StudentLaw>(options); }

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Law>, student_law, IntervalOptions)
