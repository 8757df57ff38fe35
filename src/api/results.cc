#include "api/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "api/columns.h"
#include "api/decision_columns.h"
#include "api/state.h"
#include "core/label.h"
#include "core/parallel.h"
#include "core/text.h"
#include "summary/label_notices.h"

namespace conjugo {
namespace {

const std::array<std::string, kResults>& result_names() {
  static const std::array<std::string, kResults> kNames{
      "n", "size", "raw", "estimate", "sd", "lower", "upper", "radius", "shrinkage", "strength", "log_marginal"};
  return kNames;
}

Result result_named(std::string_view name) {
  return static_cast<Result>(choose(name, result_names(), "there is no result column"));
}

Component to_component(const Design& design, const Prior& prior, double weight) {
  const std::size_t width = design.family->scalar() == nullptr ? prior.centre.size() : 1;
  Component component{weight, design.family->unlink(std::span(prior.centre).first(width)), prior.strength};
  if (design.family->info().angular()) component.centre[0] = design.from_radians(component.centre[0]);
  return component;
}

}  // namespace

IntervalOptions interval_options(const ResultOptions& options) {
  static const std::array<std::string, 2> kKinds{"equal-tailed", "highest-density"};
  return {.level = options.level, .shortest = choose(options.interval, kKinds, "there is no interval") == 1};
}

void validate_results(const ResultOptions& options) {
  interval_options(options);
  validate_threads(options.threads);
  if (!(options.level >= 1e-6 && options.level <= 1 - 1e-9)) {
    throw InputError(fmt::format("--level must lie between 0 and 1, such as 0.95, not {}.", options.level));
  }
  for (const std::string& name : options.columns) {
    if (!is_decision_column(name)) result_named(name);
    if (std::ranges::count(options.columns, name) > 1) {
      throw InputError(fmt::format("--columns names {} twice.", quote(name)));
    }
  }
}

void require_rows(const Accumulator& data) {
  if (data.rows() > 0) return;
  throw InputError(data.rows_skipped() == 0 ? "the table has no rows."
                                            : "every row has an empty or NA number, so none is left.");
}

std::vector<Result> offered_results(const std::vector<std::string>& wanted, const std::vector<Result>& more,
                                    const Design& design) {
  std::vector<std::string> offered;
  const bool radius = design.family->info().has_radius();
  const bool modes_alone = design.family->scalar() == nullptr && design.family->vector() == nullptr;
  for (std::size_t result = 0; result < kResults; ++result) {
    const bool is_interval = result == kSd || result == kLower || result == kUpper;
    if (result > kShrinkage && std::ranges::count(more, result) == 0) continue;
    if (modes_alone && (is_interval || result == kLogMarginal)) continue;
    if (radius ? !is_interval : result != kRadius) offered.push_back(result_names()[result]);
  }
  std::vector<Result> results;
  for (const std::string& name : wanted.empty() ? offered : wanted) {
    if (!is_decision_column(name))
      results.push_back(result_named(offered[choose(name, offered, "here there is no result column")]));
  }
  return results;
}

Results::Results(const std::vector<std::string>& wanted, const std::vector<Result>& more, const Design& design,
                 const GroupTable& table)
    : wanted_(offered_results(wanted, more, design)),
      design_(design),
      table_(table),
      stride_(table.states.blocks() * kBlockRows) {
  for (const Result result : wanted_) {
    if (result == kRows) {
      rows_ = std::make_shared<Buffer<std::int64_t>>(table.states.rows());
    } else {
      numbers_[result] = std::make_shared<Buffer<double>>(stride_ * width_of(result));
    }
  }
}

std::size_t Results::width_of(Result result) const {
  return result >= kRaw && result <= kUpper ? design_.value.size() : 1;
}

EstimateColumns Results::estimate_columns() const {
  return {cells(kEstimate), cells(kSd), cells(kLower), cells(kUpper), cells(kRadius), cells(kShrinkage), stride_};
}

void Results::through_distinct(const Blocks& distinct, const Buffer<std::uint32_t>& state_of_group,
                               const std::function<void(EstimateColumns)>& estimate) {
  std::array<Buffer<double>, kResults> once;
  const std::size_t stride = distinct.blocks() * kBlockRows;
  const auto target = [&](Result result) {
    return cells(result) == nullptr ? nullptr : once[result].extend(stride * width_of(result));
  };
  estimate({target(kEstimate), target(kSd), target(kLower), target(kUpper), nullptr, target(kShrinkage), stride});
  for_chunks(state_of_group.size(), kChunkBlocks * kBlockRows, [&](std::size_t begin, std::size_t end) {
    for (const Result result : wanted_) {
      for (std::size_t j = 0; j * stride < once[result].size(); ++j) {
        std::transform(state_of_group.data() + begin, state_of_group.data() + end, cells(result) + j * stride_ + begin,
                       [own = &once[result][j * stride]](std::uint32_t state) { return own[state]; });
      }
    }
  });
}

void Results::describe_data(std::size_t block, double precision, Scratch& scratch) const {
  const In states = table_.states.block(block);
  const In ledger = table_.ledger.block(block);
  const std::size_t first = block * kBlockRows;
  for (std::size_t i = 0; rows_ && i < states.rows; ++i) {
    (*rows_)[first + i] = design_.keyed ? static_cast<std::int64_t>(ledger[kRowsColumn][i]) : 1;
  }
  for (std::size_t i = 0; numbers_[kSize] && i < states.rows; ++i) cells(kSize)[first + i] = precision * states[0][i];
  if (!numbers_[kRaw]) return;
  const Out raw = scratch.view(states.rows);
  design_.family->raw(states, raw);
  for (std::size_t j = 0; j < width_of(kRaw); ++j) std::copy_n(raw[j], raw.rows, cells(kRaw) + j * stride_ + first);
}

void Results::convert_angles(std::size_t first, std::size_t count) const {
  for (const Result result : {kRaw, kEstimate, kSd, kLower, kUpper}) {
    if (cells(result) == nullptr) continue;
    for (double& x : std::span(cells(result) + first, count)) {
      x = result == kSd ? x * design_.unit() : design_.from_radians(x);
    }
  }
}

Table Results::finish(double precision) const {
  for_chunks(table_.states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    Scratch scratch(width_of(kRaw));
    for (std::size_t b = begin; b < end; ++b) {
      describe_data(b, precision, scratch);
      if (design_.family->info().angular()) convert_angles(b * kBlockRows, table_.states.block(b).rows);
    }
  });
  Table table;
  for (const Result result : wanted_) {
    const std::string& name = result_names()[result];
    if (result == kRows) {
      table.columns.push_back({name, Integers(rows_->data(), rows_->size()), rows_});
      continue;
    }
    const bool by_coordinate = design_.family->scalar() == nullptr && result >= kRaw && result <= kUpper;
    for (std::size_t j = 0; j < width_of(result); ++j) {
      table.columns.push_back({by_coordinate ? name + "_" + design_.value[j] : name,
                               Numbers(cells(result) + j * stride_, table_.states.rows()), numbers_[result]});
    }
  }
  return table;
}

