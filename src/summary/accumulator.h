#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "conjugo/summary.h"
#include "summary/carried.h"
#include "summary/design.h"
#include "summary/group_table.h"
#include "summary/keys.h"

namespace conjugo {

// Folds rows into their groups' states. Each group takes its rows in the order read, whatever the threads do.
class Accumulator {
 public:
  explicit Accumulator(Design design);

  void add(ArrowArrayStream& rows, const ReadOptions& options);

  const Design& design() const { return design_; }
  std::int64_t rows() const { return rows_read_ - rows_skipped_ - (total_ ? total_->rows : 0); }
  std::int64_t rows_skipped() const { return rows_skipped_; }

  // A group named Total whose values add up to those of all the others is a spreadsheet's footer, and is left out.
  bool left_out_total() const { return total_.has_value(); }

  std::shared_ptr<const GroupTable> groups() const;

  // The group columns; or `row`, the number that each group's row has among all rows read.
  std::vector<Column> labels() const;

  // The row at which each group first appeared, if the design keeps that.
  std::span<const std::int64_t> first_rows() const {
    return std::span(first_rows_).first(first_rows_.size() - (total_ && !first_rows_.empty() ? 1 : 0));
  }

  // A carried column's levels, if it is a factor.
  const std::vector<std::string>& levels(std::size_t column) const { return carried_.levels(column); }

  KeptRows kept_rows() const;

 private:
  struct Total {
    std::size_t group;
    std::int64_t rows;
  };
  std::optional<Total> find_total() const;
  std::shared_ptr<GroupTable> keyed_groups(std::size_t leave_out) const;

  void add_to_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before);
  void carry_as_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before,
                       std::span<const std::int64_t> skipped);
  void add_as_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before);

  Design design_;
  Design reading_;  // the same, but for replicates whose variance is wanted
  CarriedReader carried_;
  std::int64_t rows_read_ = 0;
  std::int64_t rows_skipped_ = 0;

  // With group columns.
  KeyTable keys_;
  std::optional<Total> total_;
  KeptRows kept_;
  std::vector<std::int64_t> first_rows_;

  // Without.
  std::shared_ptr<GroupTable> rows_as_groups_;
  std::vector<std::int64_t> skipped_;  // in order, counted from 0
};

}  // namespace conjugo
