// count ~ Poisson(exposure mu), and mu ~ Gamma(strength centre, strength). The link is the log.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/poisson.cc"
#include <hwy/foreach_target.h>

#include "families/counts-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct Poisson : Counts {
  static FamilyInfo info() {
    return {.name = "poisson",
            .data = "counts of events in an exposure",
            .prior = "gamma",
            .bases = {{"mean"}, {"mu", 1, 0}, {"log-mu"}, {"psi", 1, 0}},
            .usual_prior = {{"shape", "rate"}, [](double shape, double rate) { return std::pair(shape / rate, rate); }},
            .precision_flags = {"exposure"},
            .posterior_law = gamma_law,
            .predictive = {"NegativeBinomial",
                           [](double centre, double strength, double precision) {
                             return Point{precision * centre, strength * centre};
                           }},
            .counts = true,
            .strength_power = -1,
            .scatter = Scatter::kPearson};
  }

  static Maps maps() {
    return natural_maps(
        {0}, [](double m) { return m; }, [](double m) { return std::log(m); }, [](double m) { return m; });
  }

  static HWY_INLINE std::array<Requirement, 2> requirements(Real count, Real exposure) {
    return {{whole_count(count),
             {(exposure > 0) | (count == 0), kPrecisionColumn, "a row with events needs an exposure above 0"}}};
  }
  static HWY_INLINE Real log_carrier(Real count, Real /*exposure*/) { return log_poisson_peak(count); }
  static Real residual(const State<Counts>& a, const State<Counts>& b) {
    return pooling_deviance(a[0], a[1], b[0], b[1]);
  }

  static Pooled pooled(const OneState<Counts>& total) {
    const double rate = (total[1] + 0.5) / total[0];
    return {{std::log(rate)}, 1 / rate, 1 / rate, total[1] == 0 ? std::optional(0.0) : std::nullopt};
  }
  static double link(double centre) { return std::log(centre); }
  static double unlink(double centre) { return std::exp(centre); }
  static LogDensity centre_prior(double centre) { return {centre / 2, 0.5}; }  // mean^(-1/2)

  struct Prepared {
    Real mean;
    Real strength;
    Cell cell;
  };
  static HWY_INLINE Prepared prepare(Hyperparameters prior) {
    const Real mean = exp(prior.centre);
    return {mean, prior.strength, {mean, prior.strength}};
  }

  static HWY_INLINE Terms log_marginal(const Prepared& prior, const State<Counts>& state) {
    const auto [size, count] = state;
    return prior.cell.terms(prior.strength, size, count, count - size * prior.mean, 1 / (prior.strength + size));
  }

  static HWY_INLINE Member posterior(const Prepared& prior, const State<Counts>& state) {
    return {prior.cell.shape + state[1], prior.strength + state[0]};
  }
};

std::unique_ptr<Family> poisson_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<Poisson>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, poisson_family, FamilySpec)
