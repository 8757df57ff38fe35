// The `update` verb.
#include "api/update.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "analysis/conjugate_state.h"
#include "api/account.h"
#include "api/columns.h"
#include "api/decision_columns.h"
#include "api/diagnostics.h"
#include "api/model_fit.h"
#include "api/state.h"
#include "core/parallel.h"
#include "core/text.h"
#include "fit/estimates.h"
#include "fit/given_prior.h"
#include "summary/leave_out.h"

namespace conjugo {
namespace {

// Groups to a task, where each takes quadrature.
constexpr std::size_t kSlowChunk = 32;

class Updater {
 public:
  Updater(const UpdateOptions& options, const Design& design, const GroupTable& groups)
      : options_(options), design_(design), given_(resolve_prior(options, design)), under_base_(design) {
    under_base_.family = given_.family;
    law_ = with_precision(under_base_, groups, given_.law, given_.variance ? 1 : given_.precision);
    named_ = law_;
    for (PriorNode& node : named_.members | std::views::join)
      node.prior = {given_.prior.centre, given_.prior.strength, node.prior.precision};
    named_.mode = {given_.prior.centre, given_.prior.strength, law_.mode.precision};
  }

  const GivenPrior& given() const { return given_; }
  const Learned& named() const { return named_; }

  WholeFit applied_to(const std::shared_ptr<const GroupTable>& groups) const {
    return {.design = under_base_, .table = groups, .learned = law_, .groups = {{groups, &groups->states}}};
  }

  // Fills in `marginals` too, and gives whether some posterior has no direction.
  std::pair<Table, bool> posteriors(const GroupTable& groups, Point& marginals) const {
    marginals.resize(groups.states.blocks() * kBlockRows);
    if (given_.variance) return {with_unknown_variance(options_, design_, given_, groups, marginals.data()), false};
    const Results results(options_.results.columns, {kStrength, kLogMarginal}, design_, groups);
    const Blocks met = meetings(*design_.family, named_.mode, groups.states);
    log_marginals(under_base_, groups, law_.mode, marginals.data());
    if (design_.family->vector() == nullptr && design_.family->scalar() == nullptr) {
      modes_alone(groups.states, met, results.estimate_columns());
    } else {
      estimate_under_base(groups.states, results.estimate_columns());
    }
    if (design_.family->vector() != nullptr && !given_.base.closed)
      move_to_base(met, results.cells(kRadius), marginals);
    bool cancels = false;
    for (std::size_t i = 0; i < met.rows(); ++i) {
      cancels = cancels || std::isnan(met.at(i, kMetMode));
      if (results.cells(kStrength) != nullptr) results.cells(kStrength)[i] = met.at(i, kMetStrength);
      if (results.cells(kLogMarginal) != nullptr) results.cells(kLogMarginal)[i] = marginals[i];
    }
    Table table = results.finish(law_.mode.precision);
    if (options_.information) table.columns.push_back(information(groups.states));
    const WholeFit whole = applied_to({std::shared_ptr<void>(), &groups});
    add_decisions(whole, options_.results, table);
    if (options_.predictive || options_.next_precision) {
      const std::optional<double> precision = next_precision(options_, design_, given_);
      add_next_rows(whole, precision ? Point{*precision} : Point(), options_.results.level, table);
    }
    return {table, cancels && !design_.family->maps().has_dual};
  }

 private:
  // The base shapes the posterior, but not the mode.
  void estimate_under_base(const Blocks& states, EstimateColumns columns) const {
    const IntervalOptions interval = interval_options(options_.results);
    if (given_.law.centre != given_.prior.centre || given_.law.strength != given_.prior.strength) {
      estimate(*design_.family, named_, states, interval,
               {.estimate = columns.estimate, .shrinkage = columns.shrinkage});
      columns.estimate = columns.shrinkage = nullptr;
    }
    estimate(*given_.family, law_, states, interval, columns);
  }

