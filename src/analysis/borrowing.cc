#include "analysis/borrowing.h"

#include <algorithm>

#include "analysis/marginals.h"

namespace conjugo {
namespace {

constexpr double kCloseEnough = 2e-4;  // nats, which moves no probability by more than 0.01

// A law's quantiles at even steps of the normal score, with the trapezoid rule's weights.
struct RateGrid {
  static constexpr std::size_t kSize = 72;

  Cells x{kSize};
  Cells weights{kSize};

  RateGrid(const Family& family, const Law& law, Mixtures mixtures) {
    const Cells z = Cells::LinSpaced(kSize, -4.8, 4.8);
    BlockColumn below;
    BlockColumn points;
    std::ranges::transform(z, below.begin(), [](double score) { return std::erfc(-score / std::numbers::sqrt2) / 2; });
    law.quantiles(mixtures, below.data(), false, points.data());
    const Range range = family.maps().range;
    x = cells_of({points.data(), kSize}, 0).max(range.lower + 1e-80).min(range.upper * (1 - 1e-15));
    weights = (-z.square() / 2).exp();
    weights /= weights.sum();
  }

  Cells log_density(const Law& law, Mixtures mixtures) const {
    BlockColumn points;
    BlockColumn values;
    std::ranges::copy(x, points.begin());
    law.log_density(mixtures, points.data(), values.data());
    return cells_of({values.data(), kSize}, 0);
  }
};

// Conjugate laws, as the same mixture in each row of a grid.
class Laws {
 public:
  Laws(const ScalarFamily& family, const std::vector<PriorNode>& components)
      : block_(Mixtures::kColumns * components.size() + family.shape().state, RateGrid::kSize),
        members_(components.size()) {
    const Out cells = block_.block(0);
    std::fill_n(cells[0], block_.width() * kBlockRows, 0);
    for (std::size_t c = 0; c < members_; ++c) {
      place_in(cells, Mixtures::kColumns * c) = components[c].weight;
      family.posterior(components[c].prior, cells.from(Mixtures::kColumns * members_),
                       cells.from(Mixtures::kColumns * c + 1));
    }
  }

  Mixtures all() const { return {block_.block(0), members_}; }

 private:
  Blocks block_;
  std::size_t members_;
};

// A point of the grid is a group known so precisely that its marginal likelihood is the prior's density there. So the
// family's own terms give the projection of any weighting of the grid.
class Projector {
 public:
  Projector(const ScalarFamily& family, const RateGrid& grid)
      : family_(family), grid_(grid), points_(family.shape().state, RateGrid::kSize) {
    std::array<BlockColumn, 2> cells;
    std::ranges::copy(grid.x, cells[0].begin());
    cells[1].fill(kCertain);
    family.lift_points({cells[0].data(), RateGrid::kSize}, cells[1].data(), points_.block(0));
  }

  // The law that has these weights' mean and variance on the link scale, roughly.
  Prior start_from(const Cells& weights) const {
    const Cells links = grid_.x.unaryExpr([&](double x) { return family_.link({&x, 1})[0]; });
    const double mean = (weights * links).sum() / weights.sum();
    const double variance = (weights * (links - mean).square()).sum() / weights.sum();
    const double centre = family_.link(std::array{(weights * grid_.x).sum() / weights.sum()})[0];
    return {{centre}, link_variance(family_, centre, 1) / std::max(variance, 1e-30 * mean * mean + kTiny)};
  }

  // One round of EM, in which each component takes a Newton step towards the projection of its share. Gives the
  // mean log likelihood before it.
  double improve(std::vector<PriorNode>& components) {
    std::vector<Cells> shares;
    for (const auto& [prior, weight] : components) {
      const Out priors = scratch_.view(RateGrid::kSize);
      place_in(priors, RowPriors::kCentre) = prior.centre[0];
      place_in(priors, RowPriors::kLogStrength) = std::log(prior.strength);
      place_in(priors, RowPriors::kPrecision) = 1;
      family_.row_terms({priors, true}, points_.block(0), terms(shares.size()));
      shares.emplace_back(std::log(weight) + cells_of(terms(shares.size()), kTermValue));
    }
    const double likelihood = (grid_.weights * to_shares(shares)).sum();
    for (std::size_t c = 0; c < components.size(); ++c) {
      auto& [prior, weight] = components[c];
      const Cells weights = shares[c] * grid_.weights;
      const auto sum = [&](TermColumn column) { return (weights * cells_of(terms(c), column)).sum(); };
      weight = std::max(weights.sum(), 1e-12);
      // The information in the log strength is at least a half, and the two coordinates are nearly orthogonal.
      const double reach = family_.info().quadratic() ? kInfinity : 1;
      prior.centre[0] += std::clamp(sum(kU) / std::max(-sum(kUU), std::abs(sum(kU)) / reach + kTiny), -reach, reach);
      prior.strength *= std::exp(std::clamp(sum(kS) / std::max(-sum(kSS), weight / 2), -1.0, 1.0));
    }
    return likelihood;
  }

