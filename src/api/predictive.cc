// The law of a new row, in `update`.
#include <fmt/format.h>

#include <cmath>

#include "api/columns.h"
#include "api/update.h"
#include "conjugo/laws.h"
#include "core/parallel.h"
#include "distributions/catalogue.h"
#include "distributions/numeric.h"

namespace conjugo {
namespace {

// The parameters of each group's predictive law, under one precision of the rows.
std::vector<Point> parameters_under(const Family& family, const Prior& prior, const Blocks& states, double precision) {
  const Blocks met = meetings(family, prior, states);
  const FamilyInfo& info = family.info();
  std::vector<Point> columns;
  for (std::size_t i = 0; i < met.rows(); ++i) {
    const double centre = std::isnan(met.at(i, kMetMode)) ? Chart(family.maps().range).at(0) : met.at(i, kMetMode);
    const double strength = std::clamp(met.at(i, kMetStrength), 1 / kLargestNumber, kLimitShape);
    const Point row = info.predictive.parameters != nullptr ? info.predictive.parameters(centre, strength, precision)
                                                            : Point{centre * info.period, strength, precision};
    columns.resize(row.size());
    for (std::size_t j = 0; j < row.size(); ++j) columns[j].push_back(row[j]);
  }
  return columns;
}

// The mean and the two ends, where the precision is uncertain and the law is a mixture over it.
std::array<Point, 3> of_mixtures(const LawDefinition& law, const std::vector<std::vector<Point>>& members,
                                 const Point& weights, double tail) {
  const std::size_t groups = members[0][0].size();
  std::array<Point, 3> results{Point(groups), Point(groups), Point(groups)};
  for_chunks(groups, 16, [&](std::size_t begin, std::size_t end) {
    Scratch scratch(law.columns());
    const Out block = scratch.view(weights.size());
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t j = 0; j < law.columns(); ++j) {
        for (std::size_t k = 0; k < weights.size(); ++k) block[j][k] = members[k][j][i];
      }
      const NumericLaw mixture(law, {block}, weights);
      results[0][i] = mixture.mean(in_batches([](double x) { return x; }));
      results[1][i] = mixture.quantile(tail, false);
      results[2][i] = mixture.quantile(tail, true);
    }
  });
  return results;
}

}  // namespace

std::optional<double> next_precision(const UpdateOptions& options, const Design& design, const GivenPrior& given) {
  const FamilyInfo& info = design.family->info();
  if (design.family->scalar() == nullptr)
    throw InputError(
        "a vector has no interval. `conjugo law` has its predictive law, which takes the estimate and the strength.");
  if (!info.has_constants) throw InputError("the family file has no log_a, so there is no predictive law.");
  if (options.next_precision) {
    if (given.variance)
      throw InputError("--next-precision does not apply where the variance is unknown. Use --predictive.");
    if (*options.next_precision >= 1 / kLargestNumber && *options.next_precision <= kLargestNumber)
      return options.next_precision;
    throw InputError(fmt::format("--next-precision must be above 0 and finite, not {}.", *options.next_precision));
  }
  if (!design.row_precision.column.empty())
    throw InputError("the rows differ in precision, so give that of the new row with --next-precision.");
  return design.precision_mode == PrecisionMode::kPerRow ? design.row_precision.constant : given.precision;
}

void add_predictive(const UpdateOptions& options, const Design& design, const GivenPrior& given, const Learned& law,
                    const Blocks& states, Table& table) {
  const FamilyInfo& info = given.family->info();
  const auto definition = std::make_shared<const LawDefinition>(
      info.predictive.law.empty() ? predictive_law(given.family) : law_named(info.predictive.law));
  const std::optional<double> precision = next_precision(options, design, given);
  const double tail = (1 - options.results.level) / 2;
  std::vector<std::vector<Point>> members;
  Point weights;
  for (const MemberNodes& member : std::span(law.members).first(std::min(law.members.size(), kBlockRows))) {
    members.push_back(
        parameters_under(*given.family, member[0].prior, states, precision.value_or(member[0].prior.precision)));
    weights.push_back(member[0].weight);
  }
  std::array<Point, 3> results;
  if (members.size() > 1) {
    results = of_mixtures(*definition, members, weights, tail);
  } else {
    const Distribution next(definition, {members[0].begin(), members[0].end()});
    const auto copied = [](const Array& array) { return Point(array.cells().begin(), array.cells().end()); };
    results = {copied(next.mean()), copied(next.ppf(tail)), copied(next.isf(tail))};
  }
  for (std::size_t j = 0; j < results.size(); ++j) {
    for (double& x : results[j])
      x = info.angular() ? design.from_radians(x / info.period) : design.family->maps().wrapped(x);
    table.columns.push_back(column_of(std::array{"next_mean", "next_lower", "next_upper"}[j], std::move(results[j])));
  }
}

}  // namespace conjugo
