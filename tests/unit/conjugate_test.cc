// What only the library's `Conjugate` gives. The command's tests cover the rest of the same cases.
#include "conjugo/conjugate.h"

#include "conjugo/conjugo.h"
#include "core/constants.h"
#include "theory_case.h"

namespace conjugo {
namespace {

struct Analysis {
  TheoryCase known;
  Conjugate laws;
  std::vector<Term> terms;
  Posterior posterior;

  explicit Analysis(const std::string& name)
      : known(name), laws(options_of(known)), terms{{doubled(known.input("m")), known["delta"]}} {
    const Row x = known.input("x");
    const std::size_t width = terms[0].centre.size();
    for (const double precision : known.input("tau")) {
      const auto first = x.begin() + static_cast<std::ptrdiff_t>((terms.size() - 1) * width);
      terms.push_back({doubled({first, first + static_cast<std::ptrdiff_t>(width)}), precision});
    }
    posterior = laws.update(terms);
  }

  bool is_axial() const { return known.inputs()["family"] == "axial_von_mises"; }
  Point doubled(Point x) const { return is_axial() ? Point{2 * x[0]} : x; }

  static FamilyOptions options_of(const TheoryCase& known) {
    std::string family = known.inputs()["family"];
    std::string base = known.inputs().value("base", known.inputs().value("xi", ""));
    if (family.ends_with("_swapped")) base = "swapped-" + base;
    for (const char* suffix : {"_swapped", "_3_2", "_H2", "_S2", "_von_mises"})
      family = family.substr(0, family.find(suffix));
    if (base == "log_abs_eta") base = "log_eta";
    std::ranges::replace(family, '_', '-');
    std::ranges::replace(base, '_', '-');
    return {.family = family, .coordinates = known.input("m").size(), .base = base};
  }
};

TEST(Conjugate, ResidualsAndNormalisers) {
  for (const std::string& name : TheoryCase::named("update_")) {
    if (name == "update_harmonic_law") continue;  // it has neither
    const Analysis at(name);
    at.known.expect("delta_star", at.posterior.strength);
    at.known.expect("residual", at.posterior.residual);
    at.known.expect("log_Z_prior", at.laws.log_normaliser(at.terms[0]) - (at.is_axial() ? std::log(2) : 0));
  }
}

TEST(Conjugate, MeanIdentities) {
  for (const std::string& name : TheoryCase::named("canonical_prior_")) {
    const Analysis at(name);
    at.known.expect("mean_eta", at.laws.mean_of(at.posterior, [&](double mu) { return at.laws.dual({mu}).eta[0]; }));
  }
  for (const std::string& name : TheoryCase::named("mean_prior_")) {
    const Analysis at(name);
    const auto theta = [&](double mu) { return at.laws.dual({mu}).theta[0]; };
    at.known.expect("mean_theta", at.posterior.centre.size() > 1 ? at.laws.dual(at.laws.mean(at.posterior)).theta
                                                                 : Point{at.laws.mean_of(at.posterior, theta)});
  }
  for (const std::string& name : TheoryCase::named("xi_table_")) {
    const Analysis at(name);
    const Point estimate = at.known.input("estimate");
    at.known.expect("mean_J",
                    at.laws.risks(at.posterior, {estimate})[0][0].gap / at.laws.loss(at.posterior.centre, estimate));
  }
}

// The law about the estimate has the posterior's strength in units of the loss.
TEST(Conjugate, TheGapIsADivergence) {
  for (const std::string& name : TheoryCase::named("modified_loss_")) {
    const Analysis at(name);
    const Point estimate = at.known.input("estimate");
    const std::string loss = at.laws.losses().back();
    const auto unit = [&](const Point& centre, const Point& other) {
      return at.laws.deviance(centre, other) / at.laws.loss(loss, other, centre);
    };
    const double strength = at.posterior.strength * unit(at.posterior.centre, estimate);
    at.known.expect("delta1_star", strength);
    at.known.expect("KL", at.laws.divergence(at.posterior, {estimate, strength / unit(estimate, at.posterior.centre)}));
  }
}

TEST(Conjugate, LeastInformation) {
  for (const std::string& name : TheoryCase::named("least_information_")) {
    const Analysis at(name);
    const auto tilt = formula(at.known.inputs()["u"], {"mu"});
    const NonConjugate q =
        at.laws.tilted(at.terms[0], at.terms[1], [&](double mu) { return tilt({&mu, 1}); }, at.known["epsilon"]);
    const Term other{at.known.input("m1"), at.known["delta1"]};
    const auto mean_f = [&](std::size_t j) {
      return at.laws.mean_of(at.posterior, [&](double mu) { return at.laws.f({mu})[j]; });
    };
    at.known.expect("H_q", q.state);
    at.known.expect("mean_f", {mean_f(0), mean_f(1)});
    at.known.expect("KL_q_to_posterior", at.laws.divergence(q.log_posterior, at.posterior));
    at.known.expect("KL_posterior_to_m1", at.laws.divergence(at.posterior, other));
    at.known.expect("KL_q_to_m1", at.laws.divergence(q.log_posterior, other));
    at.known.expect("G_q", at.laws.divergence(q.log_posterior, at.terms[1]));
    EXPECT_TRUE(q.prior_is_proper);
  }
}

TEST(Conjugate, AMultipliedPriorTimesTheLikelihoodIsItsPosterior) {
  const Conjugate laws({.family = "poisson"});
  const auto bump = [](double at) -> Function { return [at](double mu) { return 1 / (1 + (mu - at) * (mu - at)); }; };
  const NonConjugate q = laws.multiplied({{2}, 3}, {{1.5}, 2}, {bump(0), bump(1), bump(2), bump(4)}, 0.8);
  const auto log_ratio = [&](double mu) { return q.log_prior(mu) + 3 * std::log(mu) - 2 * mu - q.log_posterior(mu); };
  EXPECT_NEAR(log_ratio(0.7), log_ratio(3.1), 1e-12);
  // Gamma(9, 5) has the mean 1.8.
  EXPECT_NEAR(laws.project(q.log_posterior).centre[0], 1.8, 1e-9);
  EXPECT_GT(laws.project(q.log_posterior).divergence, 1e-4);
  EXPECT_THROW(laws.multiplied({{2}, 3}, {{1.5}, 2}, {bump(0), bump(0), bump(2), bump(4)}, 0.8), InputError);
}

struct Exponential {
  static std::array<Range, 1> domain() { return {{{0}}}; }
  static std::array<double, 2> h(std::span<const double> x) { return {x[0], 1}; }
  static std::array<double, 2> f(std::span<const double> x) { return {1 / x[0], std::log(x[0])}; }
  static double log_base(double x) { return -std::log(x); }
};

TEST(OwnFamily, FromAType) {
  const Row x{1.5, 0.4, 2.75};
  const Fit fit =
      update(Table{{{"x", x}}}.stream(), {.own = OwnFamily::of(Exponential()), .value = {"x"}, .precision = "1"},
             {.prior = "centre=2,strength=4"});
  // 1 / mu is Gamma(7, 12.65).
  EXPECT_NEAR(fit.groups.numbers("estimate")[0], 12.65 / 7, 1e-14);
  EXPECT_NEAR(fit.groups.numbers("sd")[0], 12.65 / 6 / std::sqrt(5), 1e-10);
  for (const Check& check : conformance({.own = OwnFamily::of(Exponential())}))
    EXPECT_TRUE(check.passed()) << check.base << ": " << check.claim;
}

}  // namespace
}  // namespace conjugo
