#include "api/columns.h"

#include <fmt/format.h>

#include "core/text.h"
#include "core/text_column.h"

namespace conjugo {

Column column_of(std::string name, Point cells) {
  const auto kept = std::make_shared<Point>(std::move(cells));
  return {std::move(name), Numbers(*kept), kept};
}

Column column_of(std::string name, Buffer<double> cells) {
  const auto kept = std::make_shared<Buffer<double>>(std::move(cells));
  return {std::move(name), Numbers(kept->data(), kept->size()), kept};
}

Column column_of(std::string name, std::vector<std::int64_t> cells) {
  const auto kept = std::make_shared<std::vector<std::int64_t>>(std::move(cells));
  return {std::move(name), Integers(*kept), kept};
}

void add_columns(Table& table, const std::string& name, const Array& rows, std::span<const std::string> suffixes) {
  for (std::size_t j = 0; j < rows.width(); ++j) {
    Buffer<double> cells(rows.rows());
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = rows.row(i)[j];
    table.columns.push_back(
        column_of(rows.width() == 1 ? name : name + "_" + (suffixes.empty() ? fmt::to_string(j + 1) : suffixes[j]),
                  std::move(cells)));
  }
}

Column gathered(const Column& column, std::span<const std::size_t> rows) {
  return std::visit(
      [&]<class Cells>(const Cells& cells) {
        if constexpr (std::is_same_v<Cells, Texts>) {
          TextColumn texts;
          for (const std::size_t row : rows) texts.append(cells[row]);
          return texts.finish(column.name);
        } else {
          std::vector<typename Cells::value_type> values(rows.size());
          std::ranges::transform(rows, values.begin(), [&](std::size_t row) { return cells[row]; });
          return column_of(column.name, std::move(values));
        }
      },
      column.cells);
}

void put_first(std::vector<Column> labels, Table& table) {
  for (std::size_t j = 0; j < labels.size(); ++j) {
    const auto clashes = [&](const Column& column) { return same_but_for_case(column.name, labels[j].name); };
    while (std::ranges::any_of(table.columns, clashes)) labels[j].name += "_group";
    table.columns.insert(table.columns.begin() + static_cast<std::ptrdiff_t>(j), std::move(labels[j]));
  }
}

}  // namespace conjugo
