#include "summary/accumulator.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/label.h"
#include "core/parallel.h"
#include "summary/clock_times.h"
#include "summary/rows.h"
#include "summary/variances.h"

namespace conjugo {
namespace {

constexpr std::size_t kChunkRows = kChunkBlocks * kBlockRows;

Design for_reading(Design design) {
  if (design.replicates) {
    design.family = design.replicates;
    design.precision_mode = PrecisionMode::kEstimated;
  }
  return design;
}

// The mean of an even number of values often lies halfway between two doubles, where the rows' order would choose.
void round_halves_up(double& mean, double& remainder) {
  const double rounded = mean + std::max(remainder, 0.0) * (1 + 1e-6);
  remainder -= rounded - mean;
  mean = rounded;
}

}  // namespace

Accumulator::Accumulator(Design design)
    : design_(std::move(design)),
      reading_(for_reading(design_)),
      carried_(reading_.carried),
      keys_(record_width()),
      kept_{Blocks(1 + reading_.family->shape().state)},
      rows_as_groups_(std::make_shared<GroupTable>(Blocks(reading_.family->shape().state),
                                                   Blocks(reading_.needs_ledger() ? 1 : 0),
                                                   Blocks(reading_.carried.size()))) {}

std::size_t Accumulator::record_width() const {
  return reading_.family->shape().state + kCarriedCell + (reading_.carried.empty() ? 0 : 1 + reading_.carried.size());
}

void Accumulator::absorb(In states, const double* log_base, const double* extras, double* const* records) const {
  if (reading_.scatter() == Scatter::kPearson || reading_.family->info().quadratic())
    return reading_.family->absorb_closely(states, log_base, extras, records);
  reading_.family->absorb(states, log_base, records);
}

void Accumulator::add(ArrowArrayStream& rows, const ReadOptions& options) {
  reopen();
  Owned<ArrowSchema> schema;
  check_stream(rows.get_schema(&rows, &schema), rows, options.source);
  const Binding binding(reading_, schema, options);
  OneFormOfHours hours(binding);
  for_batches(rows, options.source, [&](const ArrowArray& batch, std::int64_t rows_before) {
    hours.check(batch, rows_before);
    if (!reading_.keyed) {
      add_as_groups(binding, batch, rows_before);
    } else {
      add_to_groups(binding, batch, rows_before);
    }
    rows_read_ += batch.length;
    if (options.progress) options.progress(rows_read_);
  });
  total_ = find_total();
}

void Accumulator::add_to_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before) {
  const auto length = static_cast<std::size_t>(batch.length);
  RowReader reader(binding, batch, rows_before);
  std::array<double*, kBlockRows> records{};
  for (std::size_t begin = 0; begin < length; begin += kBlockRows) {
    check_interrupt();
    const std::size_t count = std::min(kBlockRows, length - begin);
    const auto [states, log_base, kept] = reader.read(begin, count);
    rows_skipped_ += static_cast<std::int64_t>(count - kept.size());
    keys_.find_or_add(reader.labels(), binding.options.guarded_labels, kept, records.data());
    for (std::size_t i = 0; reading_.keeps_first_rows && first_rows_.size() < keys_.size(); ++i) {
      if (records[i] == keys_.record(first_rows_.size()))
        first_rows_.push_back(rows_read_ + static_cast<std::int64_t>(kept[i]));
    }
    absorb(states, log_base, nullptr, records.data());
    if (!reading_.carried.empty())
      carried_.keep(binding, batch, rows_before, kept, records.data(), reading_.family->shape().state + kCarriedCell);
    if (!reading_.keeps_rows) continue;
    kept_.lifted.resize(kept_.group.size() + kept.size());
    kept_.lifted.write(kept_.group.size(), {log_base, kept.size()});
    for (std::size_t i = 0; i < kept.size(); ++i) {
      kept_.group.push_back(keys_.group_of(records[i]));
      kept_.number.push_back(rows_read_ + static_cast<std::int64_t>(kept[i]) + 1);
    }
  }
}

