// x ~ Gamma with mean mu and shape `precision`, and 1 / mu ~ Gamma(strength, strength centre). The link is the log,
// and the state is (size, mean).
#if defined(CONJUGO_FAMILIES_GAMMA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_GAMMA_INL_H_
#undef CONJUGO_FAMILIES_GAMMA_INL_H_
#else
#define CONJUGO_FAMILIES_GAMMA_INL_H_
#endif

#include "families/scalar-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct Gamma {
  static constexpr std::size_t kWidth = 2;

  static FamilyInfo info() {
    return {
        .name = "gamma",
        .data = "durations, costs and other positive amounts",
        .prior = "inverse gamma",
        .bases = {{"canonical"}, {"mean", 0, 1}, {"mu", 0, -1}, {"log-mu"}, {"psi"}, {"phi"}, {"log-eta"}},
        .usual_prior = {{"shape", "rate"}, [](double shape, double rate) { return std::pair(rate / shape, shape); }},
        .posterior_law = inverse_gamma_law,
        .predictive = {"BetaPrime",
                       [](double centre, double strength, double precision) {
                         return Point{precision, strength, strength * centre / precision};
                       }},
        .scatter = Scatter::kPearson,
        .variance_bend = 1};
  }

  static Maps maps() {
    return natural_maps(
        {0}, [](double m) { return m * m; }, [](double m) { return -1 / m; }, [](double m) { return std::log(m); });
  }

  static HWY_INLINE std::array<Requirement, 1> requirements(Real value, Real /*shape*/) {
    return {positive_value(value)};
  }
  static State<Gamma> lift(Real value, Real shape, Real weight) { return {weight * shape, value}; }
  static OneState<Gamma> add(const OneState<Gamma>& a, const OneState<Gamma>& b) { return add_means(a, b); }
  static Real raw(const State<Gamma>& state) { return state[1]; }
  static Real log_carrier(Real value, Real /*shape*/) { return -log(value); }
  static HWY_INLINE Smooth log_normaliser(Real shape) { return scaled_log_gamma(shape); }

  // How two states stand to their weighted mean.
  struct Meeting {
    Real excess;  // of the first one's mean over the weighted mean, as a fraction of it
    Real first;   // each state's size times its deviance from the weighted mean
    Real second;
  };
  static HWY_INLINE Meeting meet(const State<Gamma>& a, const State<Gamma>& b) {
    const Real inverse_sum = 1 / max(a[0] * a[1] + b[0] * b[1], kTiny);
    const Real inverse_mean = (a[0] + b[0]) * inverse_sum;
    const Real gap = (a[1] - b[1]) * inverse_sum;
    return {b[0] * gap, select(a[0] > 0, a[0] * log_with_gap(b[0] * gap, a[1] * inverse_mean).gap, 0),
            select(b[0] > 0, b[0] * log_with_gap(-a[0] * gap, b[1] * inverse_mean).gap, 0)};
  }
  static Real residual(const State<Gamma>& a, const State<Gamma>& b) {
    const Meeting meeting = meet(a, b);
    return meeting.first + meeting.second;
  }

  static Pooled pooled(const OneState<Gamma>& total) { return {{std::log(total[1])}}; }
  static double link(double centre) { return std::log(centre); }
  static double unlink(double centre) { return std::exp(centre); }

  struct Prepared {
    Real mean;
    Real strength;
    Real shape;
    Smooth log_z;
  };
  static HWY_INLINE Prepared prepare(Hyperparameters prior) {
    return {exp(prior.centre), prior.strength, prior.precision, scaled_log_gamma(max(prior.strength, kTiny))};
  }

  static HWY_INLINE Terms log_marginal(const Prepared& prior, const State<Gamma>& state) {
    const Real size = prior.shape * state[0];
    const Real total = prior.strength + size;
    const Real shrinkage = prior.strength / total;
    const Real kept = size / total;
    const auto [excess, prior_part, data_part] = meet({prior.strength, prior.mean}, {size, state[1]});
    const Real inverse_sum = 1 / (prior.strength * prior.mean + size * state[1]);
    const Real prior_share = prior.strength * prior.mean * inverse_sum;
    const Real bend = prior.strength * excess * shrinkage * excess;
    const Smooth z = scaled_log_gamma(total);
    Terms terms{};
    terms.value = z.value - prior.log_z.value - prior_part - data_part;
    terms.s = shrinkage * z.first - prior.log_z.first - prior_part;
    terms.t = kept * z.first - data_part;
    terms.u = -prior.strength * excess;
    terms.ss = terms.s + shrinkage * shrinkage * z.second - prior.log_z.second + bend;
    terms.st = shrinkage * kept * z.second - bend;
    terms.tt = terms.t + kept * kept * z.second + bend;
    terms.tu = terms.u * prior_share;
    terms.su = terms.u - terms.tu;
    terms.uu = -total * prior_share * size * state[1] * inverse_sum;
    return terms;
  }

  static HWY_INLINE Member posterior(const Prepared& prior, const State<Gamma>& state) {
    const Real size = prior.shape * state[0];
    return {prior.strength + size, prior.strength * prior.mean + size * state[1]};
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