Table estimates_of(const WholeFit& fit, const ResultOptions& options) {
  Results results(options.columns, {}, fit.design, *fit.table);
  const auto estimate_states = [&](EstimateColumns columns) {
    const std::array wanted{columns.estimate, columns.sd,     columns.lower,
                            columns.upper,    columns.radius, columns.shrinkage};
    if (std::ranges::count(wanted, nullptr) < std::ssize(wanted)) fit.estimate(interval_options(options), columns);
  };
  if (fit.state_of_group) {
    results.through_distinct(*fit.groups.states, *fit.state_of_group, estimate_states);
  } else {
    estimate_states(results.estimate_columns());
  }
  return results.finish(fit.learned.mode.precision);
}

void add_row_notices(const Accumulator& data, Fit& result) {
  if (data.rows_skipped() > 0) {
    result.notices.insert(result.notices.begin(),
                          fmt::format("Skipped {} with an empty or NA number.", count_of(data.rows_skipped(), "row")));
  }
  if (data.left_out_total()) {
    result.notices.emplace_back(kLeftOutTotal);
  }
  Design whole = data.design();
  if (std::exchange(whole.discounted, false) && (whole.scatter() != Scatter::kNothing || has_spreads(whole))) {
    result.notices.emplace_back(
        "The summary has decayed, so its rows count as weighted, and the checks of dispersion and of unequal spreads "
        "are off.");
  }
}

Fit with_labels(const Accumulator& data, int threads, const std::function<Fit()>& analyse,
                const std::vector<std::size_t>& group_of_row) {
  require_rows(data);
  Fit result;
  std::vector<Column> labels;
  const auto first = [&] { result = analyse(); };
  std::vector<std::string> about_labels;
  const auto second = [&] {
    labels = data.labels();
    about_labels = label_notices(labels);
  };
  with_threads(threads, [&] {
    if (data.rows() > static_cast<std::int64_t>(kSmallTable)) return side_by_side(first, second);
    first();  // waking a thread would double the time of a small fit
    second();
  });
  for (Column& label : labels) {
    if (!group_of_row.empty()) label = gathered(label, group_of_row);
  }
  put_first(std::move(labels), result.groups);
  const std::span<const std::int64_t> first_rows = data.first_rows();
  if (group_of_row.empty()) result.first_rows.assign(first_rows.begin(), first_rows.end());
  if (!first_rows.empty())
    result.first_rows.append_range(group_of_row |
                                   std::views::transform([&](std::size_t group) { return first_rows[group]; }));
  add_row_notices(data, result);
  result.notices.insert(result.notices.end(), about_labels.begin(), about_labels.end());
  return result;
}

Model to_model(const Accumulator& data, const GroupTable& table, const Learned& learned, double level) {
  const Design& design = data.design();
  Model model{.family = design.family->info().name,
              .family_definition = design.family->info().definition,
              .base = design.family->info().bases[0].name,
              .units = design.units,
              .status = learned.status,
              .log_marginal = learned.log_marginal,
              .components = {to_component(design, learned.mode, 1)},
              .precision_estimated = design.precision_mode == PrecisionMode::kEstimated,
              .level = level,
              .groups = static_cast<std::int64_t>(groups_in(table)),
              .rows = data.rows(),
              .rows_skipped = data.rows_skipped(),
              .adm_information = learned.adm_information};
  if (design.row_precision.column.empty()) model.precision = learned.mode.precision * design.row_precision.constant;
  if (!learned.mixture.empty()) model.components.clear();
  for (const auto& [prior, weight] : learned.mixture) {
    model.components.push_back(to_component(design, prior, weight));
    if (design.family->scalar() == nullptr) model.components.back().spread = prior.spread;
  }
  for (std::size_t member = 0; member < learned.members.size(); ++member) {
    for (const auto& [prior, weight] : learned.members[member]) {
      model.nodes.push_back({member, to_component(design, prior, weight),
                             model.precision_estimated ? std::optional(prior.precision) : std::nullopt, prior.spread});
      Point& terms = model.nodes.back().terms;
      if (!learned.structure.is_plain()) terms.assign(prior.centre.begin() + 1, prior.centre.end());
      if (!learned.component_of_member.empty()) terms = {static_cast<double>(learned.component_of_member[member])};
    }
  }
  return model;
}

}  // namespace conjugo
