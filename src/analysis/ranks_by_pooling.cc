// Given its own value t, a group's rank is 1 and a sum of independent indicators, whose mean is the sum of the others'
// upper tails S(t), and whose variance is that of S (1 - S). Both sums are tabulated once, for all groups.
//
// A posterior is kept as its quantiles at a few normal scores z, with straight lines between. They are taken on the
// scale y of the pooled law's normal scores, where every posterior is nearly normal and a table can have even steps.
#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <numeric>

#include "analysis/marginals.h"
#include "analysis/ranks.h"
#include "core/parallel.h"
#include "distributions/random.h"

namespace conjugo {
namespace {

using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

constexpr std::size_t kKnots = 8;
constexpr std::array<double, kKnots> kScores{-5, -3.1, -1.85, -0.6, 0.6, 1.85, 3.1, 5};
constexpr double kFurthest = 8;  // of y

double normal_above(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }
double score_above(double tail) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * std::clamp(tail, 1e-15, 1 - 1e-15), Policy());
}

// A normal score's place among the knots.
struct RankPlace {
  explicit RankPlace(double z = 0)
      : knot(std::upper_bound(kScores.begin() + 1, kScores.end() - 1, z) - kScores.begin() - 1),
        share((z - kScores[knot]) / (kScores[knot + 1] - kScores[knot])) {}

  std::size_t knot;
  double share;
};

// One posterior, by its y at each knot.
struct Curve {
  std::array<double, kKnots> y;

  Curve(In block, std::size_t row) {
    for (std::size_t k = 0; k < kKnots; ++k) y[k] = block[k][row];
  }

  double at(const RankPlace& place) const { return y[place.knot] + place.share * (y[place.knot + 1] - y[place.knot]); }

  double above(double point) const {
    if (point >= y.back() || point <= y.front()) return point >= y.back() ? 0 : 1;
    const std::size_t k = std::ranges::upper_bound(y, point) - y.begin() - 1;
    return normal_above(std::lerp(kScores[k], kScores[k + 1], (point - y[k]) / (y[k + 1] - y[k])));
  }
};

// The trapezoid rule for a normal score. It is as exact wherever it starts, so a random start makes it a fair draw.
struct ScoreRule {
  struct Node {
    RankPlace place;
    double weight;
    double above;
  };
  std::vector<Node> nodes;

  ScoreRule(std::size_t size, double start) {
    double total = 0;
    for (std::size_t j = 0; j < size; ++j) {
      const double z = 10.8 * ((static_cast<double>(j) + start) / static_cast<double>(size) - 0.5);
      total += nodes.emplace_back(Node{RankPlace(z), std::exp(-z * z / 2), normal_above(z)}).weight;
    }
    for (Node& node : nodes) node.weight /= total;
  }
};

