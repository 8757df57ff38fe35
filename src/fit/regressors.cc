// From the groups' columns to covariates and their design.
#include <fmt/format.h>

#include <cmath>

#include "core/parallel.h"
#include "core/text.h"
#include "fit/covariates.h"
#include "fit/elsewhere.h"
#include "summary/accumulator.h"

namespace conjugo {
namespace {

// By value where all are numbers, so that 2 comes before 10.
void sort_levels(std::vector<std::string>& levels) {
  std::ranges::sort(levels);
  if (std::ranges::all_of(
          levels, [](const std::string& level) { return std::isfinite(parse_number(level).value_or(kUndefined)); }))
    std::ranges::stable_sort(levels, {}, [](const std::string& level) { return parse_number(level); });
}

std::int64_t missing_in(const Blocks& carried, std::size_t column) {
  std::int64_t missing = 0;
  for (std::size_t b = 0; b < carried.blocks(); ++b) missing += cells_of(carried.block(b), column).isNaN().count();
  return missing;
}

void require_complete(const std::string& name, std::int64_t missing) {
  if (missing > 0)
    throw InputError(
        fmt::format("the covariate {} is empty or NA for {}. Fill it in, or leave those rows out; or, if NA is a "
                    "level, name the column in --factors.",
                    quote(name), count_of(missing, "group")));
}

// Of the values of positive weight. take(block) gives a block's values and weights.
template <class Take>
Tally summarised(std::size_t blocks, Take take) {
  Tally tally;
  for (std::size_t b = 0; b < blocks; ++b) {
    const auto [values, weights] = take(b);
    const double count = weights.sum();
    const double mean = (weights * values).sum() / count;
    tally.add(
        {count,
         mean,
         (weights * (values - mean).square()).sum(),
         {(weights > 0).select(values, kInfinity).minCoeff(), (weights > 0).select(values, -kInfinity).maxCoeff()}});
  }
  return tally;
}

double sd_of(const Tally& tally) {
  return tally.range.lower < tally.range.upper ? std::sqrt(tally.squares / tally.count) : 0;
}

Covariate described(const Accumulator& data, const Tally& tally, std::size_t column) {
  const std::string& name = data.design().carried[column].name;
  const std::vector<std::string>& levels = data.levels(column);
  require_complete(name, tally.missing);
  Covariate covariate;
  if (levels.empty()) {
    covariate = {.mean = tally.mean, .scale = sd_of(tally)};
  } else {
    Point shares = tally.by_level;
    for (double& share : shares) share /= tally.count;
    for (std::size_t code = 0; code < levels.size(); ++code) {
      if (shares[code] > 0) covariate.levels.push_back(levels[code]);
    }
    sort_levels(covariate.levels);
    if (const std::string& baseline = data.design().carried[column].baseline; !baseline.empty()) {
      const auto place = covariate.levels.begin() +
                         static_cast<std::ptrdiff_t>(choose(baseline, covariate.levels, quote(name) + " has no level"));
      std::rotate(covariate.levels.begin(), place, place + 1);
    }
    for (const std::string& level : covariate.levels)
      covariate.shares.push_back(shares[std::ranges::find(levels, level) - levels.begin()]);
  }
  covariate.name = name;
  if (covariate.slopes() == 0 || covariate.scale == 0)
    throw InputError(
        fmt::format("the covariate {} is the same for every group, so it can explain nothing.", quote(name)));
  return covariate;
}

void fill_factor(const Covariate& covariate, const std::vector<std::string>& levels, const Blocks& carried,
                 std::size_t column, Blocks& design, std::size_t place) {
  std::vector<std::size_t> places;
  places.reserve(levels.size());
  for (const std::string& level : levels)
    places.push_back(std::ranges::find(covariate.levels, level) - covariate.levels.begin());
  for (std::size_t i = 0; i < carried.rows(); ++i) {
    const auto code = static_cast<std::size_t>(carried.at(i, column));
    if (places[code] == covariate.levels.size())
      throw InputError(fmt::format("the covariate {} has the level {}, which the model has not seen.",
                                   quote(covariate.name), quote(levels[code])));
    design.at(i, place) = static_cast<double>(places[code]);
  }
}

}  // namespace

void Tally::add(const Tally& other) {
  missing += other.missing;
  if (other.count == 0) return;
  const double gap = other.mean - mean;
  squares += other.squares + gap * (gap * count * other.count / (count + other.count));
  count += other.count;
  mean += gap * (other.count / count);
  range = {std::min(range.lower, other.range.lower), std::max(range.upper, other.range.upper)};
}

std::vector<Tally> tallies_of(const Accumulator& data, const GroupTable& table) {
  if (table.elsewhere) return table.elsewhere->tallies;
  std::vector<Tally> tallies;
  for (std::size_t j = 0; j < data.design().covariates; ++j) {
    Tally& tally = tallies.emplace_back(summarised(table.carried.blocks(), [&](std::size_t b) {
      const Cells values = cells_of(table.carried.block(b), j);
      return std::pair(values, Cells::Ones(values.size()));
    }));
    tally.missing = missing_in(table.carried, j);
    tally.by_level.resize(data.levels(j).size());
    for (std::size_t i = 0; i < table.carried.rows() && tally.missing == 0 && !tally.by_level.empty(); ++i)
      ++tally.by_level[static_cast<std::size_t>(table.carried.at(i, j))];
  }
  return tallies;
}

Regressors regressors_of(const Accumulator& data, const GroupTable& table) {
  Covariates covariates;
  for (const Tally& tally : tallies_of(data, table))
    covariates.columns.push_back(described(data, tally, covariates.columns.size()));
  if (covariates.slopes() > 2 * kMostLevels)
    throw InputError(
        fmt::format("the covariates have {} coefficients, and the limit is {}.", covariates.slopes(), 2 * kMostLevels));
  Regressors regressors = regressors_under(covariates, data, table);
  if (!regressors.design) return regressors;
  Matrix gram = covariates.gram_of(*regressors.design, table.states);
  if (const auto shards = prepared(table.elsewhere, [&](Preparation& steps) { steps.covariates = covariates; }))
    std::ranges::copy(shards->sum({Question::kGram}), gram.data());
  if (const Covariate* redundant = covariates.first_redundant(gram)) {
    throw InputError(fmt::format("the covariate {} is collinear: among the groups with data, {}. Leave it out.",
                                 quote(redundant->name),
                                 redundant == covariates.columns.data() ? "it or a level of it never varies"
                                                                        : "the covariates before it determine it"));
  }
  return regressors;
}

Regressors regressors_under(Covariates covariates, const Accumulator& data, const GroupTable& table) {
  if (covariates.columns.empty()) return {};
  const std::vector<Carried>& carried = data.design().carried;
  const auto design = std::make_shared<Blocks>(covariates.columns.size(), table.states.rows());
  for (std::size_t place = 0; place < design->width(); ++place) {
    const Covariate& covariate = covariates.columns[place];
    const auto column =
        static_cast<std::size_t>(std::ranges::find(carried, covariate.name, &Carried::name) - carried.begin());
    if (column < carried.size()) require_complete(covariate.name, missing_in(table.carried, column));
    if (column == carried.size() || (design->rows() > 0 && covariate.is_factor() == data.levels(column).empty())) {
      throw InputError(fmt::format("the model needs the column {}, as {}.", quote(covariate.name),
                                   covariate.is_factor() ? "a factor in --factors" : "numbers in --covariates"));
    }
    if (covariate.is_factor()) fill_factor(covariate, data.levels(column), table.carried, column, *design, place);
    for (std::size_t b = 0; !covariate.is_factor() && b < design->blocks(); ++b)
      place_in(design->block(b), place) = (cells_of(table.carried.block(b), column) - covariate.mean) / covariate.scale;
  }
  return {std::move(covariates), design};
}

Covariate log_size_of(const Blocks& states, const Blocks* copies) {
  const Tally tally = summarised(states.blocks(), [&](std::size_t b) {
    const Cells sizes = cells_of(states.block(b), 0);
    Cells weights = (sizes > 0).cast<double>();
    if (copies != nullptr) weights *= cells_of(copies->block(b), 0);
    return std::pair(Cells(sizes.max(kTiny).log()), weights);
  });
  return {.name = "log size", .mean = tally.mean, .scale = sd_of(tally), .range = tally.range};
}

std::shared_ptr<const Blocks> with_log_size(const Blocks* design, const Covariate& log_size, const Blocks& states) {
  const std::size_t width = design == nullptr ? 0 : design->width();
  const auto wider = std::make_shared<Blocks>(width + 1, states.rows());
  for_chunks(states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    for (std::size_t b = begin; b < end; ++b) {
      for (std::size_t j = 0; j < width; ++j) place_in(wider->block(b), j) = cells_of(design->block(b), j);
      place_in(wider->block(b), width) =
          cells_of(states.block(b), 0).max(kTiny).log().unaryExpr([&](double x) { return log_size.standardised(x); });
    }
  });
  return wider;
}

}  // namespace conjugo
