// A table as an Arrow stream.
#include "conjugo/table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "conjugo/error.h"
#include "core/arrow_export.h"
#include "core/text.h"

namespace conjugo {
namespace {

std::int64_t export_cells(const Column& column, bool may_hold_nan, std::size_t first, std::size_t count,
                          Exported<ArrowArray>& data) {
  data.owner = column.owner;
  if (const auto* texts = std::get_if<Texts>(&column.cells)) {
    data.buffers = {nullptr, &texts->offsets[first], texts->bytes == nullptr ? "" : texts->bytes};
    return 0;
  }
  if (const auto* integers = std::get_if<Integers>(&column.cells)) {
    data.buffers = {nullptr, &(*integers)[first]};
    return 0;
  }
  const Numbers numbers = std::get<Numbers>(column.cells).subspan(first, count);
  const std::int64_t nulls = may_hold_nan ? std::ranges::count_if(numbers, [](double x) { return std::isnan(x); }) : 0;
  if (nulls > 0) {
    data.validity.resize((count + 7) / 8);
    for (std::size_t i = 0; i < count; ++i) data.validity[i / 8] |= (std::isnan(numbers[i]) ? 0 : 1) << (i % 8);
  }
  data.buffers = {data.validity.data(), numbers.data()};
  return nulls;
}

struct Batches {
  Table table;
  std::size_t batch_rows;
  std::vector<bool> may_hold_nan;
  std::size_t next_row = 0;

  ArrowSchema schema() const {
    return export_schema(table.columns.size(), [&](std::size_t j) {
      return std::pair(table.columns[j].name, std::array{"g", "l", "U"}[table.columns[j].cells.index()]);
    });
  }

  ArrowArray next_batch() {
    const std::size_t count = std::min(batch_rows, table.rows() - next_row);
    if (count == 0) return {};
    const std::size_t first = std::exchange(next_row, next_row + count);
    return export_batch(table.columns.size(), count, [&](std::size_t j, Exported<ArrowArray>& data) {
      return export_cells(table.columns[j], may_hold_nan[j], first, count, data);
    });
  }
};

}  // namespace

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
  std::vector<bool> may_hold_nan;
  for (const Column& column : columns) {
    const auto* numbers = std::get_if<Numbers>(&column.cells);
    may_hold_nan.push_back(numbers != nullptr && std::isnan(std::reduce(numbers->begin(), numbers->end())));
  }
  return ExportedStream<Batches>::of(
      std::make_unique<Batches>(*this, std::max<std::size_t>(batch_rows, 1), may_hold_nan));
}

}  // namespace conjugo
