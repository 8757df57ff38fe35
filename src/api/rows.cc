#include "conjugo/rows.h"

#include <cmath>
#include <numeric>

#include "core/text.h"
#include "summary/keys.h"
#include "summary/rows.h"

namespace conjugo {

struct Rows::State {
  std::vector<std::string> names;
  std::vector<std::string> by;
  std::vector<Point> cells;
  KeyTable keys{1};
  std::vector<std::size_t> group;

  const Point& column(const std::string& name) const { return cells[find_column(name, names, "")]; }
};

Rows::Rows(std::vector<std::string> numbers, std::vector<std::string> by) : state_(std::make_unique<State>()) {
  for (std::string& name : numbers) {
    if (std::ranges::count(state_->names, name) == 0) state_->names.push_back(std::move(name));
  }
  state_->by = std::move(by);
  state_->cells.resize(state_->names.size());
}

Rows::Rows(Rows&&) noexcept = default;
Rows& Rows::operator=(Rows&&) noexcept = default;
Rows::~Rows() = default;

std::vector<ColumnUse> Rows::columns() const {
  std::vector<ColumnUse> uses;
  for (const auto& [names, is_label] : {std::pair(&state_->by, true), std::pair(&state_->names, false)}) {
    for (const std::string& name : *names) {
      if (std::ranges::count(uses, name, &ColumnUse::name) == 0) uses.push_back({name, is_label});
    }
  }
  return uses;
}

void Rows::add(ArrowArrayStream rows, const ReadOptions& options) {
  Owned stream(rows);
  Owned<ArrowSchema> schema;
  check_stream(stream.get_schema(&stream, &schema), stream, options.source);
  for_batches(stream, options.source, [&](const ArrowArray& batch, std::int64_t rows_before) {
    const auto length = static_cast<std::size_t>(batch.length);
    const auto view_of = [&](const std::string& name) {
      const std::size_t index = locate(schema, name, options.source);
      return ColumnView(*schema.children[index], batch, index);
    };
    for (std::size_t j = 0; j < state_->names.size(); ++j) {
      Point& cells = state_->cells[j];
      cells.resize(cells.size() + length);
      const ColumnView view = view_of(state_->names[j]);
      if (const auto bad =
              view.read_numbers(0, length, cells.data() + cells.size() - length, {options.decimal}).first_unreadable)
        refuse_cell(options.source, rows_before + static_cast<std::int64_t>(*bad), state_->names[j], view, *bad,
                    kNotANumber);
    }
    std::vector<ColumnView> labels;
    std::ranges::transform(state_->by, std::back_inserter(labels), view_of);
    for (std::size_t begin = 0; begin < length && !labels.empty(); begin += kBlockRows) {
      std::array<std::size_t, kBlockRows> numbers;
      std::array<double*, kBlockRows> records;
      std::iota(numbers.begin(), numbers.end(), begin);
      const std::size_t count = std::min(kBlockRows, length - begin);
      state_->keys.find_or_add(labels, options.guarded_labels, {numbers.data(), count}, records.data());
      for (std::size_t i = 0; i < count; ++i) state_->group.push_back(state_->keys.group_of(records[i]));
    }
    if (options.progress) options.progress(rows_before + batch.length);
  });
}

Array Rows::numbers(const std::vector<std::string>& names) const {
  Point cells(names.size() * state_->column(names.at(0)).size());
  for (std::size_t j = 0; j < names.size(); ++j) {
    const Point& column = state_->column(names[j]);
    for (std::size_t i = 0; i < column.size(); ++i) cells[i * names.size() + j] = column[i];
  }
  return {std::move(cells), names.size()};
}

std::vector<Column> Rows::labels() const { return state_->keys.labels(state_->by, state_->keys.size()); }

std::vector<std::int64_t> Rows::first_rows() const {
  std::vector<std::int64_t> rows;
  for (std::size_t row = 0; row < state_->group.size(); ++row) {
    if (state_->group[row] == rows.size()) rows.push_back(static_cast<std::int64_t>(row));
  }
  return rows;
}

std::vector<Point> Rows::by_group(const std::string& name) const {
  const Point& column = state_->column(name);
  if (state_->by.empty()) return {column};
  std::vector<Point> groups(state_->keys.size());
  for (std::size_t i = 0; i < column.size(); ++i) groups[state_->group[i]].push_back(column[i]);
  return groups;
}

}  // namespace conjugo
