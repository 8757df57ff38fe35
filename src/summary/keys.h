#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conjugo/table.h"
#include "core/buffer.h"
#include "core/column.h"

namespace conjugo {

// Numbers the groups in order of first appearance. A block of rows is hashed first and looked up after, so that its
// cache misses overlap.
class KeyTable {
 public:
  KeyTable();

  std::size_t size() const { return keys_.size(); }

  // At most kBlockRows rows. Labels that are `guarded` against spreadsheets lose that guard.
  void find_or_add(std::span<const ColumnView> columns, bool guarded, std::span<const std::size_t> rows,
                   std::uint32_t* groups);

  // One column of labels per name.
  std::vector<Column> labels(std::span<const std::string> names) const;

 private:
  // Up to 15 bytes and their count, or the place and length of more in `long_keys_`.
  struct Key {
    std::array<std::uint64_t, 2> words;
  };
  struct Slot {
    std::uint32_t hash;
    std::uint32_t group;  // plus one; zero is an empty slot
  };
  struct Probe {
    Key key;
    std::uint32_t hash;
  };

  Probe probe_for(std::string_view text);
  std::uint32_t find_or_add(const Probe& probe);
  void make_room(std::size_t groups);
  static std::string_view text_of(const Key& key, const Buffer<char>& long_keys);

  Buffer<Slot> slots_;
  Buffer<Key> keys_;
  Buffer<char> long_keys_;
  Buffer<char> pending_;  // the long keys of the block in hand
};

}  // namespace conjugo