  void modes_alone(const Blocks& states, const Blocks& met, EstimateColumns columns) const {
    for (std::size_t i = 0; i < met.rows(); ++i) {
      for (std::size_t j = 0; columns.estimate != nullptr && j < design_.value.size(); ++j)
        columns.estimate[j * columns.stride + i] = met.at(i, kMetMode + j);
      if (columns.shrinkage != nullptr) columns.shrinkage[i] = 1 / (1 + states.at(i, 0) / given_.prior.strength);
    }
  }

  // From a hyperboloid's volume to its mean base.
  void move_to_base(const Blocks& met, double* radii, Point& marginals) const {
    if (std::isinf(given_.prior.strength)) return;
    const Conjugate under(design_.family, given_.base);
    const Conjugate usual(design_.family, base_of(design_, ""));
    const auto change = [&](const Term& law) { return under.log_normaliser(law) - usual.log_normaliser(law); };
    const double before = change(prior_term());
    for_chunks(met.rows(), kSlowChunk, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        marginals[i] += change(term_in(met, i)) - before;
        if (radii != nullptr) radii[i] = under.radius(term_in(met, i), options_.results.level);
      }
    });
  }

  Term prior_term() const { return {design_.family->unlink(given_.prior.centre), given_.prior.strength}; }

  Column information(const Blocks& states) const {
    const Conjugate laws(design_.family, given_.base);
    const Blocks own = meetings(*design_.family, {given_.prior.centre, 0, law_.mode.precision}, states);
    const Term prior = prior_term();
    Point values(states.rows(), kInfinity);
    for_chunks(std::isinf(prior.strength) ? 0 : values.size(), kSlowChunk, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const Term data = term_in(own, i);
        values[i] = laws.information(prior, std::isnan(data.centre[0]) ? Term() : data);
      }
    });
    return column_of("information", std::move(values));
  }

  const UpdateOptions& options_;
  const Design& design_;
  GivenPrior given_;
  Design under_base_;
  Learned law_;
  Learned named_;
};

void add_notices(const GivenPrior& given, const FamilyInfo& info, Fit& result) {
  if (result.model.status == Status::kZeroResultant)
    result.notices.emplace_back(
        "Where the rows and the prior cancel, the posterior is uniform and the estimate is left empty.");
  if (given.was_uncertain) result.notices.emplace_back(kPriorIsMode);
  if (!given.is_proper) {
    result.notices.push_back(fmt::format(
        "The prior is not proper under the base {}, so there is no marginal likelihood. The posteriors are proper.",
        quote(given.base.name)));
  }
  if (!info.has_constants && std::isfinite(result.model.log_marginal)) result.notices.emplace_back(kNoConstants);
}

Fit update_groups(const Accumulator& data, const UpdateOptions& options, std::vector<std::size_t>& group_of_row) {
  const Design& design = data.design();
  const std::shared_ptr<const GroupTable> groups = data.groups();
  const Updater updater(options, design, *groups);
  const GivenPrior& given = updater.given();
  Point marginals;
  auto [table, cancels] = updater.posteriors(*groups, marginals);
  if (options.leave_one_out) {
    KeptRows rows = data.kept_rows();
    Point without;
    std::tie(table, cancels) =
        updater.posteriors(*without_each_row(*design.family, rows, groups->states.rows()), without);
    without.resize(rows.group.size());
    for (std::size_t i = 0; i < without.size(); ++i) without[i] = marginals[rows.group[i]] - without[i];
    table.columns.insert(table.columns.begin(), column_of("row", std::move(rows.number)));
    table.columns.push_back(column_of("log_predictive", std::move(without)));
    group_of_row = std::move(rows.group);
  }

  Fit result{to_model(data, *groups, updater.named(), options.results.level), table};
  Model& model = result.model;
  model.method = "given";
  model.base = given.base.name;
  model.status = cancels ? Status::kZeroResultant : Status::kOk;
  model.log_marginal = std::reduce(marginals.data(), marginals.data() + groups->states.rows());
  model.precision_estimated = !given.precision && !given.variance;
  model.variance_prior = given.variance;
  if (given.prior.strength == 0) model.components[0].centre = {kUndefined};
  if (given.variance) model.precision.reset();
  if (given.variance || given.prior.strength == 0) model.nodes.clear();
  result.account = fmt::format("Updated a {} prior, with {}strength {:.4g}, for {} ({}).\n{}", model.family,
                               given.prior.strength == 0 ? "" : "centre " + centre_text(model) + " and ",
                               given.prior.strength, count_of(model.groups, "group"), count_of(model.rows, "row"),
                               options.leave_one_out ? "Each line is a row's group without that row.\n" : "");
  result.account += account_of_decisions(options.results, result.groups);
  if (options.results.diagnostics) result.diagnostics = diagnostics_of(updater.applied_to(groups));
  if (result.diagnostics && (given.variance || !given.is_proper)) result.diagnostics->prior_density = nullptr;
  add_notices(given, design.family->info(), result);
  return result;
}