Blocks quantiles_of(const WholeFit& fit) {
  std::array<std::unique_ptr<Law>, kKnots / 2> laws;
  for (std::size_t k = 0; k < laws.size(); ++k) {
    const double tail = normal_above(-kScores[k]);
    laws[k] = fit.design.family->info().posterior_law(
        {.level = 1 - 2 * tail, .bulk = fit.groups.rows() > 20'000, .tail = tail});
  }
  Blocks quantiles(kKnots, fit.groups.rows());
  for_posteriors(fit, *laws[0], [&](std::size_t b, const Posteriors& /*posteriors*/, Mixtures mixtures) {
    for (std::size_t k = 0; k < laws.size(); ++k)
      laws[k]->interval(mixtures, quantiles.block(b)[k], quantiles.block(b)[kKnots - 1 - k]);
  });
  return quantiles;
}

// From a value to y. Any rising map would give the same ranks, so a rough one from a sample serves.
class Scale {
 public:
  Scale(const Blocks& quantiles, const Groups& groups) {
    std::vector<std::pair<double, double>> points;
    double total = 0;
    for (const std::size_t row : spread_rows(groups.rows(), std::min<std::size_t>(groups.rows(), 4096), 1)) {
      for (std::size_t k = 0; k < kKnots; ++k)
        total += points
                     .emplace_back(quantiles.at(row, k), std::exp(-kScores[k] * kScores[k] / 2) *
                                                             (groups.copies ? groups.copies->at(row, 0) : 1))
                     .second;
    }
    std::ranges::sort(points);
    double below = 0;
    for (const auto& [value, weight] : points) {
      const double y = std::clamp(-score_above((below + weight / 2) / total), 1 - kFurthest, kFurthest - 1);
      below += weight;
      if (!std::isfinite(value) || (!values_.empty() && (value == values_.back() || y < scores_.back() + 0.02)))
        continue;
      values_.push_back(value);
      scores_.push_back(y);
    }
    if (values_.size() < 2)
      throw InputError("the groups' posteriors are too narrow to be told apart in floating point.");
  }

  // Beyond the sample it flattens out, however far a value lies.
  double operator()(double value) const {
    const double* first = values_.data();
    for (std::size_t count = values_.size() - 1; count > 1; count -= count / 2)
      first += first[count / 2] <= value ? count / 2 : 0;
    const auto k = static_cast<std::size_t>(first - values_.data());
    const double share = (value - first[0]) / (first[1] - first[0]);
    if (share >= 0 && share <= 1) return scores_[k] + share * (scores_[k + 1] - scores_[k]);
    const double beyond = std::log1p(std::min(share < 0 ? -share : share - 1, 1e300));
    return share < 0 ? scores_[k] - beyond / (10 + beyond) : scores_[k + 1] + beyond / (10 + beyond);
  }

 private:
  Point values_;
  Point scores_;
};

// The number of groups above a point.
struct Count {
  double mean = 0;
  double variance = 0;

  Count without(double own) const { return {std::max(mean - own, 0.0), std::max(variance - own * (1 - own), 0.0)}; }

  // By the binomial law that has its two moments.
  double at_most(double limit) const {
    const double p = std::clamp(1 - variance / std::max(mean, kTiny), 1e-9, 1 - 1e-9);
    const double trials = mean / p;
    if (variance > 400) return normal_above((mean - limit - 0.5) / std::sqrt(variance));
    return trials <= limit + 1e-9 ? 1 : boost::math::ibetac(limit + 1, trials - limit, p, Policy());
  }
};

class RankTally {
 public:
  RankTally(const Blocks& curves, const Groups& groups, std::uint64_t seed)
      : steps_(std::clamp<std::size_t>(static_cast<std::size_t>(groups.count()) / 4, 1 << 14, 1 << 18)),
        sums_(2 * (steps_ + 2)) {
    std::vector<ScoreRule> rules;
    rules.reserve(kStarts);
    for (std::size_t j = 0; j < kStarts; ++j) rules.emplace_back(12, (static_cast<double>(j) + 0.5) / kStarts);
    // With few states, or many copies of one, each takes several starts.
    const double least_starts = std::max(200'000.0 / static_cast<double>(groups.rows()), 1.0);
    add_chunks(curves.blocks(), (curves.blocks() + 3) / 4, sums_,
               [&](std::size_t begin, std::size_t end, std::span<double> sums) {
                 Random random(seed, begin);
                 for (std::size_t b = begin; b < end; ++b) {
                   for (std::size_t i = 0; i < curves.block(b).rows; ++i) {
                     const double copies = groups.copies ? groups.copies->block(b)[0][i] : 1;
                     const auto starts =
                         static_cast<std::size_t>(std::min<double>(std::max(copies, least_starts), kStarts));
                     const std::size_t first = random() % kStarts;
                     for (std::size_t j = 0; j < starts; ++j)
                       add(Curve(curves.block(b), i), rules[(first + j * kStarts / starts) % kStarts],
                           copies / static_cast<double>(starts), sums);
                   }
                 }
               });
    for (std::size_t j = 2 * steps_; j-- > 0;) sums_[j] += sums_[j + 2];
  }

  // The order within one step is not known, which adds to the variance.
  Count above(double y) const {
    const double place = place_of(y);
    const double* const cell = &sums_[2 * static_cast<std::size_t>(place)];
    const double share = place - std::floor(place);
    const double mean = cell[0] + share * (cell[2] - cell[0]);
    return {mean, std::max(mean - (cell[1] + share * (cell[3] - cell[1])), 0.0) +
                      share * (1 - share) * std::max(cell[0] - cell[2] - 1, 0.0)};
  }

 private:
  static constexpr std::size_t kStarts = 256;

  double place_of(double y) const {
    return (std::clamp(y, -kFurthest, kFurthest) + kFurthest) * (static_cast<double>(steps_) / (2 * kFurthest));
  }

  // The steps of S, and of S^2.
  void add(const Curve& curve, const ScoreRule& rule, double copies, std::span<double> sums) const {
    for (const ScoreRule::Node& node : rule.nodes) {
      double* const cell = &sums[2 * std::min(static_cast<std::size_t>(place_of(curve.at(node.place))), steps_ - 1)];
      cell[0] += copies * node.weight;
      cell[1] += copies * node.weight * 2 * node.above;
    }
  }

  std::size_t steps_;
  Point sums_;
};

// A group is in the top if it exceeds the last of the others who would be.
class TopChance {
 public:
  TopChance(const RankTally& tally, std::size_t top) : tally_(tally), others_(static_cast<double>(top) - 1) {
    for (const ScoreRule::Node& node : over_bars_.nodes) {
      double low = -kFurthest;
      double high = kFurthest;
      for (int step = 0; step < 40; ++step)
        (tally.above((low + high) / 2).at_most(others_) < 1 - node.above ? low : high) = (low + high) / 2;
      bars_.push_back(low);
    }
    counts_itself_ = tally.above(bars_[bars_.size() / 2]).variance < 100;
  }

  // The bars are those of all groups. Where one group is likely to move them, it is taken out.
  double operator()(const Curve& curve) const {
    if (curve.y.back() <= bars_.front()) return 0;
    double chance = 0;
    for (std::size_t j = 0; j < bars_.size(); ++j) chance += over_bars_.nodes[j].weight * curve.above(bars_[j]);
    if (!counts_itself_ || chance < 0.01 || curve.y.front() > bars_.back()) return std::min(chance, 1.0);
    chance = 0;
    for (const ScoreRule::Node& node : over_own_.nodes)
      chance += node.weight * tally_.above(curve.at(node.place)).without(node.above).at_most(others_);
    return std::min(chance, 1.0);
  }

 private:
  const RankTally& tally_;
  double others_;
  ScoreRule over_bars_{11, 0.5};
  ScoreRule over_own_{108, 0.5};
  Point bars_;
  bool counts_itself_ = false;
};

}  // namespace

Ranks ranks_by_pooling(const WholeFit& fit, const RankOptions& options) {
  require_joint_posterior(fit);
  Blocks curves = quantiles_of(fit);
  const Scale scale(curves, fit.groups);
  for_chunks(curves.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    for (std::size_t b = begin; b < end; ++b) {
      for (std::size_t k = 0; k < kKnots; ++k)
        std::ranges::transform(std::span(curves.block(b)[k], curves.block(b).rows), curves.block(b)[k],
                               std::cref(scale));
    }
  });
  const RankTally tally(curves, fit.groups, options.seed);
  const TopChance top_chance(tally, options.top);
  const ScoreRule rule(11, 0.5);
  const double tail = (1 - options.level) / 2;
  const double z = score_above(tail);
  const std::array places{RankPlace(z), RankPlace(0), RankPlace(-z)};
  const auto groups = static_cast<double>(fit.table->states.rows());

  Ranks ranks(curves.rows());
  for_chunks(curves.rows(), kChunkBlocks * kBlockRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Curve curve(curves.block(i / kBlockRows), i % kBlockRows);
      double above = 0;
      for (const ScoreRule::Node& node : std::span(rule.nodes).subspan(1, 9))
        above += node.weight * tally.above(curve.at(node.place)).mean;
      ranks.expected[i] = std::clamp(above + 0.5, 1.0, groups);  // a half is its own
      // Its own value and the others' move the rank independently, so the two reaches add as squares.
      const double middle = tally.above(curve.at(places[1])).without(0.5).mean;
      const auto reach = [&](const Count& count) {
        return std::sqrt((count.mean - middle) * (count.mean - middle) + z * z * count.variance);
      };
      ranks.lower[i] =
          std::clamp(std::round(1 + middle - reach(tally.above(curve.at(places[0])).without(tail))), 1.0, groups);
      ranks.upper[i] =
          std::clamp(std::round(1 + middle + reach(tally.above(curve.at(places[2])).without(1 - tail))), 1.0, groups);
      ranks.in_top[i] = static_cast<double>(options.top) >= groups ? 1 : top_chance(curve);
    }
  });
  return ranks;
}

}  // namespace conjugo
