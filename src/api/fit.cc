// The `fit` verb: its options, its model and its table of estimates.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "api/account.h"
#include "api/state.h"
#include "core/parallel.h"
#include "core/text.h"
#include "fit/estimates.h"
#include "fit/learn.h"

namespace conjugo {
namespace {

enum Result : std::size_t { kRows, kSize, kRaw, kEstimate, kSd, kLower, kUpper, kShrinkage, kResults };

const std::vector<std::string>& result_names() {
  static const std::vector<std::string> kNames{"n", "size", "raw", "estimate", "sd", "lower", "upper", "shrinkage"};
  return kNames;
}

std::size_t result_named(std::string_view name) { return choose(name, result_names(), "there is no result column"); }

Method method_named(std::string_view name) {
  static const std::array<std::string, 4> kNames{"bayes", "adm", "ml", "reml"};
  return static_cast<Method>(choose(name, kNames, "there is no method"));
}

// An angle in the user's units, in [0, turn). An arc with infinite ends is the whole circle.
double in_units(double radians, double turn) {
  if (std::isinf(radians)) return radians < 0 ? 0 : turn;
  const double turns = radians / kTurn;
  const double angle = (turns - std::floor(turns)) * turn;
  return angle == turn ? 0 : angle;
}

Component to_component(const Design& design, const Prior& prior, double weight) {
  Component component{weight, design.family->unlink(prior.centre), prior.strength};
  if (design.family->info().angular()) component.centre[0] = in_units(component.centre[0], design.turn);
  return component;
}

Model to_model(const Accumulator& data, const GroupTable& table, const FitOptions& options, const Learned& learned) {
  const Design& design = data.design();
  Model model{.family = design.family->info().name,
              .method = options.method,
              .base = design.family->info().base,
              .units = design.units,
              .status = learned.status,
              .log_marginal = learned.log_marginal,
              .components = {to_component(design, learned.mode, 1)},
              .precision_estimated = design.precision_mode == PrecisionMode::kEstimated,
              .level = options.level,
              .groups = static_cast<std::int64_t>(table.states.rows()),
              .rows = data.rows(),
              .rows_skipped = data.rows_skipped(),
              .adm_information = learned.adm_information};
  if (design.row_precision.column.empty()) model.precision = learned.mode.precision * design.row_precision.constant;
  for (std::size_t member = 0; member < learned.members.size(); ++member) {
    for (const auto& [prior, weight] : learned.members[member]) {
      model.nodes.push_back({member, to_component(design, prior, weight),
                             model.precision_estimated ? std::optional(prior.precision) : std::nullopt});
    }
  }
  return model;
}

// The result columns that were asked for.
class Results {
 public:
  Results(const std::vector<std::string>& names, const Design& design, const GroupTable& table)
      : names_(names), design_(design), table_(table) {
    for (const std::string& name : names) {
      if (const std::size_t result = result_named(name); result == kRows) {
        rows_ = std::make_shared<Buffer<std::int64_t>>(table.states.rows());
      } else {
        numbers_[result] = std::make_shared<Buffer<double>>(table.states.blocks() * kBlockRows);
      }
    }
  }

  void compute(const Problem& problem, const Learned& learned, double level) {
    // Equal groups are computed once.
    std::array<Buffer<double>, kResults> distinct;
    const auto target = [&](Result result) {
      if (cells(result) == nullptr || !problem.state_of_group) return cells(result);
      return distinct[result].extend(problem.groups.states->blocks() * kBlockRows);
    };
    estimate(*design_.family, learned, *problem.groups.states, level,
             {target(kEstimate), target(kSd), target(kLower), target(kUpper), target(kShrinkage)});

    for_chunks(table_.states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
      for (std::size_t b = begin; b < end; ++b) {
        const std::size_t first = b * kBlockRows;
        const std::size_t count = table_.states.block(b).rows;
        for (std::size_t result = 0; result < kResults; ++result) {
          if (distinct[result].size() == 0 || !problem.state_of_group) continue;
          std::ranges::transform(std::span(&(*problem.state_of_group)[first], count), cells(result) + first,
                                 [&](std::uint32_t state) { return distinct[result][state]; });
        }
        describe_data(b, learned.mode.precision);
        if (design_.family->info().angular()) convert_angles(first, count);
      }
    });
  }

