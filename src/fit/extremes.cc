#include "fit/extremes.h"

#include <cmath>
#include <queue>

#include "core/parallel.h"

namespace conjugo {

Buffer<double> log_marginals_under(const Family& family, const Learned& learned, const Groups& groups) {
  Buffer<double> values(groups.states->blocks() * kBlockRows);
  for_chunks(groups.states->blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    std::optional<BlockPriors> priors;
    if (!learned.structure.is_plain()) priors.emplace(*family.scalar(), learned.structure);
    std::vector<Cells> shares;
    for (std::size_t b = begin; b < end; ++b) {
      const In states = groups.states->block(b);
      const Out out{&values[b * kBlockRows], states.rows};
      if (priors) {
        priors->set(learned.mode, block_of(groups.design, b, states.rows));
        place_in(out, 0) = priors->mix(states);
      } else if (!learned.mixture.empty()) {
        place_in(out, 0) = shares_in(family, learned.mixture, states, shares);
      } else {
        family.log_marginals(learned.mode, states, out[0]);
      }
    }
  });
  return values;
}

std::vector<std::size_t> lowest_rows(std::span<const double> values, std::size_t count) {
  count = std::max<std::size_t>(count, 1);
  std::priority_queue<std::pair<double, std::size_t>> kept;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (kept.size() == count && !(values[row] < kept.top().first)) continue;
    if (kept.size() == count) kept.pop();
    kept.emplace(values[row], row);
  }
  std::vector<std::size_t> rows;
  for (; !kept.empty(); kept.pop()) rows.push_back(kept.top().second);
  return rows;
}

double wide_strength(const Frame& frame, const Prior& prior) {
  return std::min(prior.strength, 2 * prior.precision * frame.reference_size) / 8;
}

Extreme::Extreme(const Frame& frame, const Learned& learned, const Groups& groups, std::size_t count)
    : groups_(groups) {
  const Buffer<double> values = log_marginals_under(*frame.family, learned, groups);
  rows_ = lowest_rows({values.data(), groups.rows()}, count);
  std::ranges::sort(rows_);

  // Under a weight e for the new component, each of the other groups loses at most -log(1 - e).
  Learned wide{.mode = learned.mode, .structure = learned.structure};
  wide.mode.strength = wide_strength(frame, wide.mode);
  const Groups own = selected(groups, rows_);
  const Buffer<double> widened = log_marginals_under(*frame.family, wide, own);
  const double total = groups.count();
  for (int halvings = 4; std::ldexp(total, -halvings) > 0.5; ++halvings) {
    const double weight = std::ldexp(1, -halvings);
    double gain = total * std::log1p(-weight);
    for (std::size_t i = 0; i < rows_.size(); ++i)
      gain += (own.copies ? own.copies->at(i, 0) : 1) *
              std::log1p(weight * std::exp(std::min(widened[i] - values[rows_[i]], 600.0)));
    least_gain_ = std::max(least_gain_, gain);
  }
}

Groups Extreme::with_others(std::size_t size, std::uint64_t seed) const {
  std::vector<std::size_t> rows = spread_rows(groups_.rows(), size, seed);
  std::erase_if(rows, [&](std::size_t row) { return std::ranges::binary_search(rows_, row); });
  std::vector<double> factors(rows.size(),
                              static_cast<double>(groups_.rows() - rows_.size()) / static_cast<double>(rows.size()));
  rows.insert(rows.end(), rows_.begin(), rows_.end());
  factors.resize(rows.size(), 1);
  return selected(groups_, rows, factors);
}

}  // namespace conjugo
