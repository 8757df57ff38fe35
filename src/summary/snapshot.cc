#include "summary/snapshot.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "core/hash.h"
#include "core/parallel.h"
#include "core/text_column.h"
#include "summary/keys.h"
#include "summary/rows.h"

namespace conjugo {
namespace {

// Where a column of the file lies in a table.
struct Place {
  std::string name;
  Blocks GroupTable::* part;
  std::size_t column;
};

std::vector<Place> places_in(const GroupTable& table) {
  const bool keyed = table.ledger.width() == kLedgerWidth;
  std::vector<Place> places;
  if (keyed) places.push_back({"n", &GroupTable::ledger, kRowsColumn});
  for (std::size_t j = 0; j < table.states.width(); ++j)
    places.push_back({j == 0 ? "size" : fmt::format("state_{}", j), &GroupTable::states, j});
  if (table.ledger.width() > 0) places.push_back({"log_base", &GroupTable::ledger, kLogBaseColumn});
  if (keyed)
    places.insert(places.end(), {{"residual", &GroupTable::ledger, kResidualColumn}, {"extra", &GroupTable::extra, 0}});
  return places;
}

template <class T>
Column column_in(const std::string& name, const Blocks& blocks, std::size_t column) {
  const auto cells = std::make_shared<Buffer<T>>(blocks.rows());
  for (std::size_t b = 0; b < blocks.blocks(); ++b)
    std::copy_n(blocks.block(b)[column], blocks.block(b).rows, cells->data() + b * kBlockRows);
  return {name, std::span<const T>(cells->data(), cells->size()), cells};
}

std::string_view level_at(const Snapshot& snapshot, std::size_t group, std::size_t column) {
  const double code = snapshot.table->carried.at(group, column);
  return std::isnan(code) ? std::string_view() : snapshot.levels[column][static_cast<std::size_t>(code)];
}

// Appends a batch's cells to a column whose table has been grown for them.
void read_cells(const ColumnView& view, std::size_t rows, Blocks& into, std::size_t column) {
  const std::size_t first = into.rows() - rows;
  for (std::size_t done = 0; done < rows;) {
    const std::size_t count = std::min(rows - done, kBlockRows - (first + done) % kBlockRows);
    if (view.read_numbers(done, count, &into.at(first + done, column), {}).first_unreadable)
      throw InputError("a cell is not a number.");
    done += count;
  }
}

class LevelCodes {
 public:
  double of(std::string_view text, std::vector<std::string>& levels) {
    if (text.empty()) return kUndefined;
    const auto [place, is_new] = codes_.try_emplace(std::string(text), levels.size());
    if (is_new) levels.emplace_back(text);
    if (levels.size() > kMostLevels) throw InputError("a factor has too many levels.");
    return static_cast<double>(place->second);
  }

