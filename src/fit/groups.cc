#include "fit/groups.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "core/parallel.h"
#include "special/blocks.h"

namespace conjugo {
namespace {

double sum_of(const double* column, std::size_t rows) { return std::reduce(column, column + rows); }

void survey_block(In states, In ledger, std::size_t ledger_width, Survey& total) {
  const bool keyed = ledger_width == kLedgerWidth;
  const Sizes sizes = sizes_of({states[0], states.rows});
  total.total_size += sizes.sum;
  total.sum_log_size += sizes.sum_of_logs;
  total.groups += sizes.count;
  total.least_size = std::min(total.least_size, sizes.least);
  total.greatest_size = std::max(total.greatest_size, sizes.greatest);
  total.log_base += ledger_width > 0 ? sum_of(ledger[kLogBaseColumn], ledger.rows) : 0;
  total.residual += keyed ? sum_of(ledger[kResidualColumn], ledger.rows) : 0;
  total.rows += keyed ? sum_of(ledger[kRowsColumn], ledger.rows) : static_cast<double>(states.rows);
  for (std::size_t i = 0; sizes.count < static_cast<double>(states.rows) && i < states.rows; ++i) {
    if (states[0][i] == 0) total.rows -= keyed ? ledger[kRowsColumn][i] : 1;
  }
}

// Open addressing over the numbers of the distinct states, which are kept row by row for quick comparison.
class StateSet {
 public:
  explicit StateSet(std::size_t width) : width_(width), slots_(1024) {}

  std::size_t size() const { return copies_.size(); }

  void add(In states, std::uint32_t* numbers) {
    if (4 * (size() + states.rows) > slots_.size()) grow();
    std::array<std::uint64_t, kBlockRows> hashes{};
    for (std::size_t j = 0; j < width_; ++j) {
      for (std::size_t i = 0; i < states.rows; ++i) hashes[i] = mix(hashes[i], states[j][i]);
    }
    for (std::size_t i = 0; i < states.rows; ++i) {
      std::uint32_t& slot = find(hashes[i], [&](const double* known) {
        bool same = true;
        for (std::size_t j = 0; j < width_; ++j) same &= known[j] == states[j][i];
        return same;
      });
      if (slot == 0) {
        for (std::size_t j = 0; j < width_; ++j) cells_.push_back(states[j][i]);
        copies_.push_back(0);
        slot = size();
      }
      numbers[i] = slot - 1;
      ++copies_[slot - 1];
    }
  }

  Distinct finish(Buffer<std::uint32_t> of_group) const {
    Distinct distinct{std::make_shared<Blocks>(width_, size()), std::make_shared<Blocks>(1, size()),
                      std::move(of_group)};
    for (std::size_t row = 0; row < size(); ++row) {
      for (std::size_t j = 0; j < width_; ++j) distinct.states->at(row, j) = cells_[row * width_ + j];
      distinct.copies->at(row, 0) = copies_[row];
    }
    return distinct;
  }

