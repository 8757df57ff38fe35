#include "api/extensions.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <ranges>

#include "api/account.h"
#include "api/choices.h"
#include "api/decision_columns.h"
#include "api/diagnostics.h"
#include "api/prior.h"
#include "api/results.h"
#include "core/text.h"
#include "fit/extremes.h"
#include "fit/given_prior.h"
#include "numerics/differences.h"
#include "summary/accumulator.h"

namespace conjugo {
namespace {

constexpr const char* kNotAFit = "the model is not that of a fit of this family.";

// A linear function of the terms of Prior::centre.
using Combination = std::vector<std::pair<std::size_t, double>>;

struct Normal {
  double weight = 0;
  double mean = 0;
  double variance = 0;
};

// One normal law for each strength of the grid, or one for all of a Gaussian posterior.
std::vector<Normal> laws_of(const WholeFit& fit, const Combination& combination) {
  const Learned& learned = fit.learned;
  const auto value = [&](const Prior& prior) {
    double sum = 0;
    for (const auto& [j, factor] : combination) {
      const double gap = prior.centre[j] - learned.mode.centre[j];
      sum += factor * (j == 0 && fit.design.family->info().periodic() ? std::remainder(gap, kTurn) : gap);
    }
    return sum;
  };
  std::vector<Normal> laws;
  double last_strength = kUndefined;
  const std::vector<MemberNodes> at_mode{{{learned.mode, 1}}};
  for (const auto& [prior, weight] : (learned.mode.spread.empty() ? learned.members : at_mode) | std::views::join) {
    const double strength = prior.strength / prior.precision;
    if (laws.empty() || (learned.mixture.empty() && std::abs(strength / last_strength - 1) > 1e-9)) laws.emplace_back();
    last_strength = strength;
    double variance = 0;
    for (const auto& [i, first] : combination) {
      for (const auto& [j, second] : combination)
        variance += first * second * prior.spread[i * prior.centre.size() + j];
    }
    laws.back() = {laws.back().weight + weight, laws.back().mean + weight * value(prior),
                   laws.back().variance + weight * (variance + value(prior) * value(prior))};
  }
  for (Normal& law : laws) {
    law.mean /= law.weight;
    law.variance = std::max(law.variance / law.weight - law.mean * law.mean, kTiny);
    for (const auto& [j, factor] : combination) law.mean += factor * learned.mode.centre[j];
  }
  return laws;
}

// Adds one coordinate.
void describe(const Law& normal, const std::vector<Normal>& laws, double unit, Coefficient& coefficient) {
  Scratch scratch(Mixtures::kColumns * laws.size() + 4);
  const Out results = scratch.view(1);
  const Out members = results.from(4);
  const double total =
      std::transform_reduce(laws.begin(), laws.end(), 0.0, std::plus(), [](const Normal& law) { return law.weight; });
  for (std::size_t j = 0; j < laws.size(); ++j) {
    const Out member = members.from(Mixtures::kColumns * j);
    member[0][0] = laws[j].weight / total;
    member[1][0] = laws[j].mean;
    member[2][0] = laws[j].variance;
  }
  normal.describe({members, laws.size()}, results[0], results[1]);
  normal.interval({members, laws.size()}, results[2], results[3]);
  std::size_t column = 0;
  for (Point* cells : {&coefficient.estimate, &coefficient.sd, &coefficient.lower, &coefficient.upper})
    cells->push_back(unit * results[column++][0]);
}

// The intercept, and then one for each slope.
std::vector<Coefficient> named_after(std::span<const Covariate> columns) {
  std::vector<Coefficient> named(1);
  for (const Covariate& column : columns) {
    for (std::size_t j = 1; j <= column.slopes(); ++j)
      named.push_back({column.name,
                       column.is_factor() ? column.levels[j] : "",
                       column.is_factor() ? column.levels[0] : "",
                       column.mean,
                       column.scale,
                       {},
                       {},
                       {},
                       {},
                       column.is_factor() ? column.shares[j] : 0});
  }
  return named;
}

// Slopes that are angles are in the user's units.
double slope_unit(const Design& design, const Structure& structure) { return structure.bends ? 1 : design.unit(); }

std::vector<Coefficient> scalar_coefficients(const WholeFit& fit, const Law& normal) {
  const Structure& structure = fit.learned.structure;
  std::vector<Coefficient> all = named_after(std::span(structure.covariates.columns).first(fit.design.covariates));
  Combination intercept{{0, 1}};
  for (std::size_t c = 1; c < structure.components; ++c)
    intercept.emplace_back(structure.offsets(c) + Structure::kCentre, fit.learned.mixture[c].weight);
  for (std::size_t j = 1; j < all.size(); ++j) {
    describe(normal, laws_of(fit, {{j, 1}}), slope_unit(fit.design, structure) / all[j].scale, all[j]);
    if (!structure.bends && all[j].at != 0) intercept.emplace_back(j, -all[j].at / all[j].scale);
  }
  describe(normal, laws_of(fit, intercept), fit.design.unit(), all[0]);
  if (fit.design.family->info().angular()) {
    const double turns = std::floor(all[0].estimate[0] / fit.design.turn);
    for (Point* cells : {&all[0].estimate, &all[0].lower, &all[0].upper}) (*cells)[0] -= turns * fit.design.turn;
  }
  return all;
}

// In the coordinates of a unit vector. A centre can move only across itself.
std::vector<Coefficient> sphere_coefficients(const SphereRegression& sphere, const Law& normal) {
  std::vector<Coefficient> all = named_after(sphere.regressors.covariates.columns);
  for (Index j = 0; j < sphere.coefficients.rows(); ++j) {
    for (Index k = 0; k < sphere.coefficients.cols(); ++k) {
      const double across = all[j].level.empty() ? 1 - std::pow(sphere.coefficients(0, k), 2) : 1;
      describe(normal, {{1, sphere.coefficients(j, k), std::max(sphere.covariance(j, j) * across, kTiny)}},
               1 / all[j].scale, all[j]);
    }
  }
  return all;
}

// With their coefficients, by coordinate. The first row is the intercept's.
std::pair<Covariates, Matrix> covariates_in(const Model& model, Index coordinates) {
  Covariates covariates;
  Matrix values(std::max<Index>(std::ssize(model.coefficients), 1), coordinates);
  for (Index j = 0; j < std::ssize(model.coefficients); ++j) {
    const Coefficient& one = model.coefficients[j];
    if (std::ssize(one.estimate) != coordinates || one.column.empty() != (j == 0) || j > 2 * Index{kMostLevels} ||
        !to_vector(one.estimate).allFinite() || !(one.scale > 0))
      throw InputError("the model's coefficients are not those of a fit of this family.");
    values.row(j) = to_vector(one.estimate) * one.scale;
    if (j == 0) continue;
    if (covariates.columns.empty() || covariates.columns.back().name != one.column || one.level.empty() ||
        !covariates.columns.back().is_factor())
      covariates.columns.push_back({.name = one.column, .mean = one.at, .scale = one.scale});
    if (one.level.empty()) continue;
    Covariate& factor = covariates.columns.back();
    if (factor.levels.empty()) std::tie(factor.levels, factor.shares) = std::pair(std::vector{one.baseline}, Point{1});
    factor.levels.push_back(one.level);
    factor.shares.push_back(one.share);
    factor.shares[0] -= one.share;
  }
  return {covariates, values};
}

void set_scalar_prior(const Model& model, const Covariates& covariates, const Matrix& coefficients, WholeFit& given) {
  Learned& learned = given.learned;
  Structure& structure = learned.structure = {given.design.family->info(), covariates};
  for (Index j = 1; j < coefficients.rows(); ++j)
    learned.mode.centre.push_back(coefficients(j, 0) / slope_unit(given.design, structure));
  if (const auto& trend = model.size_trend) {
    structure.covariates.columns.push_back(
        {.mean = trend->at, .scale = trend->scale, .range = {trend->lowest, trend->highest}});
    structure.size_trend = true;
    learned.mode.centre.insert(learned.mode.centre.end(),
                               {trend->centre * trend->scale, trend->strength * trend->scale});
  }
  structure.components = learned.mixture.size();
  learned.mode = structure.with_components(learned.mode, learned.mixture);
  learned.members = {{{learned.mode, 1}}};
}

// One row says nothing of a group's spread, so each keeps that of the prior.
std::shared_ptr<const GroupTable> with_one_row_each(const Family& family, const GroupTable& table) {
  const std::size_t groups = table.states.rows();
  const auto single = std::make_shared<GroupTable>(Blocks(table.states.width(), groups), Blocks(kLedgerWidth, groups),
                                                   Blocks(table.carried.width(), groups));
  for (std::size_t i = 0; i < groups; ++i) {
    for (std::size_t j = 0; j < kLedgerWidth; ++j) single->ledger.at(i, j) = j == kRowsColumn ? 1 : 0;
    single->carried.copy_row(i, table.carried, i);
  }
  std::array<BlockColumn, 2> cells;
  cells[0].fill(family.unlink(std::array{0.0})[0]);
  cells[1].fill(1);
  for (std::size_t b = 0; b < single->states.blocks(); ++b)
    family.lift_points({cells[0].data(), single->states.block(b).rows}, cells[1].data(), single->states.block(b));
  return single;
}

double precision_under(const Model& model, const Design& design) {
  if (design.precision_mode != PrecisionMode::kEstimated) return design.common_precision;
  if (!model.precision) throw InputError("the model holds no precision for these rows. Give it as for the fit.");
  return *model.precision;
}

}  // namespace

void add_extensions(const WholeFit& fit, Model& model) {
  const Structure& structure = fit.learned.structure;
  if (fit.design.covariates > 0) {
    const std::unique_ptr<Law> normal = normal_law({.level = model.level});
    model.coefficients = fit.sphere ? sphere_coefficients(*fit.sphere, *normal) : scalar_coefficients(fit, *normal);
  }
  if (structure.size_trend) {
    const Covariate& size = structure.covariates.columns.back();
    const Point& terms = fit.learned.mode.centre;
    model.size_trend = {terms[structure.trend() - 1] / size.scale,
                        terms[structure.trend()] / size.scale,
                        size.mean,
                        size.scale,
                        size.range.lower,
                        size.range.upper};
  }
  model.dispersion = fit.dispersion;
  if (!fit.spreads) return;
  model.spreads = fit.spreads->prior;
  model.precision.reset();
  model.precision_estimated = true;
}

WholeFit whole_fit_of(const Model& model, const Accumulator& data) {
  WholeFit given{
      design_for({.base = model.base == data.design().family->info().bases[0].name ? "" : model.base}, data.design()),
      data.groups(), model.dispersion};
  const Family& family = *given.design.family;
  if (model.spreads && given.design.unobserved) {
    given.design.keyed = true;
    given.table = with_one_row_each(family, *given.table);
  }
  if (model.spreads && !has_spreads(given.design))
    throw InputError(
        "the model gives each group a spread of its own, so it needs unweighted replicate rows and no precision.");
  if (model.components.empty() || model.components.size() > kMostComponents ||
      (model.dispersion != 1 && family.info().scatter == Scatter::kNothing) ||
      (family.scalar() == nullptr && (model.size_trend || family.vector() == nullptr ||
                                      (!model.coefficients.empty() && family.info().link != Link::kSphere))))
    throw InputError(kNotAFit);
  if (model.spreads) given.spreads = {*model.spreads};
  Learned& learned = given.learned;
  learned.plug_in = true;
  for (const Component& component : model.components) {
    if (!(component.weight > 0 && component.weight <= 1))
      throw InputError("a component's weight must be above 0 and at most 1.");
    learned.mixture.push_back({checked_prior(component, given.design), component.weight});
  }
  const auto [covariates, coefficients] = covariates_in(model, std::ssize(learned.mixture[0].prior.centre));
  const Regressors regressors = regressors_under(covariates, data, *given.table);
  given.rescale();
  // The limits of the strength are reached long before the ends of floating point.
  const double size = std::max(survey(*given.table).total_size, 1.0);
  for (PriorNode& part : learned.mixture) {
    part.prior.precision = precision_under(model, given.design);
    part.prior.strength = std::clamp(part.prior.strength, 1 / kLargestNumber, 1e30 * part.prior.precision * size);
  }
  learned.mode = learned.mixture[0].prior;

  std::shared_ptr<const GroupTable> table = given.table;
  if (family.scalar() != nullptr) {
    set_scalar_prior(model, covariates, coefficients, given);
  } else {
    for (std::size_t c = 0; c < learned.mixture.size(); ++c) {
      learned.members.push_back({{learned.mixture[c].prior, 1}});
      learned.component_of_member.push_back(c);
    }
    if (regressors.design)
      table = given.sphere.emplace(SphereRegression{regressors, coefficients, {}, false}).turned(*table);
  }
  given.groups.states = {table, &table->states};
  given.describe_groups(regressors);
  return given;
}

WholeFit uncertain_fit_of(const Model& model, const Accumulator& data) {
  WholeFit fit = whole_fit_of(model, data);
  if (model.method != "bayes" || model.nodes.empty() || fit.sphere) return fit;
  const Family& family = *fit.design.family;
  Learned& learned = fit.learned;
  const std::size_t size = learned.mode.centre.size();
  const bool by_component = family.scalar() == nullptr && learned.mixture.size() > 1;
  const std::size_t spread = family.scalar() != nullptr ? size * size : family.info().has_radius() ? 1 : size;
  learned.members.clear();
  learned.component_of_member.clear();
  if (family.scalar() == nullptr && !by_component) learned.mixture.clear();
  learned.plug_in = false;
  for (const IntegrationNode& node : model.nodes) {
    if (node.prior.centre.size() != fit.design.value.size()) throw InputError(kNotAFit);
    Prior prior{family.link(fit.design.to_radians(node.prior.centre)), node.prior.strength, learned.mode.precision,
                node.spread};
    if (family.info().link == Link::kLog)
      prior.centre[0] = std::clamp(prior.centre[0], -200.0, 200.0);  // a share may round to 1
    if (node.precision && fit.design.precision_mode == PrecisionMode::kEstimated) prior.precision = *node.precision;
    if (family.scalar() != nullptr) prior.centre.insert(prior.centre.end(), node.terms.begin(), node.terms.end());
    if (prior.centre.size() != size || !to_vector(prior.centre).allFinite() ||
        (!prior.spread.empty() && prior.spread.size() != spread) ||
        !(node.prior.weight >= 0 && prior.strength > 0 && prior.precision > 0) ||
        node.member > learned.members.size() ||
        (by_component && !(node.terms.size() == 1 && node.terms[0] >= 0 &&
                           node.terms[0] < static_cast<double>(learned.mixture.size()))))
      throw InputError(kNotAFit);
    if (node.member == learned.members.size()) {
      learned.members.emplace_back();
      if (by_component) learned.component_of_member.push_back(static_cast<std::size_t>(node.terms[0]));
    }
    learned.members[node.member].push_back({std::move(prior), node.prior.weight});
  }
  for (std::size_t c = 0; by_component && c < learned.mixture.size(); ++c) {
    if (std::ranges::count(learned.component_of_member, c) == 0) throw InputError(kNotAFit);
    if (model.components[c].spread.size() == spread) learned.mixture[c].prior.spread = model.components[c].spread;
  }
  return fit;
}

Fit update_extended(const Model& model, const Accumulator& data, const ResultOptions& options) {
  const WholeFit given = whole_fit_of(model, data);
  const Results results(options.columns, {kLogMarginal}, given.design, *given.table);
  given.estimate(interval_options(options), results.estimate_columns());
  Buffer<double> marginals = log_marginals_under(*given.design.family, given.learned, given.groups);
  add_ledger_terms(given.design, *given.table, given.learned.mode.precision, marginals.data());
  const std::size_t groups = given.table->states.rows();
  if (results.cells(kLogMarginal) != nullptr) std::copy_n(marginals.data(), groups, results.cells(kLogMarginal));

  Fit result{model, require_results(results.finish(given.learned.mode.precision), given.design)};
  Model& own = result.model;
  own.method = "given";
  own.level = options.level;
  own.log_marginal = std::reduce(marginals.data(), marginals.data() + groups);
  own.groups = static_cast<std::int64_t>(groups);
  own.rows = data.rows();
  own.rows_skipped = data.rows_skipped();
  own.nodes.clear();
  result.account = fmt::format("Updated a fitted {} model for {} ({}).\n", own.family, count_of(own.groups, "group"),
                               count_of(own.rows, "row"));
  add_decisions(given, options, result.groups);
  result.account += account_of_decisions(options, result.groups);
  if (options.diagnostics) result.diagnostics = diagnostics_of(given);
  if (model.method == "bayes" || model.method == "adm") result.notices.emplace_back(kPriorIsMode);
  return result;
}

}  // namespace conjugo
