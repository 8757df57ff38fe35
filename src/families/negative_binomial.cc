// count ~ negative binomial with size `precision` and mean precision mu, and
// mu / (1 + mu) ~ Beta(strength centre, strength + 1).
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/negative_binomial.cc"
#include <hwy/foreach_target.h>

#include "families/natural-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

struct NegativeBinomial : Natural<NegativeBinomialDeviance> {
  static FamilyInfo info() {
    return {.name = "negative-binomial",
            .data = "counts that vary more than Poisson counts",
            .prior = "beta prime",
            .bases = {{"mean"}, {"mu", 1, -2}, {"log-mu", 0, -1}, {"psi", 1, -1}},
            .usual_prior = {{"a", "b"}, [](double a, double b) { return std::pair(a / (b - 1), b - 1); }},
            .posterior_law = beta_prime_law,
            .predictive = {"BetaNegativeBinomial",
                           [](double centre, double strength, double precision) {
                             return Point{precision, strength * centre, strength + 1};
                           }},
            .counts = true,
            .scatter = Scatter::kPearson,
            .variance_bend = 1};
  }

  static Maps maps() {
    return natural_maps(
        {0}, [](double m) { return m * (1 + m); }, [](double m) { return -std::log1p(1 / m); },
        [](double m) { return std::log1p(m); });
  }

  static HWY_INLINE std::array<Requirement, 2> requirements(Real count, Real size) {
    return {
        {whole_count(count), {(size > 0) | (count == 0), kPrecisionColumn, "a row with events needs a size above 0"}}};
  }
  static Lanes lift(Real count, Real size, Real weight) { return {weight * size, count / max(size, kTiny)}; }
  static Real log_carrier(Real count, Real size) {
    const Real positive = max(size, kTiny);
    return scaled_log_gamma(positive + count).value - scaled_log_gamma(positive).value + log_poisson_peak(count);
  }

  static Pooled pooled(const One& total) {
    const double mean = total[1] + 0.5 / total[0];
    return {.centre = {std::log(mean)},
            .size_of_one_event = 1 / mean,
            .natural_strength = 1 + 1 / mean,
            .boundary = total[1] == 0 ? std::optional(0.0) : std::nullopt};
  }
  static LogDensity centre_prior(double centre) {  // 1 / sqrt(mean (1 + mean))
    const double rest = 1 / (1 + std::exp(centre));
    return {-std::log1p(std::exp(-centre)) / 2, rest / 2, -rest * (1 - rest) / 2};
  }
};

std::unique_ptr<Family> negative_binomial_family_on_target(const FamilySpec& /*spec*/) {
  return std::make_unique<KernelFamily<NegativeBinomial>>();
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, negative_binomial_family, FamilySpec)
