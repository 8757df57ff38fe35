// The options that say what the rows mean: their defaults and their rules.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "api/state.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/text_column.h"
#include "families/registry.h"
#include "summary/level.h"

namespace conjugo {
namespace {

Source column_or_number(const std::string& text, std::string_view flag) {
  if (text.empty()) return {};
  const auto number = parse_number(text);
  if (!number) return {text};
  if (!(*number >= 1 / kLargestNumber && *number <= kLargestNumber)) {
    throw InputError(
        fmt::format("--{} must be a column or a number above 0 (from 1e-100 to 1e100), not {}.", flag, quote(text)));
  }
  return {"", *number};
}

void resolve_precision(const DataOptions& options, Design& design) {
  struct Flag {
    std::string name;
    const std::string& text;
    PrecisionScale scale = PrecisionScale::kPrecision;
  };
  const std::array<Flag, 6> flags{{{"exposure", options.exposure},
                                   {"trials", options.trials},
                                   {"se", options.se, PrecisionScale::kStandardError},
                                   {"variance", options.variance, PrecisionScale::kVariance},
                                   {"df", options.df, PrecisionScale::kDegreesOfFreedom},
                                   {"precision", options.precision}}};
  const FamilyInfo& info = design.family->info();
  std::vector<std::string> allowed = info.precision_flags;
  allowed.emplace_back("precision");

  const Flag* given = nullptr;
  for (const Flag& flag : flags) {
    if (flag.text.empty()) continue;
    if (std::ranges::count(allowed, flag.name) == 0) {
      throw InputError(fmt::format("--{} does not apply to the {} family, which takes --{}.", flag.name, info.name,
                                   fmt::join(allowed, " or --")));
    }
    if (given != nullptr) {
      throw InputError(fmt::format("--{} and --{} both give the precision. Keep one.", given->name, flag.name));
    }
    given = &flag;
  }
  if (options.draws) {
    if (given != nullptr || design.keyed) throw InputError("draws have neither groups nor a precision.");
    design.row_precision.constant = kCertain;
    return;
  }
  if (given == nullptr && info.of_variances) {
    if (!design.has_replicates() || design.keeps_rows) {
      throw InputError("the variance family takes variances with --df, or unweighted replicate rows with --by.");
    }
    design.replicates = make_family("normal");
    return;
  }
  if (given == nullptr) {
    if (!info.counts && !design.family->can_estimate_precision()) {
      throw InputError(fmt::format("the {} family needs --precision: {}.", info.name,
                                   info.has_constants ? "no summary of a group's rows is enough to estimate it"
                                                      : "without log_a it cannot be estimated"));
    }
    design.precision_mode = info.counts ? PrecisionMode::kPerRow : PrecisionMode::kEstimated;
    return;
  }
  design.precision_scale = given->scale;
  design.row_precision = given >= &flags.back() - 1 ? column_or_number(given->text, given->name) : Source{given->text};
  if (design.row_precision.column.empty() && given->scale == PrecisionScale::kDegreesOfFreedom) {
    design.precision_scale = PrecisionScale::kPrecision;
    design.row_precision.constant /= 2;
  }
  if (design.row_precision.column.empty() && design.family->can_estimate_precision()) {
    design.precision_mode = PrecisionMode::kCommon;
    design.common_precision = std::exchange(design.row_precision.constant, 1);
  }
}

// A full circle in the units; 0 if there are none.
double turn_in(const std::string& units) {
  const std::array<std::string, 3> names{"degrees", "radians", "hours"};
  return units.empty() ? 0 : std::array{360.0, kTurn, 24.0}[choose(units, names, "there is no unit")];
}

void resolve_units(const DataOptions& options, Design& design) {
  const FamilyInfo& info = design.family->info();
  if (!info.angular() && info.link != Link::kSphere && !options.units.empty()) {
    throw InputError(fmt::format("--units is for angles, and does not apply to the {} family.", info.name));
  }
  if (info.angular() && options.units.empty()) {
    throw InputError(
        "angles need --units degrees, radians or hours: read in the wrong one, they fit without complaint.");
  }
  design.turn = turn_in(options.units) * info.period;
  design.units = options.units;
}

void resolve_covariates(const DataOptions& options, Design& design) {
  for (const std::string& name : options.covariates)
    design.carried.push_back(
        {name, std::ranges::count(options.factors, name) > 0 ? Carried::kFactor : Carried::kEither});
  for (const std::string& name : options.factors) {
    if (std::ranges::count(options.covariates, name) == 0) design.carried.push_back({name, Carried::kFactor});
  }
  design.covariates = design.carried.size();
  for (const std::string& pair : options.baselines) {
    const auto column =
        std::ranges::find_if(design.carried, [&](const Carried& one) { return pair.starts_with(one.name + '='); });
    if (column == design.carried.end())
      throw InputError(fmt::format("--baselines takes COVARIATE=LEVEL, not {}.", quote(pair)));
    std::string buffer;
    column->baseline = level_of(std::string_view(pair).substr(column->name.size() + 1), buffer);
    column->kind = Carried::kFactor;
  }
  if (design.covariates > kMostLevels)
    throw InputError(fmt::format("there are {} covariates, and the limit is {}.", design.covariates, kMostLevels));
  if (design.covariates > 0 && design.family->scalar() == nullptr && design.family->info().link != Link::kSphere)
    throw InputError(fmt::format("the {} family takes no covariates.", design.family->info().name));
}

Design resolve(DataOptions options) {
  if (options.unobserved && make_family(options.family, options.own)->scalar() == nullptr)
    throw InputError("a family of vectors needs --value. Give a new group a row of --weight 0.");
  if (options.unobserved) options.value = {"value"};
  if (options.value.size() > kMostCoordinates) {
    throw InputError(
        fmt::format("a value has {} coordinates, and the limit is {}.", options.value.size(), kMostCoordinates));
  }
  Design design{.family = make_family(options.family, options.own, {options.value.size(), turn_in(options.units)}),
                .value = options.value,
                .by = options.by,
                .keyed = !options.by.empty() || options.one_group};
  if (const std::size_t needed = design.family->shape().value; options.value.size() != needed) {
    const bool any_more = design.family->vector() != nullptr && options.units.empty();
    throw InputError(fmt::format("the {} family takes {}{} in --value, not {}.", design.family->info().name,
                                 any_more ? "at least " : "", count_of(static_cast<std::int64_t>(needed), "column"),
                                 options.value.size()));
  }
  for (const auto& [flag, names] :
       {std::pair("by", &options.by), std::pair("value", &options.value), std::pair("covariates", &options.covariates),
        std::pair("factors", &options.factors)}) {
    std::vector<std::string_view> sorted(names->begin(), names->end());
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
      throw InputError(fmt::format("--{} names {} twice.", flag, quote(*twice)));
    }
  }
  design.draws = options.draws;
  design.unobserved = options.unobserved;
  design.keeps_rows = options.keep_rows;
  design.keeps_first_rows = options.first_rows && !options.by.empty();
  resolve_covariates(options, design);
  for (const std::string& name : options.estimates) design.carried.push_back({name});
  design.log_marginal = options.log_marginal && !options.draws;
  design.weight = column_or_number(options.weight, "weight");
  resolve_precision(options, design);
  resolve_units(options, design);
  return design;
}

}  // namespace

