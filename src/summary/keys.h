#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conjugo/table.h"
#include "core/block.h"
#include "core/column.h"
#include "summary/group_table.h"

namespace conjugo {

// A record of numbers for each group, in order of first appearance. With many groups the time goes into cache misses.
// So a group's key shares a cache line with its record, the index is as small as it can be, and a block of rows passes
// through each step together, so that its misses overlap.
class KeyTable {
 public:
  explicit KeyTable(std::size_t record_width);

  std::size_t size() const { return size_; }

  // Where each row's record is; a new one is zeros. At most kBlockRows rows, and the places last until the next call.
  // Labels are cleaned as in core/label.h, and lose their guard against spreadsheets if they are `guarded`.
  void find_or_add(std::span<const ColumnView> columns, bool guarded, std::span<const std::size_t> rows,
                   double** records);

  const double* record(std::size_t group) const { return &cells_[group * stride_ + kKeyCells]; }

  double* record(std::size_t group) { return &cells_[group * stride_ + kKeyCells]; }

  std::uint32_t lot_of(std::size_t group) const;  // a hash of its labels

  void reserve(std::size_t groups);
  void truncate(std::size_t groups);  // forgets the later ones

  std::size_t group_of(const double* record) const {
    return static_cast<std::size_t>(record - cells_.data()) / stride_;
  }

  // The last group to appear, if a label of its calls it a total.
  std::optional<std::size_t> find_total(std::size_t columns) const;

  // One column of labels per name, for every group but one.
  std::vector<Column> labels(std::span<const std::string> names, std::size_t leave_out) const;

 private:
  // Up to 15 bytes and their count, or the place and length of more in `long_keys_`.
  using Key = std::array<std::uint64_t, 2>;
  static constexpr std::size_t kKeyCells = sizeof(Key) / sizeof(double);

  Key key_for(std::string_view text);
  Key key_of(std::size_t group) const;
  static std::string_view text_of(const Key& key, const Buffer<char>& long_keys);
  static std::uint64_t hash_of(const Key& key, const Buffer<char>& long_keys);

  // A search starts at the first of eight slots that share a cache line.
  static constexpr std::size_t kWindow = 8;
  std::size_t home_of(std::uint64_t hash) const { return hash & mask_ & ~(kWindow - 1); }
  std::uint32_t tag_of(std::uint64_t hash) const { return static_cast<std::uint32_t>(hash >> 32) & ~mask_; }
  std::uint32_t guess(std::uint64_t hash) const;
  std::size_t find_or_add(const Key& key, std::uint64_t hash);
  void make_room(std::size_t groups);

  std::size_t stride_;
  std::size_t size_ = 0;
  Buffer<double> cells_;

  // Linear probing, at most half full. Under `mask_` a slot holds its group plus one, and above it bits of the hash.
  Buffer<std::uint32_t> slots_;
  std::uint32_t mask_ = 0;

  Buffer<char> long_keys_;
  Buffer<char> pending_;  // the long keys of the block in hand
};

// What KeyTable::lot_of gives for each line of these labels.
Lots lots_of(std::span<const Column> labels, std::size_t groups);

}  // namespace conjugo
