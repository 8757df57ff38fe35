// The `predict` verb.
#include <fmt/format.h>

#include <numeric>

#include "analysis/joint.h"
#include "analysis/marginals.h"
#include "api/account.h"
#include "api/columns.h"
#include "api/decision_columns.h"
#include "api/model_fit.h"
#include "api/state.h"
#include "api/update.h"
#include "core/text.h"

namespace conjugo {
namespace {

constexpr int kMostJointDraws = 10'000;
constexpr double kMostDrawnCells = 1e9;

// The precision of each group's next row, or one for all; empty for that which the fit estimated. Nothing if it is not
// known.
std::optional<Point> next_sizes(const Accumulator& data, const PredictOptions& options) {
  const Design& design = data.design();
  if (options.next_precision) return Point{*options.next_precision};
  const bool is_carried = design.carried.size() > design.covariates;
  if (!is_carried && design.row_precision.column.empty()) return fixed_sizes(design);
  if (!is_carried && !design.unobserved) return std::nullopt;
  const std::shared_ptr<const GroupTable> table = data.groups();
  Point sizes(table->states.rows());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    sizes[i] = is_carried ? table->carried.at(i, design.covariates) : table->states.at(i, 0);
    if (!(sizes[i] >= 1 / kLargestNumber))
      throw InputError(fmt::format("column {} must be above 0 for every group.",
                                   quote(is_carried ? design.carried.back().name : design.row_precision.column)));
  }
  return sizes;
}

// Of the one conjugate law that has the same two moments.
Column strengths_of(const WholeFit& fit) {
  const ScalarFamily& family = *fit.design.family->scalar();
  const std::unique_ptr<Law> law = family.info().posterior_law({});
  Point strengths(fit.groups.states->blocks() * kBlockRows);
  for_posteriors(fit, *law, [&](std::size_t b, const Posteriors& /*posteriors*/, Mixtures mixtures) {
    Scratch scratch(Mixtures::kColumns + 1);
    const Out single = scratch.view(mixtures.block.rows);
    place_in(single, 0) = 1;
    law->collapse(mixtures, single.from(1));
    terms_of(family, *law, single, single[Mixtures::kColumns], &strengths[b * kBlockRows]);
  });
  strengths.resize(fit.groups.rows());
  return column_of("strength", std::move(strengths));
}

void add_draws(const WholeFit& fit, const PredictOptions& options, Table& table) {
  const Design& design = fit.design;
  const std::size_t groups = fit.groups.rows();
  const std::size_t width = design.value.size();
  const std::size_t columns = options.draws * width;
  if (static_cast<double>(groups) * static_cast<double>(columns) > kMostDrawnCells)
    throw InputError("the draws would fill more than a billion cells, which is the limit.");
  std::vector<std::size_t> all(groups);
  std::iota(all.begin(), all.end(), 0);
  const auto cells = std::make_shared<Buffer<double>>(groups * columns);
  Joint(fit, options.draws, options.results.seed)
      .draw(all, 0, [&](std::size_t first, std::size_t count, std::span<double> values) {
        for (std::size_t cell = 0; cell < count * columns; ++cell)
          (*cells)[cell % columns * groups + first + cell / columns] =
              design.family->info().angular() ? design.from_radians(values[cell]) : values[cell];
      });
  for (std::size_t j = 0; j < columns; ++j) {
    const std::string suffix = design.family->scalar() == nullptr ? "_" + design.value[j % width] : "";
    table.columns.push_back(
        {fmt::format("draw_{}{}", j / width + 1, suffix), Numbers(cells->data() + j * groups, groups), cells});
  }
}

// A trend in size is then taken at the size to come, or else at a typical one.
WholeFit as_new_groups(WholeFit fit, const std::optional<Point>& sizes) {
  if (fit.learned.structure.size_trend) {
    const Covariate& log_size = fit.learned.structure.covariates.columns.back();
    const auto design = std::make_shared<Blocks>(fit.groups.design->width(), fit.groups.rows());
    for (std::size_t i = 0; i < design->rows(); ++i) {
      design->copy_row(i, *fit.groups.design, i);
      design->at(i, design->width() - 1) =
          sizes ? log_size.standardised(std::log((*sizes)[sizes->size() == 1 ? 0 : i] / fit.dispersion)) : 0;
    }
    fit.groups.design = design;
  }
  return without_data(std::move(fit));
}

Fit predict_groups(const Accumulator& data, const PredictOptions& options) {
  const Design& design = data.design();
  const Model model = prior_as_model(options.prior, design);
  const std::optional<Point> sizes = next_sizes(data, options);
  WholeFit fit = uncertain_fit_of(model, data);
  ResultOptions results = options.results;
  if (design.unobserved) {
    const bool is_named =
        options.next_precision || design.carried.size() > design.covariates || !design.row_precision.column.empty();
    fit = as_new_groups(std::move(fit), is_named ? sizes : std::nullopt);
    if (results.columns.empty()) results.columns = {"estimate", "sd", "lower", "upper"};
  }
  Fit result{model, require_results(estimates_of(fit, results), design)};
  const bool has_rows = design.family->scalar() != nullptr && design.family->info().has_constants;
  if (design.unobserved && options.results.columns.empty()) result.groups.columns.push_back(strengths_of(fit));
  add_decisions(fit, options.results, result.groups);
  if (sizes && has_rows && options.results.columns.empty()) add_next_rows(fit, *sizes, results.level, result.groups);
  if (options.draws > 0) add_draws(fit, options, result.groups);
  result.account =
      fmt::format("Applied a {} prior to {}{}.\n", model.family,
                  count_of(static_cast<std::int64_t>(fit.groups.rows()), design.unobserved ? "new group" : "group"),
                  fit.learned.plug_in ? "" : ", with the uncertainty of the fit that learned it");
  result.account += account_of_decisions(results, result.groups);
  if (fit.learned.plug_in && (model.method == "bayes" || model.method == "adm"))
    result.notices.emplace_back(kPriorIsMode);
  return result;
}

}  // namespace

