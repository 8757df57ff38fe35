// Laws of one coordinate that share their mean of f with a conjugate law: the nearest conjugate one to a given law, and
// priors that are not conjugate.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "analysis/conjugate_state.h"
#include "core/constants.h"
#include "core/text.h"
#include "numerics/factors.h"
#include "numerics/newton.h"
#include "numerics/roots.h"

namespace conjugo {
namespace {

using State = Conjugate::State;
using Mean = std::function<double(const Function&)>;

// Laws exp(tilt - w[0] d(origin, mu) - w[1] (g(mu) - g(origin))) times the base, where g is one component of f. These
// two span what f does, and keep their digits near the origin.
class NearOrigin {
 public:
  NearOrigin(const State& state, double origin, Function tilt = nullptr)
      : state_(state), origin_(origin), tilt_(std::move(tilt)), deviance_(deviance_from(*state.family, origin)) {
    const Point h = state.family->maps().h_at({&origin, 1});
    component_ = state.family->maps().has_dual || std::abs(h[0]) < std::abs(h[1]) ? 0 : 1;
    g_at_origin_ = g(origin);
  }

  double statistic(Index k, double mu) const { return k == 0 ? value_at(deviance_, mu) : g(mu) - g_at_origin_; }

  Vector means(const Mean& mean) const {
    return Vector{
        {mean([&](double mu) { return statistic(0, mu); }), mean([&](double mu) { return statistic(1, mu); })}};
  }

  Measure base_with(double weight) const {
    Measure base = state_.base;
    base.log_density = [own = *this, weight](double mu) {
      return own.state_.base.log_density(mu) - weight * own.statistic(1, mu) + (own.tilt_ ? own.tilt_(mu) : 0);
    };
    return base;
  }

  // The weights under which the statistics have these means. The problem is concave.
  std::optional<Vector> weights_for(const Vector& wanted, double strength) const {
    const Objective objective = [&](const Vector& w) {
      Expansion at{w, -kInfinity, -wanted, Matrix::Zero(2, 2)};
      const Measure base = base_with(w[1]);
      const Density law = conjugate_density(*state_.family, base, origin_, w[0]);
      if (!law.is_proper()) return at;
      const Vector mean = means([&](const Function& function) { return law.mean(function); });
      const Rule rule = law.rule();
      for (std::size_t j = 0; j < rule.nodes.size(); ++j) {
        const Vector gap = Vector{{statistic(0, rule.nodes[j]), statistic(1, rule.nodes[j])}} - mean;
        at.hessian -= rule.weights[j] * gap * gap.transpose();
      }
      at.value = -w.dot(wanted) - law.log_mass();
      at.gradient += mean;
      return at;
    };
    Expansion start = objective(Vector{{strength, 0}});
    for (int tries = 0; tries < 60 && !start.is_finite(); ++tries) start = objective(2 * start.x);
    const Expansion top = objective(maximise(objective, start, {0, Vector::Constant(2, kInfinity), 1e-16}).x);
    if (!top.is_finite() || !(top.gradient.cwiseAbs2().cwiseQuotient(-top.hessian.diagonal()).sum() < 1e-10))
      return std::nullopt;
    return top.x;
  }

  Point state_of(const Vector& weights) const {
    Point state = state_.family->maps().h_at({&origin_, 1});
    for (double& x : state) x *= weights[0];
    state[component_] += weights[1];
    return state;
  }