void validate_threads(int threads) {
  if (threads < 0) throw InputError(fmt::format("--threads must be at least 1, or 0 for every core, not {}.", threads));
}

Summary::Summary(const DataOptions& options)
    : state_(std::make_unique<State>(options, Accumulator(resolve(options)))) {}
Summary::Summary(Summary&&) noexcept = default;
Summary& Summary::operator=(Summary&&) noexcept = default;
Summary::~Summary() = default;

const DataOptions& Summary::options() const { return state_->options; }

std::vector<ColumnUse> Summary::columns() const {
  const Design& design = state_->accumulator.design();
  std::vector<ColumnUse> uses;
  const auto use = [&](const std::string& name, bool is_label) {
    if (std::ranges::count(uses, name, &ColumnUse::name) == 0) uses.push_back({name, is_label});
  };
  for (const std::string& name : design.by) use(name, true);
  for (const std::string& name : design.value) {
    if (!design.unobserved) use(name, false);
  }
  for (const Source& source : {design.row_precision, design.weight}) {
    if (!source.column.empty()) use(source.column, false);
  }
  for (const Carried& column : design.carried) use(column.name, column.kind == Carried::kFactor);
  return uses;
}

void Summary::add(ArrowArrayStream rows, const ReadOptions& options) {
  Owned stream(rows);
  validate_threads(options.threads);
  state_->has_new_rows = true;
  with_threads(options.threads, [&] { state_->accumulator.add(stream, options); });
}

Summary summarize(ArrowArrayStream rows, const DataOptions& data, int threads) {
  Owned stream(rows);
  Summary summary(data);
  stream.release = nullptr;  // `add` releases it
  summary.add(rows, {.threads = threads});
  return summary;
}

Table families() {
  std::array<TextColumn, 4> columns;
  for (FamilyInfo& info : list_families()) {
    info.precision_flags.emplace_back("precision");
    columns[0].append(info.name);
    columns[1].append(info.data);
    columns[2].append(fmt::format("{}", fmt::join(info.precision_flags, " or ")));
    columns[3].append(info.prior);
  }
  return {{columns[0].finish("family"), columns[1].finish("data"), columns[2].finish("precision_flag"),
           columns[3].finish("prior")}};
}

}  // namespace conjugo