 private:
  std::unordered_map<std::string, std::size_t> codes_;
};

}  // namespace

std::vector<Column> carried_columns(const Snapshot& snapshot, const Design& design) {
  std::vector<Column> columns;
  for (std::size_t j = 0; j < design.carried.size(); ++j) {
    TextColumn texts;
    for (std::size_t i = 0; i < snapshot.groups() && !snapshot.levels[j].empty(); ++i)
      texts.append(level_at(snapshot, i, j));
    const std::string& name = design.carried[j].name;
    columns.push_back(snapshot.levels[j].empty() ? column_in<double>(name, snapshot.table->carried, j)
                                                 : texts.finish(name));
  }
  return columns;
}

std::vector<Column> state_columns(const Snapshot& snapshot) {
  std::vector<Column> columns;
  for (const auto& [name, part, column] : places_in(*snapshot.table))
    columns.push_back((name == "n" ? column_in<std::int64_t> : column_in<double>)(name, *snapshot.table.*part, column));
  return columns;
}

Snapshot read_snapshot(ArrowArrayStream& stream, const Design& design, RowCounts rows) {
  const std::size_t carried = design.carried.size();
  const auto table = std::make_shared<GroupTable>(
      Blocks((design.replicates ? design.replicates : design.family)->shape().state),
      Blocks(design.keyed ? std::size_t{kLedgerWidth} : 1), Blocks(carried), Blocks(design.keyed ? 1 : 0));
  Snapshot snapshot{table, {}, std::vector<std::vector<std::string>>(carried), rows};
  const std::vector<Place> places = places_in(*table);
  const std::size_t labels = design.keyed ? design.by.size() : 1;
  Owned<ArrowSchema> schema;
  check_stream(stream.get_schema(&stream, &schema), stream, "");
  const std::span fields(schema.children, schema.n_children);
  if (fields.size() != labels + carried + places.size() ||
      !std::ranges::all_of(fields, [](const ArrowSchema* field) { return ColumnView::supports(*field); }))
    throw InputError("its columns are not those that its settings call for.");

  std::vector<TextColumn> texts(design.by.size());
  std::vector<LevelCodes> codes(carried);
  Blocks numbers(design.keyed ? 0 : 1);
  std::string spelling;
  for_batches(stream, "", [&](const ArrowArray& batch, std::int64_t rows_before) {
    const auto first = static_cast<std::size_t>(rows_before);
    const auto count = static_cast<std::size_t>(batch.length);
    const auto view = [&](std::size_t index) { return ColumnView(*fields[index], batch, index); };
    for (Blocks* part : {&table->states, &table->ledger, &table->carried, &table->extra, &numbers})
      part->resize(first + count);
    if (!design.keyed) read_cells(view(0), count, numbers, 0);
    for (std::size_t j = 0; j < texts.size(); ++j) {
      const ColumnView column = view(j);
      for (std::size_t i = 0; i < count; ++i) texts[j].append(column.text(i, spelling));
    }
    for (std::size_t j = 0; j < carried; ++j) {
      const ColumnView column = view(labels + j);
      if (!column.is_text()) read_cells(column, count, table->carried, j);
      for (std::size_t i = 0; i < count && column.is_text(); ++i)
        table->carried.at(first + i, j) = codes[j].of(column.text(i, spelling), snapshot.levels[j]);
    }
    for (std::size_t j = 0; j < places.size(); ++j)
      read_cells(view(labels + carried + j), count, *table.*places[j].part, places[j].column);
  });
  for (std::size_t j = 0; j < texts.size(); ++j) snapshot.labels.push_back(texts[j].finish(design.by[j]));
  if (design.keyed) table->lots = lots_of(snapshot.labels, snapshot.groups());
  if (!design.keyed) snapshot.labels = {column_in<std::int64_t>("row", numbers, 0)};
  return snapshot;
}

std::uint64_t digest_of(const Snapshot& snapshot) {
  const GroupTable& table = *snapshot.table;
  const std::vector<Place> places = places_in(table);
  std::atomic<std::uint64_t> digest;
  for_chunks(snapshot.groups(), kChunkBlocks * kBlockRows, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint64_t> hashes(end - begin);
    const auto take = [&](const auto& next) {
      for (std::size_t i = begin; i < end; ++i) hashes[i - begin] = next(hashes[i - begin], i);
    };
    for (const Column& label : snapshot.labels) {
      const auto* const texts = std::get_if<Texts>(&label.cells);
      take([&](std::uint64_t hash, std::size_t i) {
        return texts != nullptr ? hash_text(hash, (*texts)[i])
                                : hash_number(hash, static_cast<double>(std::get<Integers>(label.cells)[i]));
      });
    }
    for (std::size_t j = 0; j < snapshot.levels.size(); ++j) {
      take([&](std::uint64_t hash, std::size_t i) {
        const double cell = table.carried.at(i, j);
        return snapshot.levels[j].empty() || std::isnan(cell) ? hash_number(hash, cell)
                                                              : hash_text(hash, level_at(snapshot, i, j));
      });
    }
    for (const Place& place : places)
      take([&](std::uint64_t hash, std::size_t i) {
        return hash_number(hash, (table.*place.part).at(i, place.column));
      });
    digest += std::reduce(hashes.begin(), hashes.end());
  });
  return digest;
}

Snapshot with_carried(const Snapshot& snapshot, std::span<const std::size_t> columns) {
  const GroupTable& all = *snapshot.table;
  const auto table =
      std::make_shared<GroupTable>(Blocks(all.states.width()), Blocks(all.ledger.width()),
                                   Blocks(columns.size(), snapshot.groups()), Blocks(all.extra.width()), all.lots);
  for (const auto part : {&GroupTable::states, &GroupTable::ledger, &GroupTable::extra})
    (*table.*part).append(all.*part);
  Snapshot result{table, snapshot.labels, {}, snapshot.rows};
  for (std::size_t j = 0; j < columns.size(); ++j) {
    result.levels.push_back(snapshot.levels[columns[j]]);
    for (std::size_t i = 0; i < snapshot.groups(); ++i) table->carried.at(i, j) = all.carried.at(i, columns[j]);
  }
  return result;
}

void fields(Archive& archive, RowCounts& rows) {
  archive(rows.used, rows.skipped, rows.left_out_total, rows.discounted);
}

void fields(Archive& archive, GroupTable& table) {
  archive(table.states, table.ledger, table.carried, table.extra, table.lots);
}

void fields(Archive& archive, Snapshot& snapshot) {
  archive(snapshot.table, snapshot.labels, snapshot.levels, snapshot.rows);
}

}  // namespace conjugo