  // The centre is where h is parallel to the state.
  std::optional<Term> term_of(const Vector& weights) const {
    const Maps& maps = state_.family->maps();
    const Point state = state_of(weights);
    const double period = maps.range.upper - maps.range.lower;
    const RangeMap chart(maps.periodic ? Range{origin_ - period / 2, origin_ + period / 2} : maps.range, origin_);
    const auto across = [&](const Point& from, double t) {
      const Point h = maps.h_at(std::array{chart.at(t)});
      return (h[0] * from[1] - h[1] * from[0]) / std::hypot(h[0], h[1]);
    };
    const double sense = across(maps.h_at({&origin_, 1}), 0.1) > 0 ? 1 : -1;
    const Range limits{chart.limit(-1), chart.limit(1)};
    const double t = solve_increasing([&](double at) { return sense * across(state, at); }, 0, 0.01, limits);
    const Point h = maps.h_at(std::array{chart.at(t)});
    const double strength = (h[0] * state[0] + h[1] * state[1]) / (h[0] * h[0] + h[1] * h[1]);
    return limits.contains(t) && strength > 0 ? std::optional(Term{{maps.wrapped(chart.at(t))}, strength})
                                              : std::nullopt;
  }

 private:
  double g(double mu) const { return state_.family->maps().f_at({&mu, 1})[component_]; }

