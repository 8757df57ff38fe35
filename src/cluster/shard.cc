#include "cluster/shard.h"

#include <bit>

#include "api/choices.h"
#include "api/columns.h"
#include "api/decision_columns.h"
#include "api/results.h"
#include "api/state.h"
#include "cluster/wire.h"
#include "fit/centre.h"
#include "fit/distinct.h"
#include "fit/extremes.h"
#include "fit/vector_mixture.h"
#include "summary/variances.h"

namespace conjugo {
namespace {

Point cells_in(const Matrix& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

class Shard {
 public:
  Shard(Accumulator& data, const FitOptions& options, ShardNumbers numbers, const Layout& layout, std::size_t index)
      : data_(data), options_(options), layout_(layout), index_(index), numbers_(std::move(numbers)) {
    if (!layout.first_groups.empty())
      std::const_pointer_cast<GroupTable>(numbers_.snapshot.table)->least_residual = layout.least_residual;
    data.merge(numbers_.snapshot);
  }

  Census census() const {
    const Snapshot& own = numbers_.snapshot;
    return {own.groups(),    own.rows, least_residual_in(*own.table), own.levels, tallies_of(data_, *own.table),
            numbers_.notices};
  }

  Point answer(const Question& question) const {
    const WholeFit fit = prepared_by(question.preparation);
    const Family& family = *fit.design.family;
    const Groups& groups = fit.groups;
    const Prior prior = question.prior.value_or(Prior());
    switch (question.kind) {
      case Question::kSurvey: {
        const auto cells = std::bit_cast<Survey::Cells>(survey(*fit.table));
        return {cells.begin(), cells.end()};
      }
      case Question::kPool:
        return pool(family, *fit.table);
      case Question::kOwnResidual:
        return {own_residual(family, *fit.table)};
      case Question::kHasEstimate:
        return {any_has_estimate(family, groups) ? 1.0 : 0.0};
      case Question::kDispersion:
        return dispersion_sums(fit.design, *fit.table);
      case Question::kDistinct: {
        const std::optional<Distinct> distinct = find_distinct(groups, kFewStates);
        return distinct ? flattened({distinct->states, distinct->copies}) : Point();
      }
      case Question::kSample:
        return flattened(selected(groups, rows_drawn(groups, layout_.first_groups.at(index_),
                                                     layout_.first_groups.back(), question.count, question.seed)));
      case Question::kLeastLikely:
        return flattened(
            least_likely(family, {.mode = prior, .structure = question.structure}, groups, question.count));
      case Question::kGram:
        return cells_in(question.preparation.covariates.gram_of(*groups.design, *groups.states));
      case Question::kSphereStep:
        return cells_in(with_own_design(question.sphere).step_sums(*fit.table, question.prior ? &prior : nullptr));
      case Question::kLikelihood: {
        Point cells(Sums::size(question.count));
        const Frame frame{.family = &family,
                          .known_precision = question.known_precision ? std::optional(prior.precision) : std::nullopt,
                          .structure = question.structure};
        add_groups(frame, groups, prior, {cells, question.count});
        return cells;
      }
      case Question::kCentre:
        return centre_sums(*family.vector(), groups, prior);
      case Question::kMixture: {
        const Mixture mixture = expected(family, question.mixture, groups);
        Point sums(mixture.shares.size() + 1, mixture.likelihood);
        std::ranges::transform(mixture.shares, sums.begin(), &Groups::count);
        return sums;
      }
    }
    throw std::logic_error("the driver and this shard are of different versions");
  }

  // The counts, and then the sums.
  Point histogram(const Histogram& wanted) const {
    Point bins(2 * kBins);
    Table unused;
    ResultOptions results = options_.results;
    results.columns = {"flagged"};
    add_decisions(concluded(wanted.conclusion), results, unused, [&](std::span<const double> errors, double /*rate*/) {
      for (const double error : errors) {
        const std::uint64_t bin = (std::bit_cast<std::uint64_t>(std::abs(error)) - wanted.first) / wanted.width;
        if (bin >= kBins) continue;
        bins[bin] += 1;
        bins[kBins + bin] += error;
      }
      return std::vector<std::int64_t>();
    });
    return bins;
  }

  Table estimates(const Conclusion& conclusion) const {
    const WholeFit fit = concluded(conclusion);
    Table table = estimates_of(fit, options_.results);
    add_decisions(fit, options_.results, table, [&](std::span<const double> errors, double /*rate*/) {
      std::int64_t ties = conclusion.ties.at(index_);
      std::vector<std::int64_t> flags(errors.size());
      for (std::size_t i = 0; i < flags.size(); ++i)
        flags[i] = errors[i] < conclusion.cut || (errors[i] == conclusion.cut && ties-- > 0) ? 1 : 0;
      return flags;
    });
    return table;
  }

 private:
  Regressors regressors(const Covariates& covariates) const {
    return regressors_under(covariates, data_, *numbers_.snapshot.table);
  }

  SphereRegression with_own_design(const std::optional<SphereRegression>& sphere) const {
    SphereRegression own = sphere.value_or(SphereRegression());
    own.regressors = regressors(own.regressors.covariates);
    return own;
  }

  WholeFit rescaled(double dispersion, const std::optional<Component>& spreads) const {
    WholeFit fit{design_for(options_, data_.design()), data_.groups(), dispersion};
    if (spreads) fit.spreads = {*spreads};
    fit.rescale();
    return fit;
  }

  WholeFit prepared_by(const Preparation& steps) const {
    WholeFit fit = rescaled(steps.dispersion, steps.spreads);
    if (steps.variances) std::tie(fit.design, fit.table) = as_variances(fit.design, *fit.table);
    if (steps.sphere)
      fit.table = with_own_design(steps.sphere).turned(*fit.table, steps.studentised ? &*steps.studentised : nullptr);
    fit.groups = groups_of(fit.table);
    fit.groups.design = regressors(steps.covariates).design;
    if (steps.log_size) fit.groups = with_trend(fit.groups, *steps.log_size);
    if (!steps.mixture.empty())
      fit.groups = expected(*fit.design.family, steps.mixture, fit.groups).shares.at(steps.part);
    return fit;
  }

  WholeFit concluded(const Conclusion& conclusion) const {
    WholeFit fit = rescaled(conclusion.dispersion, conclusion.spreads);
    fit.learned = conclusion.learned;
    fit.survey = conclusion.survey;
    if (conclusion.sphere) fit.sphere = with_own_design(conclusion.sphere);
    fit.groups = groups_of(fit.sphere ? fit.sphere->turned(*fit.table) : fit.table);
    if (const auto distinct =
            may_repeat(*fit.design.family) && conclusion.covariates.columns.empty() && fit.groups.rows() > 0
                ? find_distinct(fit.groups)
                : std::nullopt) {
      fit.groups = {distinct->states, distinct->copies};
      fit.state_of_group = distinct->of_group;
    }
    fit.describe_groups(regressors(conclusion.covariates));
    return fit;
  }

  const Accumulator& data_;
  const FitOptions& options_;
  const Layout& layout_;
  std::size_t index_;
  ShardNumbers numbers_;
};

}  // namespace

std::string answer_request(Summary empty, const FitOptions& options, std::string_view request, std::string_view numbers,
                           std::size_t index) {
  const auto wanted = Archive::read<Request>(request);
  const Shard shard(empty.state().accumulator, options, Archive::read<ShardNumbers>(numbers), wanted.layout, index);
  if (wanted.question) return Archive::write(shard.answer(*wanted.question));
  return wanted.histogram ? Archive::write(shard.histogram(*wanted.histogram)) : Archive::write(shard.census());
}

Table shard_estimates(Summary empty, const FitOptions& options, std::string_view conclusion, std::string_view numbers,
                      std::string_view labels, std::size_t index) {
  const auto known = Archive::read<Conclusion>(conclusion);
  Table table = Shard(empty.state().accumulator, options, Archive::read<ShardNumbers>(numbers), known.layout, index)
                    .estimates(known);
  auto columns = Archive::read<std::vector<Column>>(labels);
  if (const auto* const rows = std::get_if<Integers>(&columns.at(0).cells)) {
    std::vector<std::int64_t> in_whole(rows->begin(), rows->end());
    for (std::int64_t& row : in_whole) row += known.layout.first_rows.at(index);
    columns = {column_of(columns[0].name, std::move(in_whole))};
  }
  put_first(std::move(columns), table);
  return table;
}

}  // namespace conjugo
