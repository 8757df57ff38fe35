// The conformance suite. Each claim has its two sides computed apart: one by the library, and one here from h, f and
// sums over a grid.
#include <cmath>
#include <numeric>

#include "analysis/conjugate_state.h"
#include "analysis/product_grid.h"
#include "core/constants.h"
#include "distributions/definition.h"
#include "families/integrated.h"
#include "families/registry.h"
#include "numerics/differences.h"

namespace conjugo {
namespace {

double miss(double got, double wanted) { return std::abs(got - wanted) / std::max(1.0, std::abs(wanted)); }

class Suite {
 public:
  Suite(const std::shared_ptr<const Family>& family, std::uint64_t seed, std::vector<Check>& checks)
      : family_(family), laws_(family, measure_of(*family, "")), random_(seed), checks_(checks) {
    for (const double strength : {9.0, 4.0, 2.0, 3.0}) terms_.push_back({point(), strength});
    posterior_ = laws_.update(terms_);
    // An estimate well away from the mode, so that an identity that fails does so clearly.
    for (int tries = 0; tries < 20; ++tries) {
      const Point other = point();
      if (estimate_.empty() || laws_.deviance(posterior_.centre, other) > laws_.deviance(posterior_.centre, estimate_))
        estimate_ = other;
    }
  }

  void run() {
    check_algebra();
    if (laws_.has_dual()) check_duality();
    check_glm();
    if (family_->scalar() == nullptr && family_->vector() == nullptr) return;
    if (family_->scalar() != nullptr && family_->info().has_constants) check_sampling_law();
    std::vector<Measure> bases{laws_.state().base};
    for (const std::string& name : base_names()) {
      if (std::optional<Measure> base = measure_if_any(*family_, name); base && name != bases[0].name)
        bases.push_back(std::move(*base));
    }
    if (family_->scalar() != nullptr) bases.push_back(measure_of(*family_, "2 + sin(3 * atan(x))"));
    for (const Measure& base : bases) check_base(base, true);
    if (family_->scalar() == nullptr) return;
    if (laws_.has_dual() && !measure_if_any(*family_, "canonical")) {
      Measure candidate = canonical_candidate(family_->maps());
      candidate.name = "the candidate for canonical";
      check_base(candidate, false);
    }
    if (std::isfinite(laws_.log_normaliser(terms_[0]))) check_least_information();
  }

 private:
  void note(const std::string& claim, double error, bool should_hold = true, const std::string& base = "") {
    checks_.push_back({family_->info().name, base, claim, should_hold, error});
  }

  Point point() {
    Point x(family_->shape().value);
    for (double& cell : x) cell = 2 * random_.uniform() - 1;
    if (family_->info().link != Link::kSimplex)
      return family_->unlink(family_->vector() != nullptr ? family_->link(x) : x);
    double total = 0;
    for (double& cell : x) total += cell = std::exp(cell / 2);
    for (double& cell : x) cell /= total;
    return x;
  }

  double product_form(const Point& x, const Point& mu) const {
    return to_vector(laws_.h(x)).dot(to_vector(laws_.f(mu)) - to_vector(laws_.f(x)));
  }

  void check_algebra() {
    std::array<double, 3> errors{};
    for (int tries = 0; tries < 10; ++tries) {
      const Point x = point();
      const Point mu = point();
      errors[0] =
          std::max(errors[0], product_form(x, mu) > 0 ? miss(laws_.deviance(x, mu), product_form(x, mu)) : kInfinity);
      double sum = 0;
      for (const Term& term : terms_) sum += term.strength * product_form(term.centre, mu);
      errors[1] = std::max(errors[1],
                           miss(posterior_.strength * product_form(posterior_.centre, mu) + posterior_.residual, sum));
      std::vector<Term> order = terms_;
      std::ranges::shuffle(order, random_);
      const Posterior first = laws_.update({order[0], order[1]});
      const Posterior second = laws_.update({order[2], order[3]});
      const Posterior both = laws_.update({second, first});
      errors[2] = std::max({errors[2], miss(both.strength, posterior_.strength),
                            miss(first.residual + second.residual + both.residual, posterior_.residual),
                            (to_vector(laws_.h(both.centre)) - to_vector(laws_.h(posterior_.centre))).norm()});
    }
    note("d is h(x).(f(mu) - f(x)), and above 0 off the diagonal", errors[0]);
    note("prior times likelihood is conjugate, point by point", errors[1]);
    note("parts merge in any order", errors[2]);
  }

