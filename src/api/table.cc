// A table as an Arrow stream.
#include "conjugo/table.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <numeric>

#include "conjugo/error.h"
#include "core/text.h"

namespace conjugo {
namespace {

// A consumer may move a child out of its parent, so each child holds its own share of what it points to.
template <class Struct>
struct Private {
  Column column;
  std::vector<std::uint8_t> validity;
  std::array<const void*, 3> buffers{};
  std::vector<Struct> children;
  std::vector<Struct*> child_pointers;

  Private() = default;
  Private(const Private&) = delete;
  Private& operator=(const Private&) = delete;
  ~Private() {
    for (Struct& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  static Struct adopt(Struct out, std::unique_ptr<Private> data) {
    for (Struct& child : data->children) data->child_pointers.push_back(&child);
    out.n_children = std::ssize(data->children);
    out.children = data->child_pointers.data();
    out.private_data = data.release();
    out.release = [](Struct* self) {
      delete static_cast<Private*>(self->private_data);
      self->release = nullptr;
    };
    return out;
  }
};

ArrowSchema schema_of(const Table& table) {
  auto parent = std::make_unique<Private<ArrowSchema>>();
  for (const Column& column : table.columns) {
    auto data = std::make_unique<Private<ArrowSchema>>();
    data->column.name = column.name;
    const ArrowSchema field{.format = std::array{"g", "l", "U"}[column.cells.index()],
                            .name = data->column.name.c_str(),
                            .flags = ARROW_FLAG_NULLABLE};
    parent->children.push_back(Private<ArrowSchema>::adopt(field, std::move(data)));
  }
  return Private<ArrowSchema>::adopt({.format = "+s", .name = ""}, std::move(parent));
}

ArrowArray array_of(const Column& column, bool may_hold_nan, std::size_t first, std::size_t count) {
  auto data = std::make_unique<Private<ArrowArray>>();
  data->column = column;
  ArrowArray array{.length = static_cast<std::int64_t>(count), .n_buffers = 2, .buffers = data->buffers.data()};
  if (const auto* texts = std::get_if<Texts>(&column.cells)) {
    data->buffers = {nullptr, &texts->offsets[first], texts->bytes == nullptr ? "" : texts->bytes};
    array.n_buffers = 3;
  } else if (const auto* integers = std::get_if<Integers>(&column.cells)) {
    data->buffers[1] = &(*integers)[first];
  } else {
    const Numbers numbers = std::get<Numbers>(column.cells).subspan(first, count);
    if (may_hold_nan) array.null_count = std::ranges::count_if(numbers, [](double x) { return std::isnan(x); });
    if (array.null_count > 0) {
      data->validity.resize((count + 7) / 8);
      for (std::size_t i = 0; i < count; ++i) data->validity[i / 8] |= (std::isnan(numbers[i]) ? 0 : 1) << (i % 8);
    }
    data->buffers = {data->validity.data(), numbers.data()};
  }
  return Private<ArrowArray>::adopt(array, std::move(data));
}

struct Cursor {
  Table table;
  std::size_t batch_rows;
  std::vector<bool> may_hold_nan;
  std::size_t next_row = 0;

  ArrowArray next_batch() {
    const std::size_t count = std::min(batch_rows, table.rows() - next_row);
    if (count == 0) return {};
    auto parent = std::make_unique<Private<ArrowArray>>();
    for (std::size_t j = 0; j < table.columns.size(); ++j) {
      parent->children.push_back(array_of(table.columns[j], may_hold_nan[j], next_row, count));
    }
    next_row += count;
    const ArrowArray batch{
        .length = static_cast<std::int64_t>(count), .n_buffers = 1, .buffers = parent->buffers.data()};
    return Private<ArrowArray>::adopt(batch, std::move(parent));
  }
};

// No exception may cross the C interface, and running out of memory is the only one that can arise.
template <class Work>
int guarded(ArrowArrayStream* stream, Work work) {
  try {
    work(*static_cast<Cursor*>(stream->private_data));
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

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
  return {
      .get_schema =
          [](ArrowArrayStream* self, ArrowSchema* out) {
            return guarded(self, [&](Cursor& cursor) { *out = schema_of(cursor.table); });
          },
      .get_next = [](ArrowArrayStream* self,
                     ArrowArray* out) { return guarded(self, [&](Cursor& cursor) { *out = cursor.next_batch(); }); },
      .get_last_error = [](ArrowArrayStream*) { return "out of memory"; },
      .release =
          [](ArrowArrayStream* self) {
            delete static_cast<Cursor*>(self->private_data);
            self->release = nullptr;
          },
      .private_data = new Cursor{*this, std::max<std::size_t>(batch_rows, 1), may_hold_nan}};
}

}  // namespace conjugo