DataOptions data_for(const PriorOptions& prior, DataOptions data) {
  if (prior.prior_model.empty()) {
    if (data.family.empty() && !data.own) throw InputError("a prior that is not a model needs --family.");
    return data;
  }
  const Model model = Model::from_json(prior.prior_model);
  if (data.family.empty() && !data.own) {
    data.family = model.family;
    if (!model.family_definition.empty()) data.own = OwnFamily::from_json(model.family_definition);
  }
  if (data.units.empty()) data.units = model.units;
  for (const Coefficient& one :
       data.covariates.empty() && data.factors.empty() ? model.coefficients : std::vector<Coefficient>()) {
    std::vector<std::string>& names = one.level.empty() ? data.covariates : data.factors;
    if (!one.column.empty() && std::ranges::count(names, one.column) == 0) names.push_back(one.column);
  }
  return data;
}

void validate(const PredictOptions& options, const Summary& summary) {
  const Design& design = summary.state().accumulator.design();
  validate_results(options.results);
  validate_decisions(options.results, design);
  prior_as_model(options.prior, design);
  if (design.family->scalar() == nullptr && design.family->vector() == nullptr)
    throw InputError("predict needs a family of your own to have one coordinate.");
  if (options.next_precision || design.carried.size() > design.covariates)
    validate_next_precision(options.next_precision.value_or(1), design);
  if (options.draws < 0 || options.draws > kMostJointDraws)
    throw InputError(fmt::format("--draws must be from 0 to {}.", fmt::group_digits(kMostJointDraws)));
}

Fit predict(const Summary& summary, const PredictOptions& options) {
  validate(options, summary);
  const Accumulator& data = summary.state().accumulator;
  return with_labels(data, options.results.threads, [&] { return predict_groups(data, options); });
}

}  // namespace conjugo
