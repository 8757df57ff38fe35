// The accumulator's dealings with snapshots.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/held_columns.h"
#include "core/parallel.h"
#include "core/text.h"
#include "summary/accumulator.h"

namespace conjugo {
namespace {

double under(const std::vector<double>& codes, double cell) {
  return codes.empty() || std::isnan(cell) ? cell : codes[static_cast<std::size_t>(cell)];
}

// How many of a state's first columns grow in proportion to its rows' weights. The rest are a point.
std::size_t weighted_columns(const Family& family) {
  const std::size_t width = family.shape().state;
  if (family.info().own || family.info().link == Link::kSimplex) return width;
  if (width > 2) return 2;  // a size and a length
  // A size, and then either a sum or a mean.
  const BlockColumn point{0.5};
  const BlockColumn size{2};
  std::array<double, 2 * kBlockRows> state;
  family.lift_points({point.data(), 1}, size.data(), {state.data(), 1});
  return state[kBlockRows] == point[0] ? 1 : 2;
}

// Calls take(block, its groups' records), and adds the groups that are new.
void for_records(KeyTable& keys, const Snapshot& snapshot, const std::function<void(std::size_t, double**)>& take) {
  HeldColumns frame;
  for (std::size_t j = 0; snapshot.is_keyed() && j < snapshot.labels.size(); ++j) frame.add_column(snapshot.labels[j]);
  Owned stream(frame.stream(SIZE_MAX));
  Owned<ArrowSchema> schema;
  Owned<ArrowArray> batch;
  check_stream(stream.get_schema(&stream, &schema), stream, "");
  check_stream(stream.get_next(&stream, &batch), stream, "");
  std::vector<ColumnView> labels;
  labels.reserve(batch.n_children);
  for (std::int64_t j = 0; j < batch.n_children; ++j) labels.emplace_back(*schema.children[j], batch, j);
  std::array<std::size_t, kBlockRows> rows;
  std::array<double*, kBlockRows> records;
  for (std::size_t b = 0; b < snapshot.table->states.blocks(); ++b) {
    std::iota(rows.begin(), rows.end(), b * kBlockRows);
    keys.find_or_add(labels, false, {rows.data(), snapshot.table->states.block(b).rows}, records.data());
    take(b, records.data());
  }
}

}  // namespace

Snapshot Accumulator::snapshot() const {
  const RowCounts counts{rows(), rows_skipped_, left_out_total(), design_.discounted};
  if (sealed_) return {sealed_->table, sealed_->labels, sealed_->levels, counts};
  Snapshot result{rows_as_groups_, {}, {}, counts};
  const auto tabulate = [&] {
    if (reading_.keyed) result.table = keyed_groups(total_ ? total_->group : keys_.size(), true);
  };
  side_by_side([&] { result.labels = labels(); }, tabulate);
  for (std::size_t j = 0; j < reading_.carried.size(); ++j) result.levels.push_back(levels(j));
  if (reading_.keyed) return result;
  std::vector<std::size_t> all(reading_.carried.size());
  std::iota(all.begin(), all.end(), 0);
  return with_carried(result, all);  // a copy, since the table may grow
}

void Accumulator::seal() {
  sealed_ = snapshot();
  if (total_) rows_of_totals_ += total_->rows;
  total_.reset();
  keys_ = KeyTable(record_width());
  first_rows_.clear();
  skipped_.clear();
  rows_as_groups_ =
      std::make_shared<GroupTable>(Blocks(rows_as_groups_->states.width()), Blocks(rows_as_groups_->ledger.width()),
                                   Blocks(reading_.carried.size()));
}

void Accumulator::reopen() {
  const std::optional<Snapshot> held = std::exchange(sealed_, std::nullopt);
  if (held && reading_.keyed) merge_groups(*held);
  if (held && !reading_.keyed) merge_rows(*held, 0);
}

void Accumulator::drop_total() {
  if (!total_) return;
  keys_.truncate(total_->group);
  rows_of_totals_ += total_->rows;
  total_.reset();
}

std::vector<std::vector<double>> Accumulator::recoded(const Snapshot& other) {
  std::vector<std::vector<double>> codes(reading_.carried.size());
  for (std::size_t j = 0; j < codes.size(); ++j) {
    bool has_cells = false;
    for (std::size_t i = 0; i < other.groups() && !has_cells; ++i)
      has_cells = !std::isnan(other.table->carried.at(i, j));
    if (has_cells) codes[j] = carried_.recode(j, reading_.carried[j], other.levels[j]);
  }
  return codes;
}

// Groups before `first_changed` are only compared.
void Accumulator::carry(const Snapshot& other, std::span<const std::vector<double>> codes, std::size_t block,
                        double** records, std::size_t first_changed) {
  const In cells = other.table->carried.block(block);
  for (std::size_t i = 0; i < cells.rows; ++i) {
    double* const kept = records[i] + reading_.family->shape().state + kCarriedCell;
    const bool changes = keys_.group_of(records[i]) >= first_changed;
    const bool is_first = std::exchange(kept[0], 1) == 0;
    for (std::size_t j = 0; j < codes.size(); ++j) {
      double copy = kept[1 + j];
      const auto earlier = carried_.settle(j, changes ? kept[1 + j] : copy, is_first, under(codes[j], cells[j][i]));
      if (!earlier) continue;
      const bool is_named = other.is_keyed() && !other.labels.empty();
      throw InputError(fmt::format(
          "the covariate {} describes a whole group, and {} has two values of it, of which the earlier is {}.",
          quote(reading_.carried[j].name),
          is_named ? quote(std::get<Texts>(other.labels[0].cells)[block * kBlockRows + i]) : "the one group",
          quote(*earlier)));
    }
  }
}

void Accumulator::require_agreement(const Snapshot& other) {
  const std::vector<std::vector<double>> codes = recoded(other);
  const std::size_t known = keys_.size();
  if (codes.empty() || !reading_.keyed) return;
  try {
    for_records(keys_, other, [&](std::size_t b, double** records) { carry(other, codes, b, records, known); });
  } catch (const InputError&) {
    keys_.truncate(known);
    throw;
  }
}

void Accumulator::merge_groups(const Snapshot& other) {
  const GroupTable& table = *other.table;
  const std::size_t width = reading_.family->shape().state;
  const std::vector<std::vector<double>> codes = recoded(other);
  if (keys_.size() == 0 && other.is_keyed()) keys_.reserve(other.groups() + other.groups() / 8);
  for_records(keys_, other, [&](std::size_t b, double** records) {
    const In ledger = table.ledger.block(b);
    absorb(table.states.block(b), table.ledger.width() > 0 ? ledger[kLogBaseColumn] : nullptr,
           other.is_keyed() ? table.extra.block(b)[0] : nullptr, records);
    for (std::size_t i = 0; other.is_keyed() && i < ledger.rows; ++i) {
      records[i][width + kResidualColumn] += ledger[kResidualColumn][i];
      records[i][width + kRowsColumn] += ledger[kRowsColumn][i] - 1;
    }
    if (!codes.empty()) carry(other, codes, b, records, 0);
  });
}

void Accumulator::merge_rows(const Snapshot& other, std::int64_t rows_before) {
  const std::vector<std::vector<double>> codes = recoded(other);
  GroupTable& table = *rows_as_groups_;
  const std::size_t first = table.states.rows();
  for (const auto part : {&GroupTable::states, &GroupTable::ledger, &GroupTable::carried})
    (table.*part).append(*other.table.*part);
  for (std::size_t j = 0; j < codes.size(); ++j) {
    for (std::size_t i = first; i < table.carried.rows(); ++i)
      table.carried.at(i, j) = under(codes[j], table.carried.at(i, j));
  }
  Integers numbers = std::get<Integers>(other.labels[0].cells);
  for (std::int64_t row = 0; row < other.rows.used + other.rows.skipped; ++row) {
    if (!numbers.empty() && numbers.front() == row + 1) {
      numbers = numbers.subspan(1);
    } else {
      skipped_.push_back(rows_before + row);
    }
  }
}

void Accumulator::merge(const Snapshot& other, double decay) {
  if (rows_read_ == 0 && keys_.size() == 0 && (!sealed_ || sealed_->groups() == 0) &&
      other.is_keyed() == reading_.keyed) {
    recoded(other);
    sealed_ = other;
  } else {
    reopen();
    drop_total();
    require_agreement(other);
    if (decay < 1) discount(decay);
    if (reading_.keyed) merge_groups(other);
    if (!reading_.keyed) merge_rows(other, rows_read_);
  }
  rows_read_ += other.rows.used + other.rows.skipped;
  rows_skipped_ += other.rows.skipped;
  merged_total_ |= other.rows.left_out_total;
  design_.discounted = reading_.discounted |= other.rows.discounted;
  reading_.keeps_first_rows = false;  // a snapshot has no rows to point to
  first_rows_.clear();
}

void Accumulator::discount(double factor) {
  reopen();
  drop_total();
  const Family& family = *reading_.family;
  const std::size_t width = family.shape().state;
  const std::size_t weighted = weighted_columns(family);
  // A weight never decays below the least that a row may have, where products of it would vanish.
  const auto scale = [&](const auto& cell) {
    const double own = std::max(factor, std::min(1.0, 1 / (kLargestNumber * cell(0))));
    for (std::size_t j = 0; j < weighted; ++j) cell(j) *= own;
    return own;
  };
  for (std::size_t group = 0; group < keys_.size(); ++group) {
    double* const record = keys_.record(group);
    const double own = scale([&](std::size_t j) -> double& { return record[j]; });
    record[width + kLogBaseColumn] *= own;
    record[width + kResidualColumn] *= own;
    if (!family.info().quadratic()) record[width + kExtraCell] *= own;
  }
  GroupTable& table = *rows_as_groups_;
  for (std::size_t row = 0; row < table.states.rows(); ++row) {
    const double own = scale([&](std::size_t j) -> double& { return table.states.at(row, j); });
    if (table.ledger.width() > 0) table.ledger.at(row, kLogBaseColumn) *= own;
  }
  design_.discounted = reading_.discounted = true;
}

}  // namespace conjugo
