// The von Mises law and the hyperbola law, by their centre and concentration.
#include "numerics/quadrature.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laws/curved.cc"
#include <hwy/foreach_target.h>

#include "laws/geometry-inl.h"
#include "laws/mixture-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

template <class G>
struct CurvedLaw {
  static constexpr bool kPeriodic = G::kSign > 0;

  // The integral of t^kPower exp(-concentration deviance(t)) from `start` >= 0 until the integrand has fallen by
  // e^-36. A diffuse law on the hyperbola is flat and then drops off a cliff, so it takes several panels. A
  // `rough` integral has half the nodes and ends at e^-14, and is within about 1e-5 of itself.
  template <int kPower>
  static Real integral_beyond(Real start, Real concentration, bool rough = false) {
    static const std::array kRules{gauss_legendre(24), gauss_legendre(12)};
    const Rule& rule = kRules[rough ? 1 : 0];
    const Real end = G::gap_at(G::deviance(start) + (rough ? 14 : 36) / concentration);
    const Mask diffuse = concentration < (kPeriodic ? 0 : 0.5);
    Real sum = 0;
    Real from = start;
    for (const double level : {1e-14, 1e-7, 1e-2, 1.0, kInfinity}) {
      if (level < kInfinity && !any(diffuse)) continue;
      const Real to = level < kInfinity ? select(diffuse, max(G::gap_at(level / concentration), from), from) : end;
      if (!any(to > from)) continue;
      Real panel = 0;
      for (std::size_t i = 0; i < rule.nodes.size(); ++i) {
        const Real t = from + (to - from) * rule.nodes[i];
        panel += (kPower == 0 ? rule.weights[i] : rule.weights[i] * t * t) * exp(-concentration * G::deviance(t));
      }
      sum += panel * max(to - from, 0);
      from = to;
    }
    return sum;
  }

  struct Tails {
    Real concentration;
    Real inverse_z;

    TailValues operator()(Real offset, bool rough = false) const {
      const Real t = kPeriodic ? wrap(offset) : clamp(offset, -700, 700);
      TailValues values = from_tail(t < 0, integral_beyond<0>(abs(t), concentration, rough) * inverse_z,
                                    exp(-concentration * G::deviance(t)) * inverse_z, -concentration * G::sine(t));
      if constexpr (kPeriodic) {
        const Mask before = offset < t - kPi;
        const Mask after = offset > t + kPi;
        const Real lower = select(before, -values.upper, select(after, 1 + values.lower, values.lower));
        values.upper = select(after, -values.lower, select(before, 1 + values.upper, values.upper));
        values.lower = lower;
      }
      return values;
    }
  };

  // Solves A(concentration) = length, where gap = |length - 1|, by Newton's method on the log of gap / length for
  // the circle and of gap for the hyperbola. Each is nearly linear in the log of the concentration.
  static Real concentration_for(Real length, Real gap) {
    Real x = kPeriodic ? length * (2 - length * length) / (gap * (1 + length)) : 0.5 / gap;
    for (int step = 0; step < (kPeriodic ? 3 : 4); ++step) {
      const auto [log_z, ratio] = G::bessel(x);
      const Real miss = -log_z.first / (x * gap) * (kPeriodic ? length / ratio : 1);
      const Real slope = log_z.second / log_z.first - (kPeriodic ? log_z.second / (x * ratio) : 0);
      x *= exp(-log(miss) / slope);
    }
    return x;
  }

  // Matches E h = A(concentration) h(centre). Its length is taken about the new centre, where nothing cancels.
  static Member collapse(const Members& members) {
    const Real origin = members[0].first;
    Buffer<Real> lengths(members.size());
    Real gap = 0;
    Real first = 0;
    Real second = 0;
    for (std::size_t j = 0; j < members.size(); ++j) {
      const Real concentration = floored(members[j].second);
      const auto [log_z, ratio] = G::bessel(concentration);
      const Real offset = members[j].first - origin;
      lengths[j] = members.weight(j) * ratio;
      gap -= members.weight(j) * log_z.first / concentration;
      first += lengths[j] * (kPeriodic ? sin(offset) : exp(offset));
      second += lengths[j] * (kPeriodic ? cos(offset) : exp(-offset));
    }
    const Real centre = origin + (kPeriodic ? atan2(first, second) : 0.5 * log(first / second));
    for (std::size_t j = 0; j < members.size(); ++j) gap += lengths[j] * G::deviance(members[j].first - centre);
    return {centre, concentration_for(floored(sqrt(first * first + second * second)), gap)};
  }

