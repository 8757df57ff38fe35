// The losses for which the standardized posterior mode is the Bayes estimate, and the risks of other estimates.
#include "analysis/risk.h"

#include <cmath>
#include <ranges>

#include "analysis/conjugate_state.h"
#include "core/constants.h"
#include "core/parallel.h"
#include "core/text.h"
#include "distributions/definition.h"
#include "numerics/patches.h"
#include "special/scalar.h"

namespace conjugo {
namespace {

using State = Conjugate::State;

struct RiskSplit {
  double of_mode;
  double factor;
};

// Condition (5.2): the deviance grows without limit at both ends of the range.
bool deviance_diverges(const State& state) {
  const RangeMap chart(state.maps.range);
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

RiskSplit split_on_many(const Conjugate& laws, const Term& law) {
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
  return state.has_mean_base_on_hyperboloid() ? RiskSplit{gap / (length * state.last_of_h(law.centre)), 1}
                                              : RiskSplit{gap, length};
}

RiskSplit split_on_one(const State& state, Loss::Kind kind, const Term& law, const Density& density) {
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
  const double beside = RangeMap(density.range(), mode, density.peaks()[0].width).at(0.7);
  const BatchFunction deviance = deviance_from(*state.family, beside);
  return {own, (density.mean(deviance) - own) / value_at(deviance, mode)};
}

std::vector<RiskSplit> splits_of(const Conjugate& laws, const Term& posterior) {
  const State& state = laws.state();
  std::vector<RiskSplit> splits(losses_of(state).size(), {kUndefined, kUndefined});
  if (!is_defined(posterior.centre)) return splits;
  const std::optional<Density> density = state.is_scalar() ? std::optional(state.density(posterior)) : std::nullopt;
  std::ranges::transform(losses_of(state), splits.begin(), [&](const Loss& loss) {
    return density ? split_on_one(state, loss.kind, posterior, *density) : split_on_many(laws, posterior);
  });
  return splits;
}

Point basis_of(const Conjugate& laws, const Term& posterior) {
  Point basis = is_defined(posterior.centre) ? laws.mean(posterior) : posterior.centre;
  for (const auto [of_mode, factor] : splits_of(laws, posterior)) basis.insert(basis.end(), {of_mode, factor});
  return basis;
}

// Over the link of the mode and the log strength: how far the mean is from the mode, in widths of the law, and then
// the logs of the rest. None of those has units, so one tolerance serves. A posterior that is left out has no mean.
void interpolate_bases(const Conjugate& laws, const Blocks& posteriors, Blocks& bases) {
  const Family& family = *laws.state().family;
  const Maps& maps = family.maps();
  const auto width_of = [&](double mode, double strength) { return 1 / std::sqrt(strength * maps.metric(mode)); };
  const std::size_t count = bases.width();
  const auto for_each_posterior = [&](const auto& take) {
    for_chunks(posteriors.rows(), kChunkBlocks * kBlockRows, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) take(i, posteriors.at(i, kMetMode), posteriors.at(i, kMetStrength));
    });
  };
  std::vector<std::array<double, 2>> places(posteriors.rows());
  for_each_posterior([&](std::size_t i, double mode, double strength) {
    places[i] = {family.link({&mode, 1})[0], std::log(strength)};
  });
  const auto functions = [&](double link, double log_strength) {
    const Term law{family.unlink({&link, 1}), std::exp(log_strength)};
    try {
      Point values = basis_of(laws, law);
      const double shift = values[0] - law.centre[0];
      values[0] = (maps.periodic ? std::remainder(shift, maps.range.upper - maps.range.lower) : shift) /
                  width_of(law.centre[0], law.strength);
      for (double& value : values | std::views::drop(1)) value = std::log(value);
      return values;
    } catch (const InputError&) {
      return Point(count, kUndefined);  // a corner of the grid, where no group need be, is not proper
    }
  };
  const Point values = interpolated(places, count, functions, 2e-9);
  for_each_posterior([&](std::size_t i, double mode, double strength) {
    const double* const own = &values[i * count];
    bases.at(i, 0) = std::isnan(own[0]) ? kUndefined : maps.wrapped(mode + own[0] * width_of(mode, strength));
    for (std::size_t j = 1; j < count; ++j) bases.at(i, j) = std::exp(own[j]);
  });
}

}  // namespace

Blocks risk_bases(const Conjugate& laws, const Blocks& posteriors) {
  const State& state = laws.state();
  Blocks bases(state.family->shape().value + kRiskColumns * losses_of(state).size(), posteriors.rows());
  if (state.is_scalar()) interpolate_bases(laws, posteriors, bases);
  for_chunks(bases.rows(), 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (state.is_scalar() && !std::isnan(bases.at(i, 0))) continue;
      const Point basis = basis_of(laws, term_in(posteriors, i));
      for (std::size_t j = 0; j < basis.size(); ++j) bases.at(i, j) = basis[j];
    }
  });
  return bases;
}

void risk_gaps(const Conjugate& laws, std::size_t loss, In modes, In estimates, const double* factors, double* gaps) {
  const State& state = laws.state();
  const Loss::Kind kind = losses_of(state)[loss].kind;
  Point point(state.family->shape().value);
  for (std::size_t i = 0; i < modes.rows; ++i) {
    if (is_defined(read_point(estimates, i, point))) state.check(point);
  }
  const auto [first, second] = kind == Loss::kFromParameter ? std::pair(modes, estimates) : std::pair(estimates, modes);
  state.deviances(first, second, gaps);
  for (std::size_t i = 0; i < modes.rows; ++i) {
    if (std::isnan(gaps[i])) continue;
    read_point(first, i, point);
    gaps[i] /= kind == Loss::kFromParameter ? state.last_of_h(point) : divisor(state, kind, point);
    if (gaps[i] != 0) gaps[i] *= factors[i];
  }
}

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
  const std::vector<RiskSplit> splits = splits_of(*this, posterior);
  std::vector<std::vector<Risk>> risks(estimates.size());
  for (const auto& [estimate, own] : std::views::zip(estimates, risks)) {
    for (const auto& [loss, split] : std::views::enumerate(splits)) {
      Risk& risk = own.emplace_back(losses_of(*state_)[loss].name, split.of_mode, kUndefined);
      if (!is_defined(posterior.centre) || !is_defined(estimate)) continue;
      risk_gaps(*this, loss, Repeated(state_->checked(posterior.centre)).first(1).block,
                Repeated(state_->checked(estimate)).first(1).block, &split.factor, &risk.gap);
    }
  }
  return risks;
}

}  // namespace conjugo
