// successes ~ Binomial(trials, mu), and mu ~ Beta(strength centre, strength (1 - centre)). The link is the logit.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/binomial.cc"
#include <hwy/foreach_target.h>

#include "families/counts-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct Binomial : Counts {
  static FamilyInfo info() {
    return {.name = "binomial",
            .data = "successes out of trials, or 0/1 outcomes",
            .prior = "beta",
            .bases = {{"mean"}, {"mu", 1, 2}, {"log-mu", 0, 1}, {"psi", 1, 1}},
            .usual_prior = {{"a", "b"}, [](double a, double b) { return std::pair(a / (a + b), a + b); }},
            .precision_flags = {"trials"},
            .posterior_law = beta_law,
            .predictive = {"BetaBinomial",
                           [](double centre, double strength, double precision) {
                             return Point{precision, strength * centre, strength * (1 - centre)};
                           }},
            .counts = true,
            .uninformative_size = 1,
            .scatter = Scatter::kPearson,
            .variance_bend = -1};
  }

  static Maps maps() {
    return natural_maps(
        {0, 1}, [](double m) { return m * (1 - m); }, [](double m) { return std::log(m / (1 - m)); },
        [](double m) { return -std::log1p(-m); });
  }

  static HWY_INLINE std::array<Requirement, 3> requirements(Real successes, Real trials) {
    return {{{is_count(successes), kValueColumn, "successes must be a whole number from 0 to 2^53"},
             {is_count(trials), kPrecisionColumn, "trials must be a whole number from 0 to 2^53"},
             {successes <= trials, kValueColumn, "successes cannot exceed trials (1 unless --trials gives them)"}}};
  }
  static HWY_INLINE Real log_carrier(Real successes, Real trials) {
    return log_poisson_peak(successes) + log_poisson_peak(trials - successes) - log_poisson_peak(trials);
  }
  static Real residual(const State<Counts>& a, const State<Counts>& b) {
    return pooling_deviance(a[0], a[1], b[0], b[1]) + pooling_deviance(a[0], a[0] - a[1], b[0], b[0] - b[1]);
  }

  static Pooled pooled(const OneState<Counts>& total) {
    const auto [size, successes] = total;
    const double odds = (successes + 0.5) / (size - successes + 0.5);
    const bool at_an_end = successes == 0 || successes == size;
    return {{std::log(odds)},
            odds + 2 + 1 / odds,
            odds + 2 + 1 / odds,
            at_an_end ? std::optional(successes / size) : std::nullopt};
  }
  static double link(double centre) { return std::log(centre / (1 - centre)); }
  static double unlink(double centre) { return 1 / (1 + std::exp(-centre)); }
  static LogDensity centre_prior(double centre) {  // Beta(1/2, 1/2)
    const double product = unlink(centre) * unlink(-centre);
    return {std::log(product) / 2, 0.5 - unlink(centre), -product};
  }

  struct Prepared {
    Real p;
    Real q;
    Real strength;
    Cell successes;
    Cell failures;
    Smooth log_z;
  };
  static HWY_INLINE Prepared prepare(Hyperparameters prior) {
    const Real odds = exp(prior.centre);
    const Real q = 1 / (1 + odds);
    const Real p = odds * q;
    return {
        p, q, prior.strength, {p, prior.strength}, {q, prior.strength}, scaled_log_gamma(max(prior.strength, kTiny))};
  }

  // The two cells, less the normaliser of their total. log p and log q move with the logit as q and -p.
  static HWY_INLINE Terms log_marginal(const Prepared& prior, const State<Counts>& state) {
    const auto [size, successes] = state;
    const Real p = prior.p;
    const Real q = prior.q;
    const Real failures = size - successes;
    const Real surplus = successes * q - failures * p;
    const Real inverse = 1 / (prior.strength + size);
    const Terms hit = prior.successes.terms(prior.strength, size, successes, surplus, inverse);
    const Terms miss = prior.failures.terms(prior.strength, size, failures, -surplus, inverse);
    const Smooth total = scaled_log_gamma(prior.strength + size);
    const Real shrinkage = prior.strength * inverse;
    const Real first = shrinkage * total.first - prior.log_z.first;
    Terms terms{};
    terms.value = hit.value + miss.value - (total.value - prior.log_z.value);
    terms.s = hit.s + miss.s - first;
    terms.u = q * hit.u - p * miss.u;
    terms.ss = hit.ss + miss.ss - first - (shrinkage * shrinkage * total.second - prior.log_z.second);
    terms.su = q * hit.su - p * miss.su;
    terms.uu = q * q * hit.uu + p * p * miss.uu - p * q * (hit.u + miss.u);
    return terms;
  }

  static HWY_INLINE Member posterior(const Prepared& prior, const State<Counts>& state) {
    return {prior.successes.shape + state[1], prior.failures.shape + (state[0] - state[1])};
  }
};

std::unique_ptr<Family> binomial_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Binomial>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, binomial_family, FamilySpec)