// Each block is written where it would go if no row were skipped. Any gaps are closed afterwards.
void Accumulator::add_as_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before) {
  GroupTable& table = *rows_as_groups_;
  const auto resize = [&](std::size_t rows) {
    table.states.resize(rows);
    table.ledger.resize(rows);
  };
  const std::size_t first = table.states.rows();
  const auto length = static_cast<std::size_t>(batch.length);
  std::vector<std::size_t> kept_in_block(blocks_for(length));
  std::vector<std::int64_t> skipped;
  std::mutex guard;
  resize(first + length);
  try {
    for_chunks(length, kChunkRows, [&](std::size_t chunk_begin, std::size_t chunk_end) {
      RowReader reader(binding, batch, rows_before);
      for (std::size_t begin = chunk_begin; begin < chunk_end; begin += kBlockRows) {
        const std::size_t count = std::min(kBlockRows, chunk_end - begin);
        const bool starts_block = first % kBlockRows == 0;
        const std::size_t block = (first + begin) / kBlockRows;
        const auto [states, log_base, kept] =
            starts_block ? reader.read(begin, count, table.states.block(block)[0], table.ledger.block(block)[0])
                         : reader.read(begin, count);
        if (!starts_block) {
          table.states.write(first + begin, states);
          table.ledger.write(first + begin, {log_base, kept.size()});
        }
        kept_in_block[begin / kBlockRows] = kept.size();
        if (kept.size() == count) continue;
        const std::scoped_lock lock(guard);
        for (std::size_t row = begin, next = 0; row < begin + count; ++row) {
          if (next < kept.size() && kept[next] == row) {
            ++next;
          } else {
            skipped.push_back(rows_read_ + static_cast<std::int64_t>(row));
          }
        }
      }
    });
  } catch (...) {
    resize(first);
    throw;
  }
  std::ranges::sort(skipped);
  if (!reading_.carried.empty()) carry_as_groups(binding, batch, rows_before, skipped);
  if (skipped.empty()) return;

  std::size_t end = first;
  for (std::size_t block = 0; block < kept_in_block.size(); ++block) {
    for (std::size_t i = 0; i < kept_in_block[block]; ++i, ++end) {
      table.states.copy_row(end, table.states, first + block * kBlockRows + i);
      table.ledger.copy_row(end, table.ledger, first + block * kBlockRows + i);
    }
  }
  resize(end);
  skipped_.insert(skipped_.end(), skipped.begin(), skipped.end());
  rows_skipped_ += std::ssize(skipped);
}

// Levels are numbered in the order read, so this is not done in parallel.
void Accumulator::carry_as_groups(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before,
                                  std::span<const std::int64_t> skipped) {
  Blocks& carried = rows_as_groups_->carried;
  std::array<std::size_t, kBlockRows> rows;
  for (std::int64_t begin = 0; begin < batch.length; begin += kBlockRows) {
    std::size_t count = 0;
    for (std::int64_t row = begin; row < std::min(begin + std::int64_t{kBlockRows}, batch.length); ++row) {
      if (!skipped.empty() && skipped.front() == rows_read_ + row) {
        skipped = skipped.subspan(1);
      } else {
        rows[count++] = row;
      }
    }
    const In cells = carried_.read(binding, batch, rows_before, {rows.data(), count});
    carried.resize(carried.rows() + count);
    carried.write(carried.rows() - count, cells);
  }
}

KeptRows Accumulator::kept_rows() const {
  KeptRows rows{Blocks(kept_.lifted.width(), kept_.group.size())};
  for (std::size_t row = 0; row < kept_.group.size(); ++row) {
    if (total_ && kept_.group[row] == total_->group) continue;
    rows.lifted.copy_row(rows.group.size(), kept_.lifted, row);
    rows.group.push_back(kept_.group[row]);
    rows.number.push_back(kept_.number[row]);
  }
  return rows;
}