  const State& state_;
  double origin_;
  Function tilt_;
  BatchFunction deviance_;
  std::size_t component_;
  double g_at_origin_;
};

// The search starts from the direction of the mean of h.
Term nearest(const Conjugate& laws, const Rule& points, const Mean& mean) {
  std::vector<Term> terms;
  for (std::size_t j = 0; j < points.nodes.size(); j += 1 + points.nodes.size() / 2000) {
    if (points.weights[j] > 1e-6 / static_cast<double>(points.nodes.size()))
      terms.push_back({{points.nodes[j]}, points.weights[j]});
  }
  const double origin = laws.update(terms).centre[0];
  const NearOrigin near(laws.state(), std::isnan(origin) ? points.nodes[0] : origin);
  const Vector wanted = near.means(mean);
  if (!wanted.allFinite())
    throw InputError("the tails are so heavy that f has no mean, so no conjugate law is at a finite divergence.");
  if (!(wanted[0] > 1e-28))
    throw InputError("the draws all coincide, so the nearest conjugate law has infinite strength.");
  const std::optional<Vector> weights = near.weights_for(wanted, 0.5 / wanted[0]);
  const std::optional<Term> term = weights ? near.term_of(*weights) : std::nullopt;
  if (term) return *term;
  throw InputError(fmt::format("the law is too spread out for any conjugate prior under the base {}.",
                               quote(laws.state().base.name)));
}

Density given_density(const State& state, const Function& log_density) {
  state.require_scalar();
  Density density(in_batches(log_density), state.maps.range);
  if (density.is_proper()) return density;
  throw InputError(density.log_mass() > 0 ? "the density has no finite integral over the family's range."
                                          : "the density is 0 wherever it was tried in the family's range.");
}

// A conjugate law's log density, with a factor. It keeps the family alive.
Function log_density_of(const Conjugate& laws, const Term& law, const Function& log_base, double log_z = 0) {
  return [laws, law, log_base, log_z](double mu) {
    return log_base(laws.state().maps.wrapped(mu)) -
           (law.strength > 0 ? law.strength * laws.deviance(law.centre, {mu}) : 0) - log_z;
  };
}

}  // namespace

double Conjugate::divergence(const Function& log_density, const Term& law) const {
  const Density density = given_density(*state_, log_density);
  const double log_z = log_normaliser(law);
  const Function other = log_density_of(*this, law, state_->base.log_density, std::isfinite(log_z) ? log_z : 0);
  return density.mean([&](double mu) { return density.log_density(mu) - other(mu); });
}

Projection Conjugate::project(const Function& log_density) const {
  const Density density = given_density(*state_, log_density);
  const Term law = nearest(*this, density.rule(), [&](const Function& function) { return density.mean(function); });
  return {law, std::max(divergence(log_density, law), 0.0)};
}

Term Conjugate::project(std::span<const double> draws, std::span<const double> weights) const {
  state_->require_scalar();
  const double total = std::reduce(weights.begin(), weights.end());
  if (draws.size() != weights.size() || !(total > 0) || std::ranges::min(weights) < 0)
    throw InputError("each draw needs a weight of at least 0, and one must be above 0.");
  Rule points;
  for (std::size_t j = 0; j < draws.size(); ++j) {
    if (weights[j] == 0) continue;
    points.nodes.push_back(state_->checked({draws[j]})[0]);
    points.weights.push_back(weights[j] / total);
  }
  return nearest(*this, points, [&](const Function& function) {
    return std::inner_product(points.nodes.begin(), points.nodes.end(), points.weights.begin(), 0.0, std::plus(),
                              [&](double mu, double weight) { return weight * function(mu); });
  });
}

// g is orthogonal to 1 and to f under the posterior: a null vector of a 3 by 4 matrix.
NonConjugate Conjugate::multiplied(const Term& prior, const Term& data, const std::array<Function, 4>& functions,
                                   double size) const {
  if (!(std::abs(size) < 1))
    throw InputError("the size of a multiplicative change must be under 1, to keep the prior positive.");
  const Posterior posterior = update({prior, data});
  const Density density = state_->density(posterior);
  const NearOrigin near(*state_, density.peaks()[0].x);
  Matrix products(3, 4);
  for (Index k = 0; k < 4; ++k) {
    products(2, k) = density.mean(functions[k]);
    products.col(k).head(2) = near.means([&](const Function& statistic) {
      return density.mean([&](double mu) { return functions[k](mu) * statistic(mu); });
    });
  }
  const Vector mix = singular_axes(products).vectors.col(3);
  const auto g = [functions, mix](double mu) {
    double sum = 0;
    for (Index k = 0; k < 4; ++k) sum += mix[k] * functions[k](mu);
    return sum;
  };
  const RangeMap chart(state_->maps.range);
  double greatest = 0;
  for (int i = -4000; i <= 4000; ++i)
    greatest =
        std::max(greatest, std::abs(g(chart.at(std::clamp(std::sinh(i / 800.0), chart.limit(-1), chart.limit(1))))));
  for (const double mu : density.rule().nodes) greatest = std::max(greatest, std::abs(g(mu)));
  if (!(greatest > 1e-9 && greatest < 1e9))
    throw InputError("the four functions must be bounded, and none a combination of the others.");
  const Function log_base = [base = state_->base.log_density, g, factor = size / greatest](double mu) {
    return base(mu) + std::log1p(factor * g(mu));
  };
  Point state = state_->family->maps().h_at(posterior.centre);
  for (double& x : state) x *= posterior.strength;
  return {log_density_of(*this, prior, log_base), log_density_of(*this, posterior, log_base, density.log_mass()), state,
          std::isfinite(log_normaliser(prior))};
}

NonConjugate Conjugate::tilted(const Term& prior, const Term& data, const Function& tilt, double size) const {
  const Posterior posterior = update({prior, data});
  const Density density = state_->density(posterior);
  const NearOrigin near(*state_, state_->checked(posterior.centre)[0],
                        [tilt, size](double mu) { return size * tilt(mu); });
  const std::optional<Vector> weights = near.weights_for(
      near.means([&](const Function& function) { return density.mean(function); }), posterior.strength);
  if (!weights) throw InputError("no law with that tilt has the posterior's mean of f. Make the tilt smaller.");
  const Measure base = near.base_with((*weights)[1]);
  const double log_z = conjugate_density(*state_->family, base, posterior.centre[0], (*weights)[0]).log_mass();
  const Function log_posterior = [laws = *this, centre = posterior.centre, base, strength = (*weights)[0],
                                  log_z](double mu) {
    return base.log_density(laws.state().maps.wrapped(mu)) - strength * laws.deviance(centre, {mu}) - log_z;
  };
  const Function log_prior = [laws = *this, log_posterior, data](double mu) {
    return log_posterior(mu) + data.strength * laws.deviance(data.centre, {mu});
  };
  return {log_prior, log_posterior, near.state_of(*weights),
          Density(in_batches(log_prior), density.range(), density.peaks()).is_proper()};
}

}  // namespace conjugo