 private:
  Out terms(std::size_t component) {
    return scratch_.view(RateGrid::kSize).from(RowPriors::kColumns + component * kTermColumns);
  }

  const ScalarFamily& family_;
  const RateGrid& grid_;
  Blocks points_;
  Scratch scratch_{RowPriors::kColumns + kMostComponents * kTermColumns};
};

}  // namespace

// Each new component starts on the mass that those before it leave unexplained.
Borrowed borrowed_from(const WholeFit& fit, std::size_t most_components) {
  const ScalarFamily& family = *fit.design.family->scalar();
  const std::unique_ptr<Law> law = family.info().posterior_law({});
  Blocks empty(family.shape().state, RateGrid::kSize);
  std::fill_n(empty.block(0)[0], empty.width() * kBlockRows, 0);
  Posteriors posteriors(family, *law, fit.learned, false);
  const Mixtures target = posteriors.of(empty.block(0), {nullptr, RateGrid::kSize}, {}, nullptr);
  const RateGrid grid(family, *law, target);
  const Cells log_target = grid.log_density(*law, target);

  Projector projector(family, grid);
  Borrowed best{.divergence = kInfinity};
  std::vector<PriorNode> components;
  Cells unexplained = grid.weights;
  while (components.size() < most_components && best.divergence > kCloseEnough) {
    const double share = std::min(2 * unexplained.sum(), components.empty() ? 1 : 0.3);
    for (PriorNode& component : components) component.weight *= 1 - share;
    components.push_back({projector.start_from(unexplained), share});
    double last = -kInfinity;
    for (int round = 0; round < 300; ++round) {
      const double likelihood = projector.improve(components);
      if (std::abs(likelihood - std::exchange(last, likelihood)) < (components.size() == 1 ? 1e-12 : 2e-6)) break;
    }
    const Cells log_ratio = log_target - grid.log_density(*law, Laws(family, components).all());
    if (const double divergence = std::max((grid.weights * log_ratio).sum(), 0.0); divergence < best.divergence)
      best = {components, divergence};
    unexplained = grid.weights * (1 - (-log_ratio).exp()).max(1e-9);
  }
  std::ranges::sort(best.components, std::greater(), &PriorNode::weight);
  return best;
}

// On that scale a component's score is strength (centre - x), and its information strength V(x). A mixture's is their
// mean, less the variance of the scores. The mean over the mixture is taken a component at a time.
double effective_size(const ScalarFamily& family, const std::vector<PriorNode>& components) {
  const std::unique_ptr<Law> law = family.info().posterior_law({});
  std::vector<Laws> alone;
  alone.reserve(components.size());
  for (const PriorNode& component : components) alone.emplace_back(family, std::vector{PriorNode{component.prior, 1}});
  double information = 0;
  double unit = 0;
  for (std::size_t own = 0; own < components.size(); ++own) {
    const RateGrid grid(family, *law, alone[own].all());
    std::vector<Cells> shares;
    std::vector<Cells> scores;
    for (const auto& [prior, weight] : components) {
      shares.emplace_back(std::log(weight) + grid.log_density(*law, alone[shares.size()].all()));
      scores.emplace_back(prior.strength * (family.unlink(prior.centre)[0] - grid.x));
    }
    to_shares(shares);
    const double variance =
        (grid.weights * grid.x.unaryExpr([&](double x) { return 1 / family.maps().metric(x); })).sum();
    // Each pair is counted under the narrower law of the two, whose grid resolves both.
    Cells lost = Cells::Zero(RateGrid::kSize);
    for (std::size_t c = 0; c < components.size(); ++c) {
      if (std::pair(components[c].prior.strength, c) < std::pair(components[own].prior.strength, own))
        lost += shares[c] * (scores[c] - scores[own]).square();
    }
    information += components[own].weight * (components[own].prior.strength * variance - (grid.weights * lost).sum());
    unit += components[own].weight * variance;
  }
  return information / unit;
}

}  // namespace conjugo