  Table table() const {
    Table table;
    for (const std::string& name : names_) {
      if (const std::size_t result = result_named(name); result == kRows) {
        table.columns.push_back({name, Integers(rows_->data(), rows_->size()), rows_});
      } else {
        table.columns.push_back({name, Numbers(cells(result), table_.states.rows()), numbers_[result]});
      }
    }
    return table;
  }

 private:
  double* cells(std::size_t result) const { return numbers_[result] ? numbers_[result]->data() : nullptr; }

  void describe_data(std::size_t block, double precision) const {
    const In states = table_.states.block(block);
    const In ledger = table_.ledger.block(block);
    const std::size_t first = block * kBlockRows;
    for (std::size_t i = 0; rows_ && i < states.rows; ++i) {
      (*rows_)[first + i] = design_.by.empty() ? 1 : static_cast<std::int64_t>(ledger[kRowsColumn][i]);
    }
    for (std::size_t i = 0; numbers_[kSize] && i < states.rows; ++i) cells(kSize)[first + i] = precision * states[0][i];
    if (numbers_[kRaw]) design_.family->raw(states, {cells(kRaw) + first, states.rows});
  }

  void convert_angles(std::size_t first, std::size_t count) const {
    for (const Result result : {kRaw, kEstimate, kSd, kLower, kUpper}) {
      if (cells(result) == nullptr) continue;
      for (double& x : std::span(cells(result) + first, count)) {
        x = result == kSd ? x * (design_.turn / kTurn) : in_units(x, design_.turn);
      }
    }
  }

  const std::vector<std::string>& names_;
  const Design& design_;
  const GroupTable& table_;
  std::shared_ptr<Buffer<std::int64_t>> rows_;
  std::array<std::shared_ptr<Buffer<double>>, kResults> numbers_;
};

// A group column gives way to a result of the same name. Parquet's writer and many readers are blind to case.
void put_first(std::vector<Column> labels, Table& table) {
  for (std::size_t j = 0; j < labels.size(); ++j) {
    const auto clashes = [&](const Column& column) { return same_but_for_case(column.name, labels[j].name); };
    while (std::ranges::any_of(table.columns, clashes)) labels[j].name += "_group";
    table.columns.insert(table.columns.begin() + static_cast<std::ptrdiff_t>(j), std::move(labels[j]));
  }
}

}  // namespace

void validate(const FitOptions& options) {
  method_named(options.method);
  validate_threads(options.threads);
  if (!(options.level >= 1e-6 && options.level <= 1 - 1e-9)) {
    throw InputError(fmt::format("--level must lie between 0 and 1, such as 0.95, not {}.", options.level));
  }
  for (const std::string& name : options.columns) {
    result_named(name);
    if (std::ranges::count(options.columns, name) > 1)
      throw InputError(fmt::format("--columns names {} twice.", quote(name)));
  }
}

Fit fit(const Summary& summary, const FitOptions& options) {
  validate(options);
  const Accumulator& data = summary.state_->accumulator;
  if (data.rows() == 0) {
    throw InputError(data.rows_skipped() == 0 ? "the table has no rows."
                                              : "every row has an empty or NA number, so none is left to fit.");
  }
  Fit result;
  std::vector<Column> labels;
  const auto fit_groups = [&] {
    const std::shared_ptr<const GroupTable> table = data.groups();
    const Problem problem(data.design(), table, options.seed);
    const Learned learned = learn(problem, method_named(options.method));
    result.model = to_model(data, *table, options, learned);
    result.account = account_of(result.model, problem, learned);
    Results results(options.columns.empty() ? result_names() : options.columns, data.design(), *table);
    results.compute(problem, learned, options.level);
    result.groups = results.table();
    result.notices = notices_for(result, problem, learned);
    if (data.left_out_total())
      result.notices.emplace_back("Left out the row of totals, which is the sum of the others and no group.");
  };
  // Waking a thread would double the time of a small fit.
  with_threads(options.threads, [&] {
    if (data.rows() > static_cast<std::int64_t>(kSmallTable))
      return side_by_side(fit_groups, [&] { labels = data.labels(); });
    fit_groups();
    labels = data.labels();
  });
  put_first(std::move(labels), result.groups);
  return result;
}

Fit fit(ArrowArrayStream rows, const DataOptions& data, const FitOptions& options) {
  Owned stream(rows);
  validate(options);
  Summary summary(data);
  stream.release = nullptr;  // `add` releases it
  summary.add(rows, {.threads = options.threads});
  return fit(summary, options);
}

}  // namespace conjugo
