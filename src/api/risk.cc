// The `risk` verb.
#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "analysis/risk.h"
#include "api/columns.h"
#include "api/state.h"
#include "api/update.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/text_column.h"

namespace conjugo {
namespace {

Conjugate checked_laws(const Design& design, const GivenPrior& given) {
  if (!given.precision) throw InputError("risk needs a known precision. Give it with --precision.");
  if (std::isinf(given.prior.strength))
    throw InputError("the prior has infinite strength, so its centre is certain and has no risk.");
  if (design.carried.size() % design.value.size() != 0)
    throw InputError(
        fmt::format("each estimate in --estimate must have {}.", count_of(std::ssize(design.value), "column")));
  Conjugate laws(design.family, given.base);
  if (!laws.losses().empty()) return laws;
  throw InputError(
      fmt::format("under the base {}, the mode of the {} family is the Bayes estimate for no loss of the theory: {}.",
                  quote(given.base.name), design.family->info().name,
                  design.family->scalar() == nullptr ? "a family of your own has risks only in one dimension"
                  : laws.has_dual() ? "its deviance stays finite at an end of the range, which breaks condition (5.2), "
                                      "and the base is not canonical"
                                    : "a circle has one only under the base 'volume'"));
}

Fit risks_of(const Accumulator& data, const UpdateOptions& options, std::vector<std::size_t>& group_of_row) {
  const Design& design = data.design();
  const GivenPrior given = resolve_prior(options, design);
  const Conjugate laws = checked_laws(design, given);
  const std::shared_ptr<const GroupTable> groups = data.groups();
  const double precision = given.precision.value_or(1);
  const Blocks posteriors =
      meetings(*design.family, {given.prior.centre, given.prior.strength, precision}, groups->states);
  const Blocks own = meetings(*design.family, {given.prior.centre, 0, precision}, groups->states);
  const std::size_t width = design.value.size();
  std::vector<std::string> estimators{"mode", "raw", "mean"};
  for (std::size_t j = 0; j < design.carried.size(); j += width) estimators.push_back(design.carried[j].name);
  const std::vector<std::string> losses = laws.losses();
  const std::size_t each = losses.size() * estimators.size();
  const std::size_t rows = posteriors.rows() * each;

  const Blocks bases = risk_bases(laws, posteriors);

  Buffer<double> values(rows * width);
  std::array risks{Buffer<double>(rows), Buffer<double>(rows), Buffer<double>(rows)};
  const auto fill_block = [&](std::size_t b, std::size_t /*end*/) {
    const In modes = posteriors.block(b).from(kMetMode);
    std::vector<In> estimates{modes, own.block(b).from(kMetMode), bases.block(b)};
    Scratch scratch(design.carried.size());
    const Out given_estimates = scratch.view(modes.rows);
    for (std::size_t j = 0; j < design.carried.size(); ++j) {
      if (j % width == 0) estimates.push_back(given_estimates.from(j));
      for (std::size_t i = 0; i < modes.rows; ++i)
        given_estimates[j][i] = design.to_radians({groups->carried.block(b)[j][i]})[0];
    }
    BlockColumn gaps;
    for (std::size_t k = 0; k < each; ++k) {
      const In estimate = estimates[k % estimators.size()];
      const In basis = bases.block(b).from(width + kRiskColumns * (k / estimators.size()));
      risk_gaps(laws, k / estimators.size(), modes, estimate, basis[kRiskFactor], gaps.data());
      for (std::size_t i = 0; i < modes.rows; ++i) {
        const std::size_t row = (b * kBlockRows + i) * each + k;
        for (std::size_t j = 0; j < width; ++j) values[row * width + j] = estimate[j][i];
        if (design.family->info().angular()) values[row] = design.from_radians(values[row]);
        risks[0][row] = basis[kRiskOfMode][i] + gaps[i];
        risks[1][row] = basis[kRiskOfMode][i];
        risks[2][row] = gaps[i];
      }
    }
  };
  std::array<TextColumn, 2> texts;
  const auto name_lines = [&] {
    group_of_row.reserve(rows);
    for (std::size_t group = 0; group < posteriors.rows(); ++group) {
      for (const auto& [loss, estimator] : std::views::cartesian_product(losses, estimators)) {
        group_of_row.push_back(group);
        texts[0].append(loss);
        texts[1].append(estimator);
      }
    }
  };
  side_by_side([&] { for_chunks(posteriors.blocks(), 1, fill_block); }, name_lines);
  Table table{{texts[0].finish("loss"), texts[1].finish("estimator")}};
  add_columns(table, "estimate", {std::span<const double>(values.data(), values.size()), width}, design.value);
  for (std::size_t j = 0; j < risks.size(); ++j)
    table.columns.push_back(column_of(std::array{"risk", "mode_risk", "gap"}[j], std::move(risks[j])));
  return {.groups = table,
          .account = fmt::format(
              "Posterior risks under the base {}. Each is the risk of the mode, which is the least, and a gap.\n",
              quote(given.base.name))};
}

}  // namespace

void validate_risk(const UpdateOptions& options, const Summary& summary) {
  validate_threads(options.results.threads);
  const Design& design = summary.state().accumulator.design();
  checked_laws(design, resolve_prior(options, design));
}

Answer risk(const Summary& summary, const UpdateOptions& options) {
  validate_risk(options, summary);
  const Accumulator& data = summary.state().accumulator;
  std::vector<std::size_t> group_of_row;
  Fit result =
      with_labels(data, options.results.threads, [&] { return risks_of(data, options, group_of_row); }, group_of_row);
  return {std::move(result.groups),    std::move(result.account), std::move(result.notices), "", true,
          std::move(result.first_rows)};
}

}  // namespace conjugo
