// The `update` verb.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "api/prior.h"
#include "api/results.h"
#include "api/state.h"
#include "core/text.h"
#include "fit/estimates.h"
#include "fit/given_prior.h"

namespace conjugo {
namespace {

std::string account_of(const Model& model) {
  const Component& prior = model.components[0];
  return fmt::format("Updated a {} prior, with centre {:.4g}{} and strength {:.4g}, for {} ({}).\n", model.family,
                     fmt::join(prior.centre | std::views::take(4), ":"), prior.centre.size() > 4 ? ":..." : "",
                     prior.strength, count_of(model.groups, "group"), count_of(model.rows, "row"));
}

Fit update_groups(const Accumulator& data, const UpdateOptions& options) {
  const Design& design = data.design();
  const Family& family = *design.family;
  const double level = options.results.level;
  const GivenPrior given = resolve_prior(options, design);
  const std::shared_ptr<const GroupTable> table = data.groups();
  const Results results(options.results.columns, kLogMarginal, design, *table);

  // The base shapes the posterior and the marginal likelihood, but not the mode or the strength.
  const std::optional<double> precision =
      design.precision_mode == PrecisionMode::kEstimated ? given.precision : design.common_precision;
  const Learned law = with_precision(design, *table, given.law, precision);
  Learned named = law;
  for (PriorNode& node : named.members | std::views::join)
    node.prior = {given.prior.centre, given.prior.strength, node.prior.precision};
  named.mode = {given.prior.centre, given.prior.strength, law.mode.precision};

  const EstimateColumns columns = results.estimate_columns();
  estimate(family, law, table->states, level,
           {.sd = columns.sd,
            .lower = columns.lower,
            .upper = columns.upper,
            .radius = columns.radius,
            .stride = columns.stride});
  estimate(family, named, table->states, level,
           {.estimate = columns.estimate, .shrinkage = columns.shrinkage, .stride = columns.stride});
  if (double* const values = results.cells(kLogMarginal)) log_marginals(design, *table, law.mode, values);
  for (std::size_t b = 0; results.cells(kStrength) != nullptr && b < table->states.blocks(); ++b) {
    double* const values = results.cells(kStrength) + b * kBlockRows;
    if (std::isinf(named.mode.strength)) {
      std::fill_n(values, kBlockRows, kInfinity);
    } else {
      family.strengths(named.mode, table->states.block(b), values);
    }
  }

  Fit result{to_model(data, *table, named, level), results.finish(law.mode.precision)};
  result.model.method = "given";
  result.model.base = given.base;
  result.model.precision_estimated = !precision;
  result.account = account_of(result.model);
  if (columns.estimate != nullptr &&
      std::any_of(columns.estimate, columns.estimate + table->states.rows(), [](double x) { return std::isnan(x); })) {
    result.model.status = Status::kZeroResultant;
    result.notices.emplace_back(
        "Where the rows and the prior cancel, the posterior is uniform and the estimate is left empty.");
  }
  if (given.was_uncertain) {
    result.notices.emplace_back(
        "The prior is the mode of a fitted model. These intervals take it for the truth, so they are narrower than "
        "that fit's.");
  }
  return result;
}

}  // namespace

void validate(const UpdateOptions& options, const Summary& summary) {
  validate_results(options.results);
  resolve_prior(options, summary.state().accumulator.design());
  if (!summary.state().accumulator.design().log_marginal)
    throw InputError("update needs a summary with DataOptions::log_marginal.");
}

Fit update(const Summary& summary, const UpdateOptions& options) {
  validate(options, summary);
  const Accumulator& data = summary.state().accumulator;
  return with_labels(data, options.results.threads, [&] { return update_groups(data, options); });
}

Fit update(ArrowArrayStream rows, DataOptions data, const UpdateOptions& options) {
  data.one_group = true;
  return update(summarize(rows, data, options.results.threads), options);
}

}  // namespace conjugo
