// The law of a new row, in `update` and `predict`.
#include <fmt/format.h>

#include "analysis/next_row.h"
#include "api/columns.h"
#include "api/update.h"

namespace conjugo {

void validate_next_precision(double precision, const Design& design) {
  if (design.family->scalar() == nullptr)
    throw InputError(
        "a vector has no interval. `conjugo law` has its predictive law, which takes the estimate and the strength.");
  if (!design.family->info().has_constants)
    throw InputError("the family file has no log_a, so there is no predictive law.");
  if (!(precision >= 1 / kLargestNumber && precision <= kLargestNumber))
    throw InputError(fmt::format("--next-precision must be above 0 and finite, not {}.", precision));
}

Point fixed_sizes(const Design& design) {
  if (design.precision_mode == PrecisionMode::kEstimated) return {};
  return {design.row_precision.constant * design.common_precision};
}

std::optional<double> next_precision(const UpdateOptions& options, const Design& design, const GivenPrior& given) {
  validate_next_precision(options.next_precision.value_or(1), design);
  if (options.next_precision && given.variance)
    throw InputError("--next-precision does not apply where the variance is unknown. Use --predictive.");
  if (options.next_precision) return options.next_precision;
  if (!design.row_precision.column.empty())
    throw InputError("the rows differ in precision, so give that of the new row with --next-precision.");
  const Point sizes = fixed_sizes(design);
  return sizes.empty() ? given.precision : sizes[0];
}

void add_next_rows(const WholeFit& fit, const Point& sizes, double level, Table& table) {
  for (const double size : fit.design.family->maps().range.upper == 1 ? sizes : Point()) {
    if (size != std::round(size))
      throw InputError(fmt::format("the next row's trials must be a whole number, not {}.", size));
  }
  std::array<Point, 3> results = next_rows(fit, sizes, level);
  for (std::size_t j = 0; j < results.size(); ++j)
    table.columns.push_back(column_of(std::array{"next_mean", "next_lower", "next_upper"}[j], std::move(results[j])));
}

}  // namespace conjugo