  static Real shape(Member law) { return law.second; }
  static Member with_shape(Real shape) { return {0, shape}; }
  static Real distance(Member from, Member to) {
    return kPeriodic ? wrap(to.first - from.first) : to.first - from.first;
  }
  static Real at(Member law, Real offset) { return law.first + offset; }
  static Real offset(Member law, Real x) { return x - law.first; }
  static Real log_density(Member law, Real x) {
    const Real gap = kPeriodic ? wrap(x - law.first) : x - law.first;
    return select(abs(gap) < 1400, -law.second * G::deviance(gap), -kInfinity) -
           G::bessel(floored(law.second)).log_z.value;
  }
  static Tails tails(Member law) { return {floored(law.second), exp(-G::bessel(floored(law.second)).log_z.value)}; }

  // The point whose deviance is that of the normal quantile, pulled in towards that of a flat law where it is diffuse.
  static Guess guess(Member law, Target target) {
    const Real level = 1 - 2 * target.tail;
    const Real concentration = floored(law.second);
    const Real normal = G::gap_at(target.z * target.z / 2 / concentration);
    const Real width =
        kPeriodic ? min(normal * (1 + 0.125 / (1 + concentration)), kPi * level)
                  : normal * (1 - (1 - level + 0.125 * concentration / (1 + concentration)) / (1 + concentration));
    return {select(target.upper, width, -width), min(1 / sqrt(concentration), 1)};
  }
};

struct VonMisesLaw : CurvedLaw<Circle> {
  // Below this concentration the mean direction is rounding error.
  static HWY_INLINE Mask uniform(Member law) { return law.second < 1e-9; }

  static Real estimate(Member law) { return select(uniform(law), kUndefined, law.first); }

  // The circular standard deviation, sqrt(-2 log A).
  static Real sd(const Members& members) {
    const Member law = members.size() == 1 ? members[0] : collapse(members);
    const auto [log_z, ratio] = bessel_i(floored(law.second));
    return select(uniform(law), kInfinity, sqrt(-2 * log_with_gap(log_z.first / law.second, ratio).log));
  }

  static Interval adjust(Member law, Interval ends, const IntervalOptions& /*options*/) {
    return {select(uniform(law), -kInfinity, ends.lower), select(uniform(law), kInfinity, ends.upper)};
  }
};

struct HyperbolaLaw : CurvedLaw<Hyperbola> {
  static Moments moments(Member law) {
    const Tails normalised = tails(law);
    return {law.first, 2 * integral_beyond<2>(0, normalised.concentration) * normalised.inverse_z};
  }
  static Real estimate(Member law) { return law.first; }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }
};

// The law of e^mu. The exponential of the offset has mean A, and mean square 1 + 2 A / concentration.
struct HarmonicLaw : CurvedLaw<Hyperbola> {
  static Moments moments(Member law) {
    const Real x = floored(law.second);
    const auto [log_z, ratio] = bessel_k(x);
    return {estimate(law) * ratio, square(estimate(law) / x) * (log_z.second + x * ratio)};
  }
  static Real estimate(Member law) { return exp(law.first); }
  static Real sd(const Members& members) { return sqrt(mix_moments<moments>(members).variance); }
  static Real at(Member law, Real offset) { return exp(law.first + offset); }
  static Real offset(Member law, Real x) { return log(x) - law.first; }
  static Real log_density(Member law, Real x) {
    return select(x > 0, CurvedLaw::log_density(law, log(x)) - log(x), -kInfinity);
  }
};

std::unique_ptr<Law> harmonic_law_on_target(const IntervalOptions& options) { return make_law<HarmonicLaw>(options); }
std::unique_ptr<Law> von_mises_law_on_target(const IntervalOptions& options) { return make_law<VonMisesLaw>(options); }
std::unique_ptr<Law> hyperbola_law_on_target(const IntervalOptions& options) { return make_law<HyperbolaLaw>(options); }

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Law>, von_mises_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, hyperbola_law, IntervalOptions)
CONJUGO_DISPATCH(std::unique_ptr<Law>, harmonic_law, IntervalOptions)
