#include "fit/groups.h"

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "core/parallel.h"

namespace conjugo {
namespace {

double sum_of(const double* column, std::size_t rows) { return std::reduce(column, column + rows); }

void survey_block(In states, In ledger, std::size_t ledger_width, Survey& total) {
  const bool keyed = ledger_width == kLedgerWidth;
  const std::span sizes(states[0], states.rows);
  total.total_size += sum_of(states[0], states.rows);
  total.log_base += ledger_width > 0 ? sum_of(ledger[kLogBaseColumn], ledger.rows) : 0;
  total.residual += keyed ? sum_of(ledger[kResidualColumn], ledger.rows) : 0;
  total.rows += keyed ? sum_of(ledger[kRowsColumn], ledger.rows) : static_cast<double>(states.rows);

  // One logarithm serves the block: exponents add and mantissas multiply. Sizes are ordered as their bits are, and a
  // size of zero has neither exponent nor mantissa, so no step needs a branch.
  constexpr std::uint64_t kMantissa = (std::uint64_t{1} << 52) - 1;
  const auto bits_of = [](double size) { return std::bit_cast<std::uint64_t>(std::abs(size)); };
  const double mantissas = std::transform_reduce(sizes.begin(), sizes.end(), 1.0, std::multiplies(), [&](double size) {
    return std::bit_cast<double>((bits_of(size) & kMantissa) | bits_of(1));
  });
  std::uint64_t exponents = 0;
  std::uint64_t below_least = bits_of(total.least_size) - 1;
  std::uint64_t greatest = bits_of(total.greatest_size);
  std::uint64_t groups = 0;
  for (const double size : sizes) {
    exponents += bits_of(size) >> 52;
    below_least = std::min(below_least, bits_of(size) - 1);
    greatest = std::max(greatest, bits_of(size));
    groups += static_cast<std::uint64_t>(bits_of(size) != 0);
  }
  total.sum_log_size +=
      std::log(mantissas) + std::numbers::ln2 * (static_cast<double>(exponents) - 1023 * static_cast<double>(groups));
  total.groups += static_cast<double>(groups);
  total.least_size = std::bit_cast<double>(below_least + 1);
  total.greatest_size = std::bit_cast<double>(greatest);
  for (std::size_t i = 0; groups < states.rows && i < states.rows; ++i) {
    if (sizes[i] == 0) total.rows -= keyed ? ledger[kRowsColumn][i] : 1;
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

Groups subsample(const Groups& groups, std::size_t size, std::uint64_t seed) {
  const auto states = std::make_shared<Blocks>(groups.states->width(), size);
  const auto copies = groups.copies ? std::make_shared<Blocks>(1, size) : nullptr;
  std::mt19937_64 random(seed);
  double total_size = 0;
  for (std::size_t row = 0; row < size; ++row) {
    const std::size_t picked = row * groups.rows() / size + random() % (groups.rows() / size);
    states->copy_row(row, *groups.states, picked);
    if (copies) copies->copy_row(row, *groups.copies, picked);
    total_size += states->at(row, 0) * (copies ? copies->at(row, 0) : 1);
  }
  // The residual goes with the degrees of freedom: the size beyond one row a group.
  const double share =
      (total_size - static_cast<double>(size)) / (groups.total_size - static_cast<double>(groups.rows()));
  return {states, copies, total_size,
          groups.residual * (share >= 0 && share <= 1 ? share : total_size / groups.total_size)};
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
