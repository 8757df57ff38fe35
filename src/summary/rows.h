#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "conjugo/summary.h"
#include "core/column.h"
#include "summary/design.h"

namespace conjugo {

// Where a table keeps the columns that a design asks for.
struct Binding {
  Binding(const Design& design, const ArrowSchema& schema, const ReadOptions& options);

  const Design& design;
  const ArrowSchema& schema;
  const ReadOptions& options;
  Spelling value_spelling;
  std::vector<std::optional<std::size_t>> numbers;  // by RowColumn; empty for a constant
  std::vector<std::size_t> labels;
  std::vector<std::size_t> carried;
};

// The place of a column that holds plain numbers or text. Throws InputError if there is none.
std::size_t locate(const ArrowSchema& schema, const std::string& name, std::string_view source);

inline constexpr std::string_view kNotANumber = "this is not a number (leave a missing one empty, or write NA)";

// Throws the InputError for a cell, by its row in the table and in its batch, both counted from 0.
[[noreturn]] void refuse_cell(std::string_view source, std::int64_t table_row, std::string_view column,
                              const ColumnView& view, std::size_t row, std::string_view rule);

// Calls take(batch, the number of rows before it) to the end of a stream.
void for_batches(ArrowArrayStream& rows, std::string_view source,
                 const std::function<void(const ArrowArray&, std::int64_t)>& take);

// Turns the rows of one record batch into states, a block at a time, and words the error for a row that breaks a rule.
class RowReader {
 public:
  // `rows_before` counts the table's earlier rows.
  RowReader(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before);

  struct Lifted {
    In states;
    const double* log_base;             // null if the design needs no ledger
    std::span<const std::size_t> rows;  // the batch's rows that were kept: those with no missing number
  };

  // At most kBlockRows rows. The result lasts until the next call.
  Lifted read(std::size_t begin, std::size_t count) {
    return read(begin, count, lifted_.view(0)[1], lifted_.view(0)[0]);
  }

  // Into the caller's blocks.
  Lifted read(std::size_t begin, std::size_t count, double* states, double* log_base);

  std::span<const ColumnView> labels() const { return labels_; }

 private:
  Out read_numbers(std::size_t begin, std::size_t count);
  void convert(Out rows) const;
  std::string_view range_rule(std::size_t column) const;
  [[noreturn]] void refuse(std::size_t row, std::size_t column, std::string_view rule) const;

  const Binding& binding_;
  std::int64_t rows_before_;
  std::vector<std::optional<ColumnView>> numbers_;
  std::vector<ColumnView> labels_;
  Scratch rows_;
  Scratch lifted_;
  std::array<std::size_t, kBlockRows> kept_{};
};

}  // namespace conjugo