std::optional<Accumulator::Total> Accumulator::find_total() const {
  const auto group = keys_.find_total(reading_.by.size());
  if (!group || keys_.size() < 3 || reading_.family->info().has_radius())
    return std::nullopt;  // one other group would equal it by chance too often
  const auto table = keyed_groups(keys_.size(), false);
  Scratch scratch(reading_.family->shape().value);
  double own = 0;
  double others = 0;
  for (std::size_t b = 0; b < table->states.blocks(); ++b) {
    const In states = table->states.block(b);
    const Out raw = scratch.view(states.rows);
    reading_.family->raw(states, raw);
    for (std::size_t i = 0; i < states.rows; ++i) {
      const double times = reading_.family->info().counts ? states[0][i] : table->ledger.block(b)[kRowsColumn][i];
      if (states[0][i] > 0) (b * kBlockRows + i == *group ? own : others) += times * raw[0][i];
    }
  }
  if (!adds_up(own, others)) return std::nullopt;
  return Total{*group, static_cast<std::int64_t>(table->ledger.at(*group, kRowsColumn))};
}

std::shared_ptr<GroupTable> Accumulator::keyed_groups(std::size_t leave_out, bool with_extra) const {
  const std::size_t width = reading_.family->shape().state;
  const std::size_t count = keys_.size() - (leave_out < keys_.size() ? 1 : 0);
  auto table = std::make_shared<GroupTable>(Blocks(width, count), Blocks(kLedgerWidth, count),
                                            Blocks(reading_.carried.size(), count), Blocks(with_extra ? 1 : 0, count));
  const auto lots = std::make_shared<Buffer<std::uint32_t>>(count);
  table->lots = lots;
  const bool has_remainder = reading_.family->info().quadratic();
  for_chunks(count, kChunkRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t group = begin; group < end; ++group) {
      const std::size_t source = group < leave_out ? group : group + 1;
      const double* const record = keys_.record(source);
      (*lots)[group] = keys_.lot_of(source);
      for (std::size_t j = 0; j < width; ++j) table->states.at(group, j) = record[j];
      for (std::size_t j = 0; j < kLedgerWidth; ++j) table->ledger.at(group, j) = record[width + j];
      double extra = record[width + kExtraCell];
      if (has_remainder) round_halves_up(table->states.at(group, 1), extra);
      if (with_extra) table->extra.at(group, 0) = extra;
      for (std::size_t j = 0; j < reading_.carried.size(); ++j)
        table->carried.at(group, j) = record[width + kCarriedCell + 1 + j];
    }
  });
  return table;
}

std::shared_ptr<const GroupTable> Accumulator::groups() const {
  if (!sealed_ && !reading_.keyed) return rows_as_groups_;
  std::shared_ptr<const GroupTable> table =
      sealed_ ? sealed_->table
              : keyed_groups(total_ ? total_->group : keys_.size(), reading_.scatter() == Scatter::kPearson);
  if (!design_.replicates) return table;
  GroupTable variances = variances_within(*design_.family, *table, 1);
  variances.carried = Blocks(table->carried.width());
  variances.carried.append(table->carried);
  return std::make_shared<GroupTable>(std::move(variances));
}

std::vector<Column> Accumulator::labels() const {
  if (sealed_) return sealed_->labels;
  if (reading_.keyed) return keys_.labels(reading_.by, total_ ? total_->group : keys_.size());
  const auto numbers = std::make_shared<Buffer<std::int64_t>>(rows_as_groups_->states.rows());
  std::int64_t* next = numbers->data();
  std::int64_t number = 1;
  for (const std::int64_t skipped : skipped_) {
    std::iota(next, next + (skipped + 1 - number), number);
    next += skipped + 1 - number;
    number = skipped + 2;
  }
  std::iota(next, numbers->data() + numbers->size(), number);
  return {{"row", Integers(numbers->data(), numbers->size()), numbers}};
}

}  // namespace conjugo
