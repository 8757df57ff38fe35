// x ~ Normal(mu, 1 / precision), and mu ~ Normal(centre, 1 / strength). The state is (size, mean).
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/normal.cc"
#include <hwy/foreach_target.h>

#include "families/scalar-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct Normal {
  static constexpr std::size_t kWidth = 2;

  static FamilyInfo info() {
    return {.name = "normal",
            .data = "measurements, or estimates with standard errors",
            .prior = "normal",
            .bases = {{"mean"}, {"canonical"}, {"mu"}},
            .usual_prior = {{"mean", "sd"},
                            [](double mean, double sd) { return std::pair(mean, 1 / (sd * std::abs(sd))); }},
            .precision_flags = {"se", "variance"},
            .posterior_law = normal_law,
            .predictive = {"Normal",
                           [](double centre, double strength, double precision) {
                             return Point{centre, std::sqrt(1 / strength + 1 / precision)};
                           }},
            .link = Link::kGaussian,
            .precision_has_units = true,
            .scatter = Scatter::kDeviance};
  }

  static Maps maps() {
    return natural_maps(
        {}, [](double /*m*/) { return 1.0; }, [](double m) { return m; }, [](double m) { return m * m / 2; });
  }

  static State<Normal> lift(Real value, Real precision, Real weight) { return {weight * precision, value}; }
  static OneState<Normal> add(const OneState<Normal>& a, const OneState<Normal>& b) { return add_means(a, b); }

  // With each mean in two parts, so that values near 1e9 keep the digits of their spread. Gives the residual.
  static double add_closely(double* state, double& remainder, const OneState<Normal>& other, double other_remainder) {
    const double size = state[0] + other[0];
    const bool is_heavier = state[0] >= other[0];
    const double gap = (other[1] - state[1]) + (other_remainder - remainder);
    const double move = gap * (std::min(state[0], other[0]) / std::max(size, kTiny));
    const double from = is_heavier ? state[1] : other[1];
    const double step = is_heavier ? remainder + move : other_remainder - move;
    const double residual = 0.5 * std::max(state[0], other[0]) * move * gap;
    state[0] = size;
    state[1] = from + step;
    remainder = step - (state[1] - from);
    return residual;
  }

  static Real residual(const State<Normal>& a, const State<Normal>& b) {
    return 0.5 * a[0] * (b[0] / max(a[0] + b[0], kTiny)) * square(a[1] - b[1]);
  }
  static Real raw(const State<Normal>& state) { return state[1]; }
  static HWY_INLINE Smooth log_normaliser(Real precision) { return gaussian_log_normaliser(precision); }

  static Pooled pooled(const OneState<Normal>& total) { return {.centre = {total[1]}, .natural_strength = 0}; }
  static double link(double centre) { return centre; }
  static double unlink(double centre) { return centre; }
  static Hyperparameters prepare(Hyperparameters prior) { return prior; }

  static HWY_INLINE Terms log_marginal(const Hyperparameters& prior, const State<Normal>& state) {
    auto [terms, shrinkage] = log_marginal_but_for_log(prior, state);
    terms.value += 0.5 * log(shrinkage);
    return terms;
  }

  static HWY_INLINE TermsButForLog log_marginal_but_for_log(const Hyperparameters& prior, const State<Normal>& state) {
    const Real size = prior.precision * state[0];
    const Real inverse = 1 / (prior.strength + size);
    const Real shrinkage = prior.strength * inverse;
    const Real kept = size * inverse;
    const Real information = shrinkage * size;
    const Real gap = state[1] - prior.centre;
    Terms terms{};
    terms.u = information * gap;
    const Real residual = 0.5 * terms.u * gap;
    const Real bend = 0.5 * shrinkage * kept;
    terms.value = -residual;
    terms.s = kept * (0.5 - residual);
    terms.t = -0.5 * kept - residual * shrinkage;
    terms.ss = -bend - residual * kept * (kept - shrinkage);
    terms.st = bend * (1 - 4 * residual);
    terms.tt = -bend - residual * shrinkage * (shrinkage - kept);
    terms.su = terms.u * kept;
    terms.tu = terms.u * shrinkage;
    terms.uu = -information;
    return {terms, shrinkage};
  }

  static HWY_INLINE Member posterior(const Hyperparameters& prior, const State<Normal>& state) {
    const Real size = prior.precision * state[0];
    const Real variance = 1 / (prior.strength + size);
    const Real step = variance * (state[1] - prior.centre);
    return {select(size > prior.strength, state[1] - prior.strength * step, prior.centre + size * step), variance};
  }
};

std::unique_ptr<Family> normal_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Normal>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, normal_family, FamilySpec)