 private:
  // Counts differ in their top bits alone, so those are folded down before the multiplication carries them up.
  static std::uint64_t mix(std::uint64_t hash, double cell) {
    const std::uint64_t bits = hash ^ std::bit_cast<std::uint64_t>(cell);
    return (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
  }

  template <class Matches>
  std::uint32_t& find(std::uint64_t hash, Matches matches) {
    std::size_t place = hash >> (1 + std::countl_zero(slots_.size()));
    while (slots_[place] != 0 && !matches(&cells_[(slots_[place] - 1) * width_])) {
      place = (place + 1) & (slots_.size() - 1);
    }
    return slots_[place];
  }

  void grow() {
    slots_.assign(4 * slots_.size(), 0);
    for (std::size_t row = 0; row < size(); ++row) {
      std::uint64_t hash = 0;
      for (std::size_t j = 0; j < width_; ++j) hash = mix(hash, cells_[row * width_ + j]);
      find(hash, [](const double*) { return false; }) = row + 1;
    }
  }

  std::size_t width_;
  std::vector<std::uint32_t> slots_;  // a state's number plus one
  std::vector<double> cells_;
  std::vector<std::uint32_t> copies_;
};

}  // namespace

Survey survey(const GroupTable& table) {
  std::vector<Survey> parts((table.states.blocks() + kChunkBlocks - 1) / kChunkBlocks);
  for_chunks(table.states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    Survey part;
    for (std::size_t b = begin; b < end; ++b) {
      survey_block(table.states.block(b), table.ledger.block(b), table.ledger.width(), part);
    }
    parts[begin / kChunkBlocks] = part;
  });
  return std::accumulate(parts.begin(), parts.end(), Survey(), [](const Survey& a, const Survey& b) -> Survey {
    return {a.total_size + b.total_size,
            a.log_base + b.log_base,
            a.residual + b.residual,
            a.sum_log_size + b.sum_log_size,
            a.groups + b.groups,
            a.rows + b.rows,
            std::min(a.least_size, b.least_size),
            std::max(a.greatest_size, b.greatest_size)};
  });
}

std::vector<double> pool(const Family& family, const Blocks& states) {
  const std::size_t chunks = (states.blocks() + kChunkBlocks - 1) / kChunkBlocks;
  Blocks parts(states.width(), chunks);
  for_chunks(states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    std::vector<double> part(states.width());
    for (std::size_t b = begin; b < end; ++b) family.pool(states.block(b), part);
    for (std::size_t j = 0; j < part.size(); ++j) parts.at(begin / kChunkBlocks, j) = part[j];
  });
  std::vector<double> total(states.width());
  for (std::size_t b = 0; b < parts.blocks(); ++b) family.pool(parts.block(b), total);
  return total;
}

double Groups::count() const {
  double total = copies ? 0 : static_cast<double>(rows());
  for (std::size_t b = 0; copies && b < copies->blocks(); ++b) total += sum_of(copies_in(b), copies->block(b).rows);
  return total;
}

std::vector<std::size_t> spread_rows(std::size_t rows, std::size_t size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::size_t> picked(size);
  for (std::size_t i = 0; i < size; ++i) picked[i] = i * rows / size + random() % (rows / size);
  return picked;
}

Groups selected(const Groups& groups, std::span<const std::size_t> rows, std::span<const double> factors) {
  const auto copies = groups.copies || !factors.empty() ? std::make_shared<Blocks>(1, rows.size()) : nullptr;
  Groups part{std::make_shared<Blocks>(groups.states->gathered(rows)), copies};
  if (groups.design) part.design = std::make_shared<Blocks>(groups.design->gathered(rows));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double count = (groups.copies ? groups.copies->at(rows[i], 0) : 1) * (factors.empty() ? 1 : factors[i]);
    if (copies) copies->at(i, 0) = count;
    part.total_size += part.states->at(i, 0) * count;
  }
  // The residual goes with the degrees of freedom: the size beyond one row a group.
  const double share = (part.total_size - part.count()) / (groups.total_size - static_cast<double>(groups.rows()));
  part.residual = groups.residual * (share >= 0 && share <= 2 ? share : part.total_size / groups.total_size);
  return part;
}

std::optional<Distinct> find_distinct(const Blocks& states) {
  if (states.blocks() <= 1) return std::nullopt;
  StateSet set(states.width());
  Buffer<std::uint32_t> of_group(states.rows());
  const auto rows = static_cast<double>(states.rows());
  for (std::size_t b = 0; b < states.blocks(); ++b) {
    set.add(states.block(b), &of_group[b * kBlockRows]);
    // Give up when the states come faster than they would from a pool a quarter the size of the table.
    const auto seen = static_cast<double>((b + 1) * kBlockRows);
    if (static_cast<double>(set.size()) > 8 - rows / 4 * std::expm1(-4 * seen / rows)) return std::nullopt;
  }
  return set.finish(std::move(of_group));
}

}  // namespace conjugo
