// All that a summary holds, with no index: the form in which it is stored, shipped and merged.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/archive.h"
#include "summary/design.h"
#include "summary/group_table.h"

namespace conjugo {

struct RowCounts {
  std::int64_t used = 0;
  std::int64_t skipped = 0;
  bool left_out_total = false;
  bool discounted = false;
};

// The states are those of the rows as read: for variances from replicates, the normal family's.
struct Snapshot {
  std::shared_ptr<const GroupTable> table;
  std::vector<Column> labels;                    // or `row`
  std::vector<std::vector<std::string>> levels;  // of each carried column; none for numbers
  RowCounts rows;

  std::size_t groups() const { return table->states.rows(); }
  bool is_keyed() const { return table->ledger.width() == kLedgerWidth; }
};

// The columns of a summary file.
std::vector<Column> carried_columns(const Snapshot& snapshot, const Design& design);
std::vector<Column> state_columns(const Snapshot& snapshot);

// From a stream of the labels and those columns. Throws InputError if it has others.
Snapshot read_snapshot(ArrowArrayStream& stream, const Design& design, RowCounts rows);

// The sum of a hash of each line of the file.
std::uint64_t digest_of(const Snapshot& snapshot);

// With only these carried columns.
Snapshot with_carried(const Snapshot& snapshot, std::span<const std::size_t> columns);

void fields(Archive& archive, RowCounts& rows);
void fields(Archive& archive, GroupTable& table);
void fields(Archive& archive, Snapshot& snapshot);

}  // namespace conjugo
