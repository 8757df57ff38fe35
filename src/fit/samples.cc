#include "fit/samples.h"

#include <numeric>
#include <random>

#include "core/hash.h"
#include "fit/elsewhere.h"

namespace conjugo {
namespace {

// The flattened form starts with these, and each row is then its copies, its lot, its state and its design.
enum Head : std::size_t { kHasCopies, kHasLots, kDesignWidth, kHead };

// The residual goes with the degrees of freedom: the size beyond one row a group.
Groups with_share(Groups part, const Groups& whole) {
  for (std::size_t i = 0; i < part.rows(); ++i)
    part.total_size += part.states->at(i, 0) * (part.copies ? part.copies->at(i, 0) : 1);
  const double share = (part.total_size - part.count()) / (whole.total_size - static_cast<double>(whole.terms()));
  part.residual = whole.residual == 0
                      ? 0
                      : whole.residual * (share >= 0 && share <= 2 ? share : part.total_size / whole.total_size);
  return part;
}

}  // namespace

std::vector<std::size_t> spread_rows(std::size_t rows, std::size_t size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::size_t> picked(size);
  for (std::size_t i = 0; i < size; ++i) picked[i] = i * rows / size + random() % (rows / size);
  return picked;
}

Groups selected(const Groups& groups, std::span<const std::size_t> rows, std::span<const double> factors) {
  const auto copies = groups.copies || !factors.empty() ? std::make_shared<Blocks>(1, rows.size()) : nullptr;
  const auto lots = groups.lots ? std::make_shared<Buffer<std::uint32_t>>(rows.size()) : nullptr;
  Groups part{.states = std::make_shared<Blocks>(groups.states->gathered(rows)), .copies = copies, .lots = lots};
  if (groups.design) part.design = std::make_shared<Blocks>(groups.design->gathered(rows));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (copies)
      copies->at(i, 0) = (groups.copies ? groups.copies->at(rows[i], 0) : 1) * (factors.empty() ? 1 : factors[i]);
    if (lots) (*lots)[i] = (*groups.lots)[rows[i]];
  }
  return with_share(part, groups);
}

std::vector<std::size_t> rows_drawn(const Groups& shard, std::size_t first, std::size_t total, std::size_t size,
                                    std::uint64_t seed) {
  std::vector<std::size_t> rows(size >= total ? shard.rows() : 0);
  std::iota(rows.begin(), rows.end(), 0);
  if (size >= total) return rows;
  if (shard.lots) {
    const auto shift = static_cast<std::uint32_t>(hash_word(0, seed));
    const auto limit = static_cast<std::uint32_t>((std::uint64_t{size} << 32) / total);
    const std::span lots(shard.lots->data(), shard.rows());
    for (std::size_t row = 0; row < lots.size(); ++row) {
      if (lots[row] + shift < limit) rows.push_back(row);
    }
    return rows;
  }
  for (const std::size_t row : spread_rows(total, size, seed)) {
    if (row - first < shard.rows()) rows.push_back(row - first);
  }
  return rows;
}

Groups subsample(const Groups& groups, std::size_t size, std::uint64_t seed) {
  if (groups.one_by_one) {
    const Groups sample = subsample(*groups.one_by_one, size, seed);
    return groups.log_size ? with_trend(sample, *groups.log_size) : sample;
  }
  if (groups.elsewhere)
    return joined(groups.elsewhere->ask({.kind = Question::kSample, .count = size, .seed = seed}), groups);
  return selected(groups, rows_drawn(groups, 0, groups.rows(), size, seed));
}

Groups at_hand(const Groups& groups) { return groups.elsewhere ? subsample(groups, groups.terms(), 0) : groups; }

Point flattened(const Groups& groups) {
  const std::size_t design = groups.design ? groups.design->width() : 0;
  Point cells{groups.copies ? 1.0 : 0.0, groups.lots ? 1.0 : 0.0, static_cast<double>(design)};
  for (std::size_t i = 0; i < groups.rows(); ++i) {
    cells.push_back(groups.copies ? groups.copies->at(i, 0) : 1);
    cells.push_back(groups.lots ? (*groups.lots)[i] : 0);
    for (std::size_t j = 0; j < groups.states->width(); ++j) cells.push_back(groups.states->at(i, j));
    for (std::size_t j = 0; j < design; ++j) cells.push_back(groups.design->at(i, j));
  }
  return cells;
}

Groups joined(std::span<const Point> parts, const Groups& whole) {
  const auto all_have = [&](Head what) {
    return std::ranges::all_of(parts, [what](const Point& part) { return part[what] > 0; });
  };
  const auto states = std::make_shared<Blocks>(whole.states->width());
  const auto design = std::make_shared<Blocks>(static_cast<std::size_t>(parts[0][kDesignWidth]));
  const auto copies = std::make_shared<Blocks>(1);
  const auto lots = std::make_shared<Buffer<std::uint32_t>>();
  for (const Point& part : parts) {
    for (auto cell = part.begin() + kHead; cell != part.end();) {
      const std::size_t row = states->rows();
      for (Blocks* blocks : {states.get(), design.get(), copies.get()}) blocks->resize(row + 1);
      copies->at(row, 0) = *cell++;
      *lots->extend(1) = static_cast<std::uint32_t>(*cell++);
      for (std::size_t j = 0; j < states->width(); ++j) states->at(row, j) = *cell++;
      for (std::size_t j = 0; j < design->width(); ++j) design->at(row, j) = *cell++;
    }
  }
  return with_share({.states = states,
                     .copies = all_have(kHasCopies) ? copies : nullptr,
                     .design = all_have(kDesignWidth) ? design : nullptr,
                     .lots = all_have(kHasLots) ? lots : nullptr},
                    whole);
}

Groups with_trend(Groups groups, const Covariate& log_size) {
  groups.design = with_log_size(groups.design.get(), log_size, *groups.states);
  groups.stand_in = nullptr;
  groups.log_size = std::make_shared<Covariate>(log_size);
  groups.elsewhere = prepared(groups.elsewhere, [&](Preparation& steps) { steps.log_size = log_size; });
  return groups;
}

}  // namespace conjugo
