#include "summary/clock_times.h"

#include <fmt/format.h>

#include <cmath>

#include "core/text.h"

namespace conjugo {

void OneFormOfHours::check(const ArrowArray& batch, std::int64_t rows_before) {
  const std::optional<std::size_t> index = binding_.numbers[kValueColumn];
  if (!binding_.value_spelling.clock || !index) return;
  const ArrowSchema& field = *binding_.schema.children[*index];
  const ColumnView view(field, batch, *index);
  std::string spelling;
  for (std::int64_t row = 0; row < batch.length && view.is_text(); ++row) {
    const std::string_view cell = trim(view.text(row, spelling));
    const bool is_time = cell.find_first_of(":mM") != std::string_view::npos;
    std::string& first = is_time ? time_ : fraction_;
    if (!first.empty()) continue;
    const std::optional<double> hours = parse_cell(cell, binding_.value_spelling);
    if (!hours || (!is_time && *hours == std::floor(*hours))) continue;
    first = cell;
    if (time_.empty() || fraction_.empty()) continue;
    refuse_cell(binding_.options.source, rows_before + row, field.name, view, row,
                fmt::format("the column mixes times, such as {}, with decimals, such as {}. Write them all one way",
                            quote(time_), quote(fraction_)));
  }
}

}  // namespace conjugo
