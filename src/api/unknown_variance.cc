// The normal-inverse-gamma update: in each group variance ~ InverseGamma(a, b), and mean ~ Normal(m, variance / k).
#include <cmath>

#include "api/columns.h"
#include "api/update.h"
#include "conjugo/laws.h"
#include "special/scalar.h"

namespace conjugo {

Table with_unknown_variance(const UpdateOptions& options, const Design& design, const GivenPrior& given,
                            const GroupTable& groups, double* log_marginals) {
  const auto [a, b] = given.variance.value_or(VariancePrior());
  const double k = given.prior.strength;
  const Blocks met = meetings(*design.family, given.prior, groups.states);
  const Results results(options.results.columns, {kStrength, kLogMarginal}, design, groups);
  const std::size_t count = met.rows();
  Point shapes(count);
  Point scales(count);
  Point degrees(count);
  Point means(count);
  Point widths(count);
  Point next_widths(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double half = groups.states.at(i, 0) / 2;
    const double strength = met.at(i, kMetStrength);
    const double residual = met.at(i, kMetResidual) + (design.keyed ? groups.ledger.at(i, kResidualColumn) : 0);
    shapes[i] = a + half;
    scales[i] = b + residual;
    degrees[i] = 2 * shapes[i];
    means[i] = met.at(i, kMetMode);
    widths[i] = std::sqrt(scales[i] / shapes[i] / strength);
    next_widths[i] = widths[i] * std::sqrt(strength + 1);
    // Gamma(a*) b^a / (Gamma(a) b*^a*), with no difference of large terms.
    log_marginals[i] = scaled_log_gamma(shapes[i]) - scaled_log_gamma(a) +
                       a * (std::log1p(half / a) - std::log1p(residual / b)) +
                       half * (std::log(shapes[i] / scales[i]) - 1 - kLogTurn) + std::log(k / strength) / 2;
    const std::array<std::pair<Result, double>, 5> cells{
        {{kEstimate, means[i]},
         {kSd, shapes[i] > 1 ? std::sqrt(scales[i] / (shapes[i] - 1) / strength) : kInfinity},
         {kShrinkage, k / strength},
         {kStrength, strength},
         {kLogMarginal, log_marginals[i]}}};
    for (const auto& [result, value] : cells) {
      if (results.cells(result) != nullptr) results.cells(result)[i] = value;
    }
  }
  const double tail = (1 - options.results.level) / 2;
  const Distribution mean("StudentT", {degrees, means, widths});
  if (results.cells(kLower) != nullptr) std::ranges::copy(mean.ppf(tail).cells(), results.cells(kLower));
  if (results.cells(kUpper) != nullptr) std::ranges::copy(mean.isf(tail).cells(), results.cells(kUpper));
  Table table = results.finish(1);
  if (options.results.columns.empty()) {
    table.columns.push_back(column_of("a", std::move(shapes)));
    table.columns.push_back(column_of("b", std::move(scales)));
  }
  if (options.predictive) {
    const Distribution next("StudentT", {degrees, means, next_widths});
    add_columns(table, "next_mean", next.mean());
    add_columns(table, "next_lower", next.ppf(tail));
    add_columns(table, "next_upper", next.isf(tail));
  }
  return table;
}

}  // namespace conjugo
