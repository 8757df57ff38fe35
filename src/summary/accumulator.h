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
#include "summary/snapshot.h"

namespace conjugo {

// Folds rows into their groups' states. Each group takes its rows in the order read, whatever the threads do.
class Accumulator {
 public:
  explicit Accumulator(Design design);

  void add(ArrowArrayStream& rows, const ReadOptions& options);

  // Discounts, and adds the groups of a snapshot with the same design. If it throws InputError, nothing has changed.
  void merge(const Snapshot& other, double decay = 1);

  // Multiplies the weight of every row so far.
  void discount(double factor);

  Snapshot snapshot() const;

  // Frees the index of the groups until more is added; and builds it again.
  void seal();
  void reopen();

  const Design& design() const { return design_; }
  std::int64_t rows() const { return rows_read_ - rows_skipped_ - rows_of_totals_ - (total_ ? total_->rows : 0); }
  std::int64_t rows_skipped() const { return rows_skipped_; }

  // A group named Total whose values add up to those of all the others is a spreadsheet's footer, and is left out.
  bool left_out_total() const { return total_.has_value() || rows_of_totals_ > 0 || merged_total_; }

  std::shared_ptr<const GroupTable> groups() const;

  // The group columns; or `row`, the number that each group's row has among all rows read.
  std::vector<Column> labels() const;

  // The row at which each group first appeared, if the design keeps that.
  std::span<const std::int64_t> first_rows() const {
    return std::span(first_rows_).first(first_rows_.size() - (total_ && !first_rows_.empty() ? 1 : 0));
  }

  // A carried column's levels, if it is a factor.
  const std::vector<std::string>& levels(std::size_t column) const {
    return sealed_ ? sealed_->levels[column] : carried_.levels(column);
  }

  KeptRows kept_rows() const;

 private:
  struct Total {
    std::size_t group;
    std::int64_t rows;
  };
  // A record is a state, a ledger, and these.
  enum RecordCell : std::size_t { kExtraCell = kLedgerWidth, kCarriedCell };

  std::size_t record_width() const;
  std::optional<Total> find_total() const;
  std::shared_ptr<GroupTable> keyed_groups(std::size_t leave_out, bool with_extra) const;
  void absorb(In states, const double* log_base, const double* extras, double* const* records) const;

  void drop_total();
  std::vector<std::vector<double>> recoded(const Snapshot& other);
  void require_agreement(const Snapshot& other);
  void carry(const Snapshot& other, std::span<const std::vector<double>> codes, std::size_t block, double** records,
             std::size_t first_changed);
  void merge_groups(const Snapshot& other);
  void merge_rows(const Snapshot& other, std::int64_t rows_before);

  void add_to_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before);
  void carry_as_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before,
                       std::span<const std::int64_t> skipped);
  void add_as_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before);

  Design design_;
  Design reading_;  // the same, but for replicates whose variance is wanted
  CarriedReader carried_;
  std::int64_t rows_read_ = 0;
  std::int64_t rows_skipped_ = 0;
  std::int64_t rows_of_totals_ = 0;
  bool merged_total_ = false;
  std::optional<Snapshot> sealed_;  // if given, it has all the groups, and what follows has none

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
