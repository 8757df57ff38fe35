#include "fit/distinct.h"

#include <bit>
#include <cmath>

#include "fit/elsewhere.h"
#include "fit/samples.h"

namespace conjugo {
namespace {

// Open addressing over the numbers of the distinct states, which are kept row by row for quick comparison.
class StateSet {
 public:
  explicit StateSet(std::size_t width) : width_(width), slots_(1024) {}

  std::size_t size() const { return copies_.size(); }

  void add(In states, const double* copies, std::uint32_t* numbers) {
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
      copies_[slot - 1] += copies == nullptr ? 1 : copies[i];
    }
  }

  Distinct finish(std::shared_ptr<const Buffer<std::uint32_t>> of_group) const {
    const auto states = std::make_shared<Blocks>(width_, size());
    const auto copies = std::make_shared<Blocks>(1, size());
    for (std::size_t row = 0; row < size(); ++row) {
      for (std::size_t j = 0; j < width_; ++j) states->at(row, j) = cells_[row * width_ + j];
      copies->at(row, 0) = copies_[row];
    }
    return {states, copies, std::move(of_group)};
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
  std::vector<double> copies_;
};

// A shard that has more than a few answers nothing.
std::optional<Distinct> distinct_elsewhere(const Groups& groups) {
  StateSet set(groups.states->width());
  std::array<std::uint32_t, kBlockRows> unused;
  for (const Point& cells : groups.elsewhere->ask({Question::kDistinct})) {
    if (cells.empty()) return std::nullopt;
    const Groups part = joined({&cells, 1}, groups);
    for (std::size_t b = 0; b < part.states->blocks(); ++b)
      set.add(part.states->block(b), part.copies_in(b), unused.data());
    if (set.size() > kFewStates) return std::nullopt;
  }
  return set.finish(nullptr);
}

}  // namespace

std::optional<Distinct> find_distinct(const Groups& groups, std::size_t most) {
  if (groups.elsewhere) return distinct_elsewhere(groups);
  const Blocks& states = *groups.states;
  StateSet set(states.width());
  const auto of_group = std::make_shared<Buffer<std::uint32_t>>(states.rows());
  const auto rows = static_cast<double>(states.rows());
  for (std::size_t b = 0; b < states.blocks(); ++b) {
    set.add(states.block(b), nullptr, &(*of_group)[b * kBlockRows]);
    if (set.size() > most) return std::nullopt;
    // Give up when the states come faster than they would from a pool a quarter the size of the table.
    const auto seen = static_cast<double>((b + 1) * kBlockRows);
    if (set.size() > kFewStates && static_cast<double>(set.size()) > -rows / 4 * std::expm1(-4 * seen / rows))
      return std::nullopt;
  }
  return set.finish(of_group);
}

}  // namespace conjugo
