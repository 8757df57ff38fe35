#include "core/held_columns.h"

#include <fmt/format.h>

#include <utility>

#include "conjugo/error.h"
#include "core/column.h"
#include "core/text.h"

namespace conjugo {
namespace {

constexpr std::size_t kGatheredRows = std::size_t{1} << 16;

std::int64_t export_texts(const Column& column, std::size_t first, Exported<ArrowArray>& data) {
  const auto& texts = std::get<Texts>(column.cells);
  data.owner = column.owner;
  data.buffers = {nullptr, &texts.offsets[first], texts.bytes == nullptr ? "" : texts.bytes};
  return 0;
}

}  // namespace

void HeldColumns::add(std::string name, const char* format, std::size_t rows, Fill fill) {
  if (!fields_.empty() && rows != rows_) {
    throw InputError(fmt::format("column {} has {}, and column {} has {}.", quote(name),
                                 count_of(static_cast<std::int64_t>(rows), "row"), quote(fields_[0].name), rows_));
  }
  rows_ = rows;
  fields_.push_back({std::move(name), format, std::move(fill)});
}

void HeldColumns::add_column(const Column& column) {
  const auto add_cells = [&]<class Cells>(const Cells& cells) {
    if constexpr (std::is_same_v<Cells, Texts>) {
      add(column.name, "U", cells.size(),
          [column](std::size_t first, std::size_t /*count*/, Exported<ArrowArray>& data) {
            return export_texts(column, first, data);
          });
    } else {
      add_numbers(column.name, cells, column.owner);
    }
  };
  std::visit(add_cells, column.cells);
}

void HeldColumns::add_texts(std::string name, std::size_t rows, Gather gather) {
  batch_rows_ = kGatheredRows;
  add(std::move(name), "U", rows,
      [gather = std::move(gather)](std::size_t first, std::size_t count, Exported<ArrowArray>& data) {
        TextColumn texts;
        gather(first, count, texts);
        return export_texts(texts.finish(""), 0, data);
      });
}

ArrowArrayStream HeldColumns::stream(std::size_t batch_rows) const {
  auto copy = std::make_unique<HeldColumns>(*this);
  copy->batch_rows_ = std::clamp<std::size_t>(batch_rows, 1, batch_rows_);
  return ExportedStream<HeldColumns>::of(std::move(copy));
}

ArrowSchema HeldColumns::schema() const {
  const ArrowSchema schema =
      export_schema(fields_.size(), [&](std::size_t j) { return std::pair(fields_[j].name, fields_[j].format); });
  for (std::size_t j = 0; readers_ == kOwnReader && j < fields_.size(); ++j)
    schema.children[j]->metadata = kNanIsNull.data();
  return schema;
}

ArrowArray HeldColumns::next_batch() {
  const std::size_t count = std::min(batch_rows_, rows_ - next_row_);
  if (count == 0) return {};
  const std::size_t first = std::exchange(next_row_, next_row_ + count);
  return export_batch(fields_.size(), count,
                      [&](std::size_t j, Exported<ArrowArray>& data) { return fields_[j].fill(first, count, data); });
}

}  // namespace conjugo
