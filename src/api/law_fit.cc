// `Distribution::fit`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "analysis/pearson_fit.h"
#include "api/state.h"
#include "conjugo/laws.h"
#include "core/parallel.h"
#include "core/text.h"
#include "distributions/catalogue.h"
#include "distributions/evaluate.h"
#include "distributions/likelihood.h"
#include "distributions/sample.h"
#include "families/registry.h"
#include "special/blocks.h"

namespace conjugo {
namespace {

// Parameters under which every possible value has a density.
Point typical_parameters(const LawDefinition& law, double given) {
  Point parameters;
  for (const Parameter& parameter : law.parameters) {
    const double share = 1 / static_cast<double>(std::max<std::size_t>(law.width, 2));
    parameters.resize(parameters.size() + (parameter.is_vector ? law.width : 1),
                      parameter.is_given                          ? given
                      : parameter.kind == Parameter::kProbability ? share
                                                                  : 2);
  }
  return parameters;
}

// The rows that have no NaN. Throws InputError for one that the law cannot give.
Array possible_rows(const LawDefinition& law, const Array& x, double given) {
  Repeated typical(typical_parameters(law, given));
  const Range range = law.support_of ? Range() : law.support;
  const auto count_impossible = [&](In block, std::span<double> sums) {
    if (law.discrete || law.is_vector) {
      BlockColumn values;
      log_density(law, typical.first(block.rows), block, values.data());
      sums[0] += std::isfinite(std::reduce(values.data(), values.data() + block.rows)) ? 0 : 1;
      return;
    }
    const auto [least, greatest] = extremes_of({block[0], block.rows});
    const bool inside = least > std::max(range.lower, -kLargestNumber) || (law.has_atom && least == range.lower);
    sums[0] += inside && greatest < std::min(range.upper, kLargestNumber) ? 0 : 1;
  };
  if (x.rows() == 0 || average(x, 1, count_impossible)[0] == 0) return x;
  Point kept;
  for (std::size_t i = 0; i < x.rows(); ++i) {
    if (std::ranges::any_of(x.row(i), [](double v) { return std::isnan(v); })) continue;
    if (average({x.row(i), x.width()}, 1, count_impossible)[0] > 0) {
      throw InputError(fmt::format(
          "row {}, value {}: the {} law cannot be fitted to this, which is outside its range or on the edge.", i + 1,
          fmt::join(x.row(i).first(std::min<std::size_t>(x.width(), 8)), ":"), law.name));
    }
    kept.insert(kept.end(), x.row(i).begin(), x.row(i).end());
  }
  return {std::move(kept), x.width()};
}

// Each row is a group of the family, and the likeliest prior is the law's.
Point fit_as_groups(const LawDefinition& law, const Array& x, double precision) {
  const std::shared_ptr<const Family> family = make_family(law.hierarchy, {}, {x.width()});
  const FamilyInfo& info = family->info();
  DataOptions data{.family = law.hierarchy, .units = info.angular() ? "radians" : "", .log_marginal = false};
  if (info.link != Link::kSimplex) data.precision = fmt::to_string(precision);
  Table table;
  for (std::size_t j = 0; j < x.width(); ++j) {
    const auto cells = std::make_shared<Point>(x.rows());
    for (std::size_t i = 0; i < x.rows(); ++i) (*cells)[i] = x.row(i)[j];
    table.columns.push_back({data.value.emplace_back(fmt::format("x{}", j)), Numbers(*cells), cells});
  }
  auto [weight, centre, strength, spread] =
      fit(table.stream(), data, {.method = "ml", .results = {.columns = {"n"}}}).model.components[0];
  if (info.predictive.law == law.name) return info.predictive.parameters(centre[0], strength, precision);
  if (info.link == Link::kSimplex) {
    for (double& share : centre) share *= strength;
    centre.insert(centre.begin(), precision);
  } else {
    centre.insert(centre.end(), {strength, precision});
  }
  return centre;
}

Point estimate(const LawDefinition& law, const Array& x, const std::map<std::string, double>& fixed, double given) {
  Point parameters = !law.hierarchy.empty() ? fit_as_groups(law, x, given)
                     : law.estimate         ? law.estimate(x, given)
                                            : fit_pearson_type(law, x).parameters;
  const bool holds_more =
      std::ranges::any_of(law.parameters, [&](const Parameter& p) { return !p.is_given && fixed.contains(p.name); });
  if (!holds_more && (law.estimate_is_exact || !law.estimate)) return parameters;
  if (law.is_vector)
    throw InputError(
        fmt::format("the {} law is fitted whole, with no more of its parameters fixed than it needs.", law.name));
  if (!std::isfinite(log_likelihood(law, parameters, x))) {
    if (!holds_more)
      throw InputError(fmt::format("the values do not vary, so the {} law has no likeliest parameters.", law.name));
    parameters = typical_parameters(law, given);
  }
  std::vector<bool> free;
  for (const Parameter& parameter : law.parameters) {
    double& value = parameters[free.size()];
    value = fixed.contains(parameter.name) ? fixed.at(parameter.name) : std::isinf(value) ? 1e3 : value;
    free.push_back(!fixed.contains(parameter.name));
  }
  if (!std::isfinite(log_likelihood(law, parameters, x)))
    throw InputError(
        fmt::format("with those parameters fixed, no {} law was found that could give all the values.", law.name));
  return climb_likelihood(law, parameters, free, x);
}

}  // namespace

LawFit Distribution::fit(std::string_view name, const Array& x, const std::map<std::string, double>& fixed,
                         int threads) {
  validate_threads(threads);
  const LawDefinition& named = law_named(name);
  if (!named.is_vector && x.width() != 1) throw InputError(fmt::format("the {} law takes one number to a row.", name));
  const LawDefinition law = named.is_vector ? named.in_dimension(x.width()) : named;
  LawFit result{parameter_names(name)};
  for (const auto& [key, value] : fixed) {
    const Parameter& parameter =
        law.parameters[choose(key, result.names, fmt::format("the {} law has no parameter", name))];
    if (const std::string_view rule = broken_rule(parameter.kind, value); !rule.empty())
      throw InputError(fmt::format("{} is {}, and {}.", key, value, rule));
  }
  double given = 1;
  for (const Parameter& parameter : law.parameters) {
    if (!parameter.is_given) continue;
    if (!fixed.contains(parameter.name))
      throw InputError(fmt::format("a fit of the {} law needs its {}.", name, parameter.name));
    given = fixed.at(parameter.name);
  }
  Point found;
  with_threads(threads, [&] {
    const Array rows = possible_rows(law, x, given);
    if (rows.rows() == 0) throw InputError("there are no values to fit.");
    found = estimate(law, rows, fixed, given);
  });
  std::span<const double> rest = found;
  for (const Parameter& parameter : law.parameters) {
    const std::size_t width = parameter.is_vector ? law.width : 1;
    result.parameters.emplace_back(Point(rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(width)), width);
    rest = rest.subspan(width);
  }
  return result;
}

}  // namespace conjugo