  void check_duality() {
    std::array<double, 4> errors{};
    const auto legendre = [](const Dual& a, const Dual& b) {
      return a.phi + b.psi - to_vector(a.theta).dot(to_vector(b.eta));
    };
    for (int tries = 0; tries < 10; ++tries) {
      const std::array mu{point(), point(), point()};
      const std::array dual{laws_.dual(mu[0]), laws_.dual(mu[1]), laws_.dual(mu[2])};
      const auto along = [&](double t) {
        return laws_.dual(to_point((1 - t) * to_vector(mu[0]) + t * to_vector(mu[1])));
      };
      const Vector eta_slope = derivative([&](double t) { return to_vector(along(t).eta); }, 0.02);
      const Vector theta_slope = derivative([&](double t) { return to_vector(along(t).theta); }, 0.02);
      const Matrix hessian = to_vector(laws_.psi_hessian(mu[0])).reshaped(eta_slope.size(), eta_slope.size());
      const bool convex = legendre(dual[0], dual[1]) > 0 && eta_slope.dot(hessian * eta_slope) > 0;
      errors[0] =
          std::max(errors[0], convex ? (hessian * eta_slope - theta_slope).norm() / theta_slope.norm() : kInfinity);
      errors[1] = std::max(errors[1], miss(derivative([&](double t) { return along(t).psi; }, 0, 0.02),
                                           to_vector(dual[0].theta).dot(eta_slope)));
      errors[2] = std::max(errors[2], miss(laws_.loss(mu[0], mu[1]), legendre(dual[0], dual[1])));
      errors[3] =
          std::max(errors[3], miss(laws_.three_point(mu[0], mu[1], mu[2]),
                                   laws_.loss(mu[0], mu[2]) - laws_.loss(mu[0], mu[1]) - laws_.loss(mu[1], mu[2])));
    }
    note("psi is convex, with the Hessian that is given", errors[0]);
    note("theta is the gradient of psi", errors[1]);
    note("L is phi + psi - theta.eta", errors[2]);
    note("the three-point identity", errors[3]);
  }

  // One common mean is a model with the canonical link, in a family whose strengths add.
  void check_glm() {
    const std::vector<Point> other(terms_.size(), estimate_);
    const GlmIdentity fitted = laws_.glm_identity(terms_, std::vector(terms_.size(), posterior_.centre), other);
    const GlmIdentity unfitted = laws_.glm_identity(terms_, std::vector(terms_.size(), terms_[1].centre), other);
    note("deviances add up with the remainder",
         miss(unfitted.to_fitted + unfitted.between + unfitted.remainder, unfitted.total));
    const double total = std::accumulate(terms_.begin(), terms_.end(), 0.0,
                                         [](double sum, const Term& term) { return sum + term.strength; });
    note("the remainder is 0 at the likeliest fit", std::abs(fitted.remainder),
         miss(posterior_.strength, total) < 1e-10);
    note("the remainder is 0 at another fit", std::abs(unfitted.remainder), false);
  }

  void check_sampling_law() {
    const auto& [mu, precision] = terms_[1];
    const Grid values = sampling_grid(*family_, mu[0], precision);
    const auto mean = [&](const std::function<double(const Point&)>& function) { return values.mean(function); };
    note("the sampling law has mass 1", std::abs(values.log_mass));
    note("KL between sampling laws",
         miss(laws_.divergence(mu, estimate_, precision),
              precision * mean([&](const Point& x) { return laws_.deviance(x, estimate_) - laws_.deviance(x, mu); })));
  }

  void check_closure(const Conjugate& laws, const Grid& posterior) {
    const Measure& base = laws.state().base;
    const double log_marginal = posterior.log_mass - product_grid(laws.state(), {terms_[0]}).log_mass;
    note("the marginal likelihood is a ratio of normalisers",
         miss(laws.log_normaliser(posterior_) - laws.log_normaliser(terms_[0]) - posterior_.residual, log_marginal),
         true, base.name);
    if (base.name != laws_.state().base.name && family_->scalar() == nullptr) return;
    const auto family = base.name == laws_.state().base.name ? family_ : integrated_family(family_, base);
    const Posterior data = laws.update({terms_.begin() + 1, terms_.end()});
    Scratch scratch(family->shape().state + 1);
    const Out block = scratch.view(1);
    family->lift_points(Repeated(data.centre).first(1).block, &data.strength, block.from(1));
    family->log_marginals({family->link(terms_[0].centre), terms_[0].strength}, block.from(1), block[0]);
    note("the marginal likelihood that fit and update use", miss(block[0][0] - data.residual, log_marginal), true,
         base.name);
  }

