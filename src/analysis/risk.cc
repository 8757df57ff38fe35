// The losses for which the standardized posterior mode is the Bayes estimate, and the risks of other estimates.
#include <cmath>

#include "analysis/conjugate_state.h"
#include "core/constants.h"
#include "core/text.h"
#include "special/scalar.h"

namespace conjugo {
namespace {

using State = Conjugate::State;

// Condition (5.2): the deviance grows without limit at both ends of the range.
bool deviance_diverges(const State& state) {
  const Chart chart(state.maps.range);
  const BatchFunction deviance = deviance_from(*state.family, chart.at(0));
  return std::ranges::all_of(std::array{-1.0, 1.0}, [&](double direction) {
    const double far = value_at(deviance, chart.at(chart.limit(direction)));
    return !std::isfinite(far) || far > 50 || far > value_at(deviance, chart.at(chart.limit(direction) / 2)) + 1;
  });
}

double weight_j(const State& state, double mu) {
  return std::exp(std::log(state.maps.eta_slope(mu)) - state.base.log_density(mu));
}

std::vector<Loss> find_losses(const State& state) {
  if (!state.is_scalar()) {
    if (state.family->info().own) return {};
    return {state.base.name == "volume" ? Loss{"d(e,mu)", Loss::kDeviance} : Loss{"L(mu,e)", Loss::kFromParameter}};
  }
  const auto base_is = [&](const std::string& name) {
    const std::optional<Measure> other = measure_if_any(*state.family, name);
    return other && same_measure(state.base, *other, state.maps.range);
  };
  std::vector<Loss> losses;
  if (base_is(state.base.is_swapped ? "swapped-canonical" : "canonical"))
    losses.push_back({"L(e,mu)", Loss::kCanonical});
  if (base_is(state.base.is_swapped ? "canonical" : "swapped-canonical"))
    losses.push_back({"L(e,mu)/theta(e)", Loss::kOtherChart});
  // There the deviance is symmetric, and J L is that same loss.
  if (losses.empty() && base_is("volume")) return {{"d(e,mu)", Loss::kDeviance}};
  if (state.maps.has_dual && deviance_diverges(state)) {
    const bool plain = std::ranges::all_of(probes_of(state.maps.range),
                                           [&](double mu) { return std::abs(weight_j(state, mu) - 1) < 1e-6; });
    losses.insert(losses.begin(), {plain ? "L(mu,e)" : "J(mu)*L(mu,e)", Loss::kFromParameter});
  }
  return losses;
}

const std::vector<Loss>& losses_of(const State& state) {
  std::call_once(state.found_losses, [&] { state.losses = find_losses(state); });
  return state.losses;
}

// What divides d(e, mu) in a loss of that order.
double divisor(const State& state, Loss::Kind kind, const Point& estimate) {
  return kind == Loss::kDeviance ? 1 : state.maps.h_at(estimate)[kind == Loss::kCanonical ? 1 : 0];
}

// The risk of the mode, and the factor that takes the loss between the mode and an estimate to the gap.
struct Split {
  double of_mode;
  double factor;
};

Split split_on_many(const Conjugate& laws, const Term& law) {
  const State& state = laws.state();
  if (state.link() == Link::kSimplex) {
    double sum = digamma_gap(law.strength + 1);
    for (const double share : law.centre)
      sum +=
          share > 0
              ? share * (std::log1p((1 - share) / (share * (law.strength + 1))) - digamma_gap(law.strength * share + 1))
              : 0;
    return {sum, 1};
  }
  const double gap = state.family->normaliser(std::max(law.strength, kTiny)).mean_deviance;
  const double length = state.mean_length(law.strength);
  return state.has_mean_base_on_hyperboloid() ? Split{gap / (length * state.last_of_h(law.centre)), 1}
                                              : Split{gap, length};
}

Split split_on_one(const State& state, Loss::Kind kind, const Term& law, const Density& density) {
  const double mode = law.centre[0];
  if (kind == Loss::kFromParameter) {
    const auto loss = [&, deviance = deviance_to(*state.family, mode)](std::span<const double> mu,
                                                                       std::span<double> values) {
      deviance(mu, values);
      std::array<double, 2> h;
      for (std::size_t i = 0; i < mu.size(); ++i) {
        state.maps.h(mu.subspan(i, 1), h);
        values[i] *= weight_j(state, mu[i]) / h[1];
      }
    };
    return {state.is_interior(law.centre) ? density.mean(loss) : kInfinity,
            density.mean([&](double mu) { return weight_j(state, mu); })};
  }
  const double own = density.mean(deviance_from(*state.family, mode));
  if (kind != Loss::kDeviance) return {own / divisor(state, kind, law.centre), 1};
  if (state.family->info().curved()) return {own, state.mean_length(law.strength)};
  // The gap is in proportion to the deviance, so any one estimate gives the factor.
  const double beside = Chart(density.range(), mode, density.peaks()[0].width).at(0.7);
  const BatchFunction deviance = deviance_from(*state.family, beside);
  return {own, (density.mean(deviance) - own) / value_at(deviance, mode)};
}

}  // namespace

std::vector<std::string> Conjugate::losses() const {
  std::vector<std::string> names;
  for (const Loss& loss : losses_of(*state_)) names.push_back(loss.name);
  return names;
}

double Conjugate::loss(const std::string& name, const Point& mu, const Point& estimate) const {
  const Loss::Kind kind = losses_of(*state_)[choose(name, losses(), "this base supports no loss")].kind;
  if (kind != Loss::kFromParameter) return deviance(estimate, mu) / divisor(*state_, kind, estimate);
  return loss(mu, estimate) * (state_->is_scalar() ? weight_j(*state_, mu[0]) : 1);
}

std::vector<std::vector<Risk>> Conjugate::risks(const Term& posterior, const std::vector<Point>& estimates) const {
  const State& state = *state_;
  const auto is_defined = [](const Point& point) {
    return std::ranges::all_of(point, [](double x) { return std::isfinite(x); });
  };
  const bool has_mode = is_defined(posterior.centre);
  const std::optional<Density> density =
      state.is_scalar() && has_mode ? std::optional(state.density(posterior)) : std::nullopt;
  std::vector<std::vector<Risk>> risks(estimates.size());
  for (const auto& [name, kind] : losses_of(state)) {
    const auto [of_mode, factor] = !has_mode ? Split{kUndefined, kUndefined}
                                   : density ? split_on_one(state, kind, posterior, *density)
                                             : split_on_many(*this, posterior);
    for (std::size_t k = 0; k < estimates.size(); ++k) {
      const Point& e = estimates[k];
      double gap = kUndefined;
      if (has_mode && is_defined(e))
        gap = kind == Loss::kFromParameter ? loss(posterior.centre, e)
                                           : deviance(e, posterior.centre) / divisor(state, kind, e);
      risks[k].push_back({name, of_mode, gap == 0 ? 0 : factor * gap});
    }
  }
  return risks;
}

}  // namespace conjugo
