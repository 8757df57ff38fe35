#include "api/model_fit.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <ranges>

#include "api/account.h"
#include "api/choices.h"
#include "api/decision_columns.h"
#include "api/diagnostics.h"
#include "api/extensions.h"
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