  void check_base(const Measure& base, bool exists) {
    const Conjugate laws(family_, base);
    if (!std::isfinite(laws.log_normaliser(terms_[0]))) return;
    const Grid posterior = product_grid(laws.state(), terms_);
    if (exists) check_closure(laws, posterior);
    const auto risk_of = [&](const Point& e, const auto& loss) {
      return posterior.mean([&](const Point& mu) { return loss(mu, e); });
    };
    const std::vector<std::vector<Risk>> risks = laws.risks(posterior_, {estimate_});
    for (const auto& [name, of_mode, gap] : risks[0]) {
      const auto loss = [&](const Point& mu, const Point& e) { return laws.loss(name, mu, e); };
      note("Pythagoras under " + name,
           std::max(miss(of_mode + gap, risk_of(estimate_, loss)), miss(of_mode, risk_of(posterior_.centre, loss))),
           true, base.name);
    }
    if (!laws.has_dual() || (exists && base.name != "mean" && base.name != laws_.state().base.name)) return;
    // Where only the ends of the range break an identity, the error falls exponentially with the strength.
    const Term weak{posterior_.centre, 1.5};
    const bool can_weaken = family_->scalar() != nullptr && std::isfinite(laws.log_normaliser(weak));
    const Grid wide = can_weaken ? product_grid(laws.state(), {weak}) : posterior;
    for (const bool from_mu : {true, false}) {
      const std::string name = from_mu ? "L(mu,e)" : "L(e,mu)";
      if (std::ranges::count(risks[0], name, &Risk::loss) > 0) continue;
      const auto loss = [&](const Point& mu, const Point& e) { return from_mu ? laws.loss(mu, e) : laws.loss(e, mu); };
      const double gap = wide.mean([&](const Point& mu) { return loss(mu, estimate_) - loss(mu, posterior_.centre); });
      note("Pythagoras under " + name, std::isnan(gap) ? kInfinity : std::abs(gap - loss(posterior_.centre, estimate_)),
           false, base.name);
    }
  }

  void check_least_information() {
    const Term data = laws_.update({terms_.begin() + 1, terms_.end()});
    const Term other{estimate_, 8};
    const std::string& base = laws_.state().base.name;
    const auto wave = [this](double rate, double phase) -> Function {
      return [this, rate, phase](double mu) {
        const double u = family_->link({&mu, 1})[0];
        return std::cos(rate * (family_->info().periodic() ? u : 2 * std::atan(u)) + phase);
      };
    };
    const auto surplus = [&](const Function& log_density) {
      return std::abs(laws_.divergence(log_density, other) - laws_.divergence(log_density, posterior_) -
                      laws_.divergence(posterior_, other));
    };
    const NonConjugate tilted = laws_.tilted(terms_[0], data, wave(3, 1), 0.3);
    const NonConjugate multiplied =
        laws_.multiplied(terms_[0], data, {wave(2, 0), wave(2, 1), wave(3, 0), wave(3, 1)}, 0.9);
    note("divergences add up for a tilted prior", surplus(tilted.log_posterior), true, base);
    note("divergences add up for a multiplied prior", surplus(multiplied.log_posterior), true, base);
    note("divergences add up outside the class",
         surplus([&](double mu) { return tilted.log_posterior(mu) + wave(2, 2)(mu); }), false, base);
    note("the conjugate prior adds the least information",
         laws_.divergence(multiplied.log_posterior, data) > laws_.information(terms_[0], data) ? 0 : kInfinity, true,
         base);
    const Term back = laws_.project(multiplied.log_posterior);
    note("projection gives the conjugate posterior back",
         std::max(miss(back.strength, posterior_.strength), std::sqrt(laws_.deviance(back.centre, posterior_.centre))),
         true, base);
  }

  std::shared_ptr<const Family> family_;
  Conjugate laws_;
  Random random_;
  std::vector<Check>& checks_;
  std::vector<Term> terms_;  // a prior, and three values
  Posterior posterior_;
  Point estimate_;
};

}  // namespace

std::vector<Check> conformance(const FamilyOptions& options, std::uint64_t seed) {
  std::vector<Check> checks;
  std::vector<std::string> names{options.family};
  if (options.family.empty() && !options.own) {
    names.clear();
    for (const FamilyInfo& info : list_families()) names.push_back(info.name);
  }
  // Every vector family is tried where its parameter has two dimensions.
  for (const std::string& name : names) {
    const std::shared_ptr<const Family> family = make_family(name, options.own, {3});
    Suite(family->maps().dimension == 3 && !options.own ? make_family(name, {}, {2}) : family, seed, checks).run();
  }
  return checks;
}

}  // namespace conjugo
