#include <algorithm>
#include <numeric>

#include "analysis/joint.h"
#include "analysis/ranks.h"
#include "core/parallel.h"

namespace conjugo {

Ranks ranks_by_draws(const WholeFit& fit, const RankOptions& options) {
  const std::size_t groups = fit.table->states.rows();
  const std::size_t draws = std::clamp<std::size_t>(2'000'000 / groups, 2000, 40'000);
  std::vector<std::size_t> all(groups);
  std::iota(all.begin(), all.end(), 0);
  Buffer<double> cells(groups * draws);
  Joint(fit, draws, options.seed).draw(all, 0, [&](std::size_t first, std::size_t /*count*/, std::span<double> values) {
    std::ranges::copy(values, &cells[first * draws]);
  });

  // Each value becomes its rank. Values that round to the same double, as at 0, are ordered at random.
  for_chunks(draws, 64, [&](std::size_t begin, std::size_t end) {
    Random random(options.seed + 1, begin);
    std::vector<std::pair<double, std::uint64_t>> order(groups);
    for (std::size_t s = begin; s < end; ++s) {
      for (std::size_t i = 0; i < groups; ++i) order[i] = {-cells[i * draws + s], random() << 32 | i};
      std::ranges::sort(order);
      for (std::size_t place = 0; place < groups; ++place)
        cells[static_cast<std::uint32_t>(order[place].second) * draws + s] = static_cast<double>(place + 1);
    }
  });

  Ranks ranks(groups);
  const auto outside = static_cast<std::ptrdiff_t>((1 - options.level) / 2 * static_cast<double>(draws));
  for_chunks(groups, 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::span own(&cells[i * draws], draws);
      ranks.expected[i] = std::reduce(own.begin(), own.end()) / static_cast<double>(draws);
      ranks.in_top[i] = static_cast<double>(std::ranges::count_if(
                            own, [&](double rank) { return rank <= static_cast<double>(options.top); })) /
                        static_cast<double>(draws);
      for (const auto& [column, place] :
           {std::pair(&ranks.lower, own.begin() + outside), std::pair(&ranks.upper, own.end() - 1 - outside)}) {
        std::ranges::nth_element(own, place);
        (*column)[i] = *place;
      }
    }
  });
  return ranks;
}

}  // namespace conjugo
