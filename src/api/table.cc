#include "conjugo/table.h"

#include <algorithm>

#include "conjugo/error.h"
#include "core/held_columns.h"
#include "core/text.h"

namespace conjugo {

std::size_t Table::rows() const {
  return columns.empty() ? 0 : std::visit([](const auto& cells) { return cells.size(); }, columns[0].cells);
}

Numbers Table::numbers(std::string_view name) const {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  const auto* cells = std::get_if<Numbers>(&columns[find_column(name, names, "")].cells);
  if (cells == nullptr) throw InputError("column " + quote(name) + " does not hold floating-point numbers.");
  return *cells;
}

ArrowArrayStream Table::stream(std::size_t batch_rows) const {
  HeldColumns frame;
  for (const Column& column : columns) frame.add_column(column);
  return frame.stream(batch_rows);
}

}  // namespace conjugo
