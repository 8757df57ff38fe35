// From the summaries of a table's partitions to shards that share no group.
#include "api/columns.h"
#include "api/state.h"
#include "cluster/shard.h"
#include "cluster/wire.h"
#include "core/hash.h"
#include "summary/label_notices.h"

namespace conjugo {

// The first part carries the counts of rows, which are only ever added up.
std::vector<std::string> split_summary(const Summary& summary, std::size_t parts) {
  const Snapshot whole = summary.state().accumulator.snapshot();
  if (parts == 1) return {Archive::write(whole)};
  if (!whole.is_keyed() || parts == 0) throw InputError("only groups with labels can be dealt into several parts.");
  const GroupTable& table = *whole.table;
  std::vector<std::vector<std::size_t>> rows(parts);
  for (std::size_t group = 0; group < whole.groups(); ++group)
    rows[hash_word(0, (*table.lots)[group]) % parts].push_back(group);
  std::vector<std::string> bytes;
  for (const std::vector<std::size_t>& own : rows) {
    const auto lots = std::make_shared<Buffer<std::uint32_t>>(own.size());
    std::ranges::transform(own, lots->data(), [&](std::size_t group) { return (*table.lots)[group]; });
    Snapshot part{std::make_shared<GroupTable>(table.states.gathered(own), table.ledger.gathered(own),
                                               table.carried.gathered(own), table.extra.gathered(own), lots),
                  {},
                  whole.levels,
                  bytes.empty() ? whole.rows : RowCounts()};
    for (const Column& label : whole.labels) part.labels.push_back(gathered(label, own));
    bytes.push_back(Archive::write(part));
  }
  return bytes;
}

ShardBytes join_parts(Summary empty, std::span<const std::string_view> parts) {
  Accumulator& data = empty.state().accumulator;
  for (const std::string_view part : parts) data.merge(Archive::read<Snapshot>(part));
  ShardNumbers numbers{data.snapshot()};
  const std::vector<Column> labels = std::exchange(numbers.snapshot.labels, {});
  numbers.notices = label_notices(labels);
  return {Archive::write(numbers), Archive::write(labels)};
}

}  // namespace conjugo