// A model that is not plain, where nothing is asked for that needs one conjugate prior.
std::optional<Model> extended_model(const UpdateOptions& options, const Design& design) {
  if (options.prior_model.empty() || !options.prior.empty() || options.leave_one_out || options.information ||
      options.predictive || options.next_precision)
    return std::nullopt;
  Model model = matching_model(options, design);
  return model.is_plain() ? std::nullopt : std::optional(std::move(model));
}

}  // namespace

Blocks meetings(const Family& family, const Prior& prior, const Blocks& states) {
  Blocks met(kMetMode + family.shape().value, states.rows());
  const Point centre = family.unlink(prior.centre);
  for_chunks(states.blocks(), states.blocks() < 8 * kChunkBlocks ? 1 : kChunkBlocks,
             [&](std::size_t begin, std::size_t end) {
               for (std::size_t b = begin; b < end; ++b) {
                 if (std::isinf(prior.strength)) {
                   std::fill_n(met.block(b)[kMetStrength], kBlockRows, kInfinity);
                   for (std::size_t j = 0; j < centre.size(); ++j)
                     std::fill_n(met.block(b)[kMetMode + j], kBlockRows, centre[j]);
                 } else {
                   family.meet(prior, states.block(b), met.block(b));
                 }
               }
             });
  return met;
}

void validate(const UpdateOptions& options, const Summary& summary) {
  const Design& design = summary.state().accumulator.design();
  validate_results(options.results);
  validate_decisions(options.results, design);
  if (!design.log_marginal) throw InputError("update needs a summary with DataOptions::log_marginal.");
  if (extended_model(options, design)) return;
  const GivenPrior given = resolve_prior(options, design);
  if (asks_for_decisions(options.results) &&
      (given.variance || (design.family->vector() != nullptr && !given.base.closed)))
    throw InputError(
        "thresholds and --conflict are not offered under a prior on the variance, or a vector's under another base.");
  if (options.leave_one_out && !(design.keeps_rows && design.keyed))
    throw InputError("leaving rows out needs a summary of groups, with DataOptions::keep_rows.");
  if (options.predictive || options.next_precision) next_precision(options, design, given);
  if (!given.precision && (options.information || (design.family->vector() != nullptr && !given.base.closed)))
    throw InputError(fmt::format("{} needs a known precision. Give it with --precision.",
                                 options.information ? "--information" : "that base"));
}

Fit update(const Summary& summary, const UpdateOptions& options) {
  validate(options, summary);
  const Accumulator& data = summary.state().accumulator;
  if (const std::optional<Model> model = extended_model(options, data.design()))
    return with_labels(data, options.results.threads, [&] { return update_extended(*model, data, options.results); });
  std::vector<std::size_t> group_of_row;
  return with_labels(
      data, options.results.threads, [&] { return update_groups(data, options, group_of_row); }, group_of_row);
}

Fit update(ArrowArrayStream rows, DataOptions data, const UpdateOptions& options) {
  data.one_group = true;
  data.keep_rows = options.leave_one_out;
  return update(summarize(rows, data, options.results.threads), options);
}

}  // namespace conjugo
