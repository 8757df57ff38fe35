// Normalisers and means of the conjugate laws: by quadrature in one coordinate, and in closed form in more.
#include <fmt/format.h>

#include <cmath>

#include "analysis/conjugate_state.h"
#include "core/constants.h"
#include "core/text.h"
#include "distributions/definition.h"
#include "special/scalar.h"

namespace conjugo {
namespace {

void check_strength(const Term& term) {
  if (!(term.strength >= 0 && term.strength <= kLargestNumber))
    throw InputError(fmt::format("a strength must be from 0 to 1e100, not {}.", term.strength));
}

void require_closed_form(const Conjugate::State& state, const Term& law) {
  check_strength(law);
  if (state.family->info().own) state.require_scalar();
}

// The second moment of mu along the centre of a hyperboloid's law, with that across it taken back.
double second_moment(const Conjugate::State& state, double strength) {
  return 1 + static_cast<double>(state.maps.dimension + 1) * state.mean_length(strength) / strength;
}

}  // namespace

Density Conjugate::State::density(const Term& law) const {
  require_scalar();
  check_strength(law);
  Density result =
      conjugate_density(*family, base, law.strength > 0 ? checked(law.centre)[0] : kUndefined, law.strength);
  if (result.is_proper()) return result;
  throw InputError(
      fmt::format("under the base {}, the law of strength {:.6g} is not proper.", quote(base.name), law.strength));
}

// Each term meets the sum of those before it as a group meets a prior, so the arithmetic is that of `update`.
Posterior Conjugate::update(const std::vector<Term>& terms) const {
  const Family& family = *state_->family;
  const std::size_t width = family.shape().state;
  Point record(width + kLedgerWidth);
  Scratch scratch(width + kMetMode + family.shape().value);
  const Out block = scratch.view(1);
  const BlockColumn zeros{};
  std::optional<Point> inside;
  for (const Term& term : terms) {
    check_strength(term);
    if (term.strength == 0) continue;
    if (state_->is_interior(state_->checked(term.centre))) inside = term.centre;
    family.lift_points(Repeated(term.centre).first(1).block, &term.strength, block);
    double* const into = record.data();
    family.absorb(block, zeros.data(), &into);
  }
  const std::size_t coordinates = family.shape().value;
  const Point anywhere =
      inside.value_or(state_->is_scalar() ? Point{RangeMap(state_->maps.range).at(0)}
                                          : Point(coordinates, 1 / std::sqrt(static_cast<double>(coordinates))));
  family.meet({family.link(state_->link() == Link::kSimplex ? Point(coordinates, 1 / static_cast<double>(coordinates))
                                                            : anywhere)},
              Repeated(record).first(1).block, block);
  Posterior result{{{}, block[kMetStrength][0]}, record[width + kResidualColumn] + block[kMetResidual][0]};
  for (std::size_t j = 0; j < coordinates; ++j) result.centre.push_back(block[kMetMode + j][0]);
  return result;
}

double Conjugate::log_normaliser(const Term& law) const {
  const State& state = *state_;
  check_strength(law);
  if (state.is_scalar())
    return conjugate_density(*state.family, state.base, law.strength > 0 ? state.checked(law.centre)[0] : kUndefined,
                             law.strength)
        .log_mass();
  require_closed_form(state, law);
  if (state.link() == Link::kSphere) return state.family->normaliser(std::max(law.strength, kTiny)).log_z;
  if (law.strength == 0 || !state.is_interior(state.checked(law.centre))) return kInfinity;
  if (state.link() == Link::kSimplex) {
    double sum = -scaled_log_gamma(law.strength);
    for (const double share : law.centre) sum += scaled_log_gamma(law.strength * share);
    return sum;
  }
  const double factor =
      state.has_mean_base_on_hyperboloid() ? state.last_of_h(law.centre) * state.mean_length(law.strength) : 1;
  return state.family->normaliser(law.strength).log_z + std::log(factor);
}

double Conjugate::mean_of(const Term& law, const Function& function) const {
  return state_->density(law).mean(function);
}

Point Conjugate::mean(const Term& law) const {
  const State& state = *state_;
  if (state.is_scalar()) {
    const Density density = state.density(law);
    const double origin = density.peaks()[0].x;
    if (!state.maps.periodic) return {origin + density.mean([=](double x) { return x - origin; })};
    const double radian = (state.maps.range.upper - state.maps.range.lower) / kTurn;
    const double sine = density.mean([=](double x) { return std::sin((x - origin) / radian); });
    return {state.maps.wrapped(
        origin + radian * std::atan2(sine, density.mean([=](double x) { return std::cos((x - origin) / radian); })))};
  }
  require_closed_form(state, law);
  Point result = state.checked(law.centre);
  if (state.link() != Link::kHyperboloid) return result;
  const double length = state.mean_length(law.strength);
  for (double& x : result)
    x *= state.has_mean_base_on_hyperboloid() ? second_moment(state, law.strength) / length : length;
  return result;
}

double Conjugate::mean_deviance(const Term& law, const Point& from) const {
  const State& state = *state_;
  if (state.is_scalar()) return state.density(law).mean(deviance_from(*state.family, state.checked(from)[0]));
  require_closed_form(state, law);
  const double apart = law.strength > 0 ? deviance(from, law.centre) : 0;
  if (state.link() == Link::kSimplex) {
    double sum = apart - digamma_gap(law.strength);
    for (std::size_t j = 0; j < from.size(); ++j)
      sum += from[j] > 0 ? from[j] * digamma_gap(law.strength * law.centre[j]) : 0;
    return sum;
  }
  const double length = state.mean_length(law.strength);
  if (!state.has_mean_base_on_hyperboloid())
    return state.family->normaliser(std::max(law.strength, kTiny)).mean_deviance + length * apart;
  return second_moment(state, law.strength) * (1 + apart) / length -
         state.last_of_h(from) / (law.strength * state.last_of_h(law.centre)) - 1;
}

// The mean base is the time coordinate times the volume, and that coordinate averages cosh r times the centre's at a
// distance r.
double Conjugate::radius(const Term& law, double level) const {
  const State& state = *state_;
  if (!state.family->info().has_radius()) throw InputError("only a sphere or a hyperboloid has a radius.");
  check_strength(law);
  const bool on_sphere = state.link() == Link::kSphere;
  const auto p = static_cast<double>(state.maps.dimension);
  const auto log_density = [&](double r) {
    const double half = on_sphere ? std::sin(r / 2) : std::sinh(r / 2);
    return (p - 1) * std::log(on_sphere ? std::sin(r) : std::sinh(r)) - 2 * law.strength * half * half +
           (state.has_mean_base_on_hyperboloid() ? std::log(std::cosh(r)) : 0);
  };
  const double typical = std::min(std::asinh(std::sqrt(p / law.strength)), on_sphere ? kPi / 2 : kInfinity);
  return Density(in_batches(log_density), {0, on_sphere ? kPi : kInfinity}, {{typical, typical / std::sqrt(2 * p)}})
      .quantile(level, false);
}

double Conjugate::divergence(const Term& first, const Term& second) const {
  const auto exponent = [&](const Term& law) {
    return law.strength > 0 ? law.strength * mean_deviance(first, law.centre) : 0;
  };
  const double log_z = log_normaliser(second);
  return exponent(second) - exponent(first) + (std::isfinite(log_z) ? log_z : 0) - log_normaliser(first);
}

}  // namespace conjugo
