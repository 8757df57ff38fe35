#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "conjugo/conjugo.h"
#include "core/column.h"
#include "summary/design.h"

namespace conjugo {

// Where a table keeps the columns that a design asks for.
struct Binding {
  Binding(const Design& design, const ArrowSchema& schema, const ReadOptions& options);

  const Design& design;
  const ArrowSchema& schema;
  const ReadOptions& options;
  std::vector<std::optional<std::size_t>> numbers;  // by RowColumn; empty for a constant
  std::vector<std::size_t> labels;
};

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
  Lifted read(std::size_t begin, std::size_t count);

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
