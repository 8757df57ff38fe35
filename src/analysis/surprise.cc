#include "analysis/surprise.h"

#include <cmath>
#include <ranges>

#include "distributions/evaluate.h"
#include "fit/extremes.h"

namespace conjugo {
namespace {

// Given its length, a group's direction is like one row of that precision.
std::vector<DataTails> tails_by_draws(const WholeFit& fit, Random& random) {
  const Family& family = *fit.design.family;
  const Blocks& states = *fit.groups.states;
  const std::size_t draws = std::clamp<std::size_t>(4'000'000 / (states.rows() * states.width()), 99, 999);
  // Of each group's totals, as one row.
  const auto scores = [&](const std::shared_ptr<const Blocks>& of) {
    Buffer<double> values = log_marginals_under(family, fit.learned, {of});
    Scratch scratch(1 + family.shape().value + family.shape().state);
    for (std::size_t b = 0; family.info().counts && b < of->blocks(); ++b) {
      const Out work = scratch.view(of->block(b).rows);
      family.raw(of->block(b), work.from(1));
      family.lift_points(work.from(1), of->block(b)[0], work.from(1 + family.shape().value), work[0]);
      place_in({&values[b * kBlockRows], work.rows}, 0) += cells_of(work, 0);
    }
    return values;
  };
  const Buffer<double> own = scores(fit.groups.states);
  std::vector<DataTails> tails(states.rows());
  for (std::size_t n = 0; n < draws; ++n) {
    const auto table = draw_table(
                           fit,
                           [&](std::size_t i) {
                             const double size = states.at(i, has_length(family.info()) ? 1 : 0);
                             return Plan{1, fit.learned.mode.precision * size, size};
                           },
                           random)
                           .table;
    const Buffer<double> values = scores({table, &table->states});
    for (std::size_t i = 0; i < tails.size(); ++i) {
      const double gap = values[i] - own[i];
      if (std::abs(gap) > 1e-9) (gap < 0 ? tails[i].below : tails[i].above) += 1 / static_cast<double>(draws + 1);
    }
  }
  return tails;
}

}  // namespace

std::vector<PriorNode> thinned(const Learned& learned, std::size_t most) {
  std::vector<PriorNode> nodes;
  std::ranges::copy(learned.members | std::views::join, std::back_inserter(nodes));
  if (nodes.size() <= most) return nodes;
  std::vector<PriorNode> kept;
  const double step = 1 / static_cast<double>(most);
  double reached = step / 2;
  for (const PriorNode& node : nodes) {
    const double copies = std::floor((reached += node.weight) / step);
    if (copies > 0) kept.push_back({node.prior, copies * step});
    reached -= copies * step;
  }
  return kept;
}

std::vector<DataTails> tails_of(const WholeFit& fit, Random& random) {
  const Family& family = *fit.design.family;
  if (family.scalar() == nullptr) return tails_by_draws(fit, random);
  const FamilyInfo& info = family.info();
  const Blocks& states = *fit.groups.states;
  RowLaw rows(fit.design.family);
  BlockPriors priors(*family.scalar(), fit.learned.structure);
  std::vector<DataTails> result(states.rows());
  for (const PriorNode& node : thinned(fit.learned, info.predictive.law.empty() ? 50 : 1000)) {
    for (std::size_t b = 0; b < states.blocks(); ++b) {
      const In block = states.block(b);
      BlockColumn raw;
      family.raw(block, {raw.data(), block.rows});
      const auto add = [&](In own, double weight) {
        std::array<BlockColumn, 5> cells;
        auto& [x, before, below, above, unused] = cells;
        for (std::size_t i = 0; i < block.rows; ++i) {
          const double size = std::max(rows.whole(node.prior.precision * block[info.curved() ? 1 : 0][i]),
                                       rows.whole(0.6) == 1 ? 1 : 1e-100);
          const double centre = family.unlink({own[RowPriors::kCentre] + i, 1})[0];
          rows.set(i, centre, std::min(std::exp(own[RowPriors::kLogStrength][i]), kLimitShape), size);
          x[i] = std::isnan(raw[i]) ? centre : raw[i];
          if (info.periodic())
            x[i] = info.period *
                   (centre +
                    std::remainder(x[i] - centre,
                                   info.angular() ? kTurn : family.maps().range.upper - family.maps().range.lower));
          if (info.counts) x[i] = std::round(x[i] * size);
          before[i] = info.counts ? x[i] - 1 : std::nextafter(x[i], -kInfinity);
        }
        tails(rows.law(), rows.first(block.rows), x.data(), below.data(), above.data());
        if (info.counts || info.has_atom)
          tails(rows.law(), rows.first(block.rows), before.data(), below.data(), unused.data());
        for (std::size_t i = 0; i < block.rows; ++i) {
          result[b * kBlockRows + i].below += weight * below[i];
          result[b * kBlockRows + i].above += weight * above[i];
        }
      };
      priors.set(node.prior, block_of(fit.groups.design, b, block.rows));
      for (std::size_t c = 0; c < fit.learned.structure.components; ++c)
        priors.for_centres(c, [&](Out own, double weight) { add(own, node.weight * priors.weight(c) * weight); });
    }
  }
  return result;
}

}  // namespace conjugo
