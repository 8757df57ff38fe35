#include "fit/extremes.h"

#include <cmath>
#include <queue>

#include "core/parallel.h"
#include "fit/elsewhere.h"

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

Groups least_likely(const Family& family, const Learned& learned, const Groups& groups, std::size_t count) {
  if (groups.elsewhere) {
    const Question question{
        .kind = Question::kLeastLikely, .prior = learned.mode, .structure = learned.structure, .count = count};
    return least_likely(family, learned, joined(groups.elsewhere->ask(question), groups), count);
  }
  const Buffer<double> values = log_marginals_under(family, learned, groups);
  const std::vector<std::size_t> lowest = lowest_rows({values.data(), groups.rows()}, count);
  std::vector<std::size_t> rows;
  std::vector<double> factors;
  auto room = static_cast<double>(count);
  for (auto row = lowest.rbegin(); row != lowest.rend() && room > 0.5; ++row) {
    const double copies = groups.copies ? groups.copies->at(*row, 0) : 1;
    rows.push_back(*row);
    factors.push_back(std::min(1.0, room / copies));
    room -= copies;
  }
  Groups own = selected(groups, rows, factors);
  if (!own.copies) own.copies = std::make_shared<Blocks>(1);  // an empty shard
  return own;
}

Extreme::Extreme(const Frame& frame, const Learned& learned, const Groups& groups, std::size_t count)
    : family_(*frame.family), learned_(learned), groups_(groups), own_(least_likely(family_, learned, groups, count)) {
  const Buffer<double> values = log_marginals_under(family_, learned, own_);
  highest_ = values[own_.rows() - 1];

  // Under a weight e for the new component, each of the other groups loses at most -log(1 - e).
  Learned wide{.mode = learned.mode, .structure = learned.structure};
  wide.mode.strength = wide_strength(frame, wide.mode);
  const Buffer<double> widened = log_marginals_under(family_, wide, own_);
  const double total = groups.count();
  for (int halvings = 4; std::ldexp(total, -halvings) > 0.5; ++halvings) {
    const double weight = std::ldexp(1, -halvings);
    double gain = total * std::log1p(-weight);
    for (std::size_t i = 0; i < own_.rows(); ++i)
      gain += own_.copies->at(i, 0) * std::log1p(weight * std::exp(std::min(widened[i] - values[i], 600.0)));
    least_gain_ = std::max(least_gain_, gain);
  }
}

// Groups that tie with the last of the extremes count among the others, whichever of them were taken.
Groups Extreme::with_others(std::size_t size, std::uint64_t seed) const {
  const Groups sample = subsample(groups_, size, seed);
  const Buffer<double> values = log_marginals_under(family_, learned_, sample);
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    if (!(values[row] < highest_ - 1e-9 * (1 + std::abs(highest_)))) rows.push_back(row);
  }
  const std::vector<double> factors(rows.size(), (groups_.count() - own_.count()) / static_cast<double>(rows.size()));
  return joined(std::array{flattened(selected(sample, rows, factors)), flattened(own_)}, groups_);
}

}  // namespace conjugo
