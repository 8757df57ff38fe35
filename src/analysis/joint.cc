#include "analysis/joint.h"

#include <numeric>
#include <ranges>

#include "analysis/marginals.h"
#include "analysis/sampler.h"
#include "core/parallel.h"
#include "distributions/standard.h"
#include "numerics/factors.h"

namespace conjugo {
namespace {

constexpr std::size_t kMostHyperDraws = 2048;

// The node at which the running weight passes this share of the total.
const PriorNode& node_at(const std::vector<const PriorNode*>& nodes, double share) {
  double left = 0;
  for (const PriorNode* node : nodes) left += share * node->weight;
  for (const PriorNode* node : nodes) {
    left -= node->weight;
    if (left < 0) return *node;
  }
  return *nodes.back();
}

// Normal about the node. It is a typical group's strength that a node fixes.
class TermDraws {
 public:
  explicit TermDraws(const WholeFit& fit)
      : structure_(fit.learned.structure), typical_(structure_.typical() * fit.design.family->info().strength_power) {}

  Prior about(const Prior& node, Random& random) {
    const auto size = static_cast<Index>(node.centre.size());
    if (std::exchange(factored_, &node) != &node) {
      // A node may fix a strength or a weight. What rounding leaves of its variance must not become a pivot.
      Matrix spread = Eigen::Map<const Matrix>(node.spread.data(), size, size);
      for (Index j = 0; j < size; ++j) spread(j, j) += 1e-12 * (structure_.moves_centre(j) ? spread(j, j) : 1);
      root_ = root_of_covariance(spread);
    }
    Vector normals(size);
    std::ranges::generate(normals, [&] { return random.normal(); });
    const Vector shift = root_ * normals;
    Prior prior{node.centre, node.strength * std::exp(-typical_.dot(shift)), node.precision};
    Eigen::Map<Vector>(prior.centre.data(), size) += shift;
    return prior;
  }

 private:
  const Structure& structure_;
  Vector typical_;
  const Prior* factored_ = nullptr;
  Matrix root_;
};

// A vector's centre has the family's own law. Its `spread` is the concentration, or on a simplex the shares' variances.
Prior vector_about(const Family& family, const Prior& node, Random& random) {
  Point centre = family.unlink(node.centre);
  const double strength =
      family.info().has_radius() ? node.spread[0] : centre[0] * (1 - centre[0]) / node.spread[0] - 1;
  Scratch scratch(2 * centre.size());
  const Out cells = scratch.view(1);
  for (std::size_t j = 0; j < centre.size(); ++j) cells[j][0] = centre[j];
  const double bounded = std::clamp(strength, family.info().has_radius() ? 1e-10 : 1.0, kLimitShape);
  VectorLaws(family, node.centre.size()).draw_points(cells, &bounded, random, cells.from(centre.size()));
  for (std::size_t j = 0; j < centre.size(); ++j)
    centre[j] = family.info().has_radius() ? cells[centre.size() + j][0] : std::max(cells[centre.size() + j][0], 1e-15);
  return {family.link(centre), node.strength, node.precision};
}

// Of the laws whose draws cost a fraction of their quantiles; or null.
auto sampler_of(const MakeLaw& make) -> decltype(StandardLaw::draw) {
  const auto* const function = make.target<decltype(StandardLaw::make)>();
  for (const Standard which : {Standard::kGamma, Standard::kInverseGamma, Standard::kBeta}) {
    if (function != nullptr && *function == standard_law(which).make) return standard_law(which).draw;
  }
  return nullptr;
}

// Gathers single laws with a place each, and draws from a whole block of them at once.
class Queue {
 public:
  Queue(const Law& law, Random& random) : law_(law), random_(random) {}

  void add(In member, std::size_t row, double* place) {
    const Out laws = scratch_.view(0);
    laws[0][used_] = 1;
    laws[1][used_] = member[1][row];
    laws[2][used_] = member[2][row];
    laws[3][used_] = random_.uniform();
    places_[used_++] = place;
    if (used_ == kBlockRows) flush();
  }

  void flush() {
    const Out laws = scratch_.view(std::exchange(used_, 0));
    law_.quantiles({laws}, laws[3], false, laws[4]);
    for (std::size_t i = 0; i < laws.rows; ++i) *places_[i] = laws[4][i];
  }

 private:
  const Law& law_;
  Random& random_;
  Scratch scratch_{5};
  std::array<double*, kBlockRows> places_{};
  std::size_t used_ = 0;
};

}  // namespace

std::vector<HyperDraw> hyper_draws(const WholeFit& fit, std::size_t count, std::size_t most_distinct, Random& random) {
  const Learned& learned = fit.learned;
  const Family& family = *fit.design.family;
  const bool by_component = family.scalar() == nullptr && !learned.component_of_member.empty();
  std::vector<std::vector<const PriorNode*>> nodes(by_component ? learned.mixture.size() : 1);
  for (std::size_t j = 0; j < learned.members.size(); ++j) {
    for (const PriorNode& node : learned.members[j])
      nodes[by_component ? learned.component_of_member[j] : 0].push_back(&node);
  }
  TermDraws terms(fit);
  const bool spread_counts = family.scalar() == nullptr || !learned.structure.is_plain() || fit.spread_shapes;
  const std::size_t distinct = std::min(count, most_distinct);
  const double start = random.uniform();
  std::vector<HyperDraw> draws;
  const Prior* last = nullptr;
  for (std::size_t h = 0; h < distinct; ++h) {
    HyperDraw draw{.copies = (h + 1) * count / distinct - h * count / distinct};
    for (const auto& own : nodes) {
      const Prior& node = node_at(own, (static_cast<double>(h) + start) / static_cast<double>(distinct)).prior;
      const bool is_point = node.spread.empty() || !spread_counts;
      if (is_point && !by_component && std::exchange(last, &node) == &node) break;
      draw.parts.push_back({is_point                     ? node
                            : family.scalar() != nullptr ? terms.about(node, random)
                                                         : vector_about(family, node, random),
                            by_component ? learned.mixture[draw.parts.size()].weight : 1});
    }
    if (draw.parts.empty()) {
      draws.back().copies += draw.copies;
    } else {
      draws.push_back(std::move(draw));
    }
  }
  return draws;
}

Joint::Joint(const WholeFit& fit, std::size_t draws, std::uint64_t seed)
    : fit_(fit), draws_(draws), seed_(seed), places_(draws) {
  require_joint_posterior(fit);
  Random random(seed);
  hyper_ = hyper_draws(fit, draws, kMostHyperDraws, random);
  std::iota(places_.begin(), places_.end(), 0);
  for (std::size_t s = 1; s < draws; ++s) std::swap(places_[s], places_[random() % (s + 1)]);
}

void Joint::draw(std::span<const std::size_t> groups, std::uint64_t stream, const Take& take) const {
  const std::size_t cells = draws_ * fit_.design.value.size();
  const std::size_t run = std::clamp<std::size_t>((std::size_t{1} << 19) / cells, 1, kBlockRows);
  for_chunks(groups.size(), run, [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> states(end - begin);
    std::ranges::transform(groups.subspan(begin, end - begin), states.begin(),
                           [&](std::size_t group) { return fit_.state_of(group); });
    Random random(seed_, (stream + 1) << 32 | begin);
    Point values(states.size() * cells);
    fit_.design.family->scalar() != nullptr ? draw_scalars(states, random, values.data())
                                            : draw_vectors(states, random, values.data());
    take(begin, states.size(), values);
  });
}

void Joint::draw_scalars(std::span<const std::size_t> states, Random& random, double* values) const {
  const auto own = [&](const std::shared_ptr<const Blocks>& all) {
    return all ? all->gathered(states) : Blocks(0, states.size());
  };
  const Blocks sums = own(fit_.groups.states);
  const Blocks design = own(fit_.groups.design);
  const Blocks shapes = own(fit_.spread_shapes);
  const std::unique_ptr<Law> law = fit_.design.family->info().posterior_law({});
  Learned given{.members = {{hyper_[0].parts[0]}}, .structure = fit_.learned.structure};
  Posteriors posteriors(*fit_.design.family->scalar(), *law, given, fit_.spread_shapes != nullptr);
  Queue queue(*law, random);
  const auto sampler = sampler_of(fit_.design.family->info().posterior_law);
  const std::size_t* place = places_.data();
  for (const HyperDraw& hyper : hyper_) {
    given.members[0][0] = hyper.parts[0];
    const Mixtures mixtures = posteriors.of(sums.block(0), design.block(0), shapes.block(0), nullptr);
    for (const std::size_t s : std::span(std::exchange(place, place + hyper.copies), hyper.copies)) {
      for (std::size_t i = 0; i < states.size(); ++i) {
        const std::size_t member =
            pick(mixtures.members, random, [&](std::size_t j) { return mixtures.block[Mixtures::kColumns * j][i]; });
        const In one = mixtures.block.from(Mixtures::kColumns * member);
        if (sampler != nullptr && Range{0}.contains(one[1][i]) && Range{0}.contains(one[2][i])) {
          values[i * draws_ + s] = sampler(one[1][i], one[2][i], random);
        } else {
          queue.add(one, i, values + i * draws_ + s);
        }
      }
    }
    check_interrupt();
  }
  queue.flush();
}

void Joint::draw_vectors(std::span<const std::size_t> states, Random& random, double* values) const {
  const Family& family = *fit_.design.family;
  const std::size_t width = family.shape().value;
  const Blocks sums = fit_.groups.states->gathered(states);
  const VectorLaws laws(family, fit_.learned.mode.centre.size());
  Scratch scratch(2 * width + 1);
  const Out chosen = scratch.view(states.size());
  const std::size_t* place = places_.data();
  for (const HyperDraw& hyper : hyper_) {
    const VectorPosteriors posteriors(family, hyper.parts, sums.block(0));
    for (const std::size_t s : std::span(std::exchange(place, place + hyper.copies), hyper.copies)) {
      for (std::size_t i = 0; i < states.size(); ++i) {
        const In met =
            posteriors.met(pick(hyper.parts.size(), random, [&](std::size_t c) { return posteriors.share(c, i); }));
        for (std::size_t j = 0; j < width; ++j) chosen[j][i] = met[kMetMode + j][i];
        chosen[width][i] = met[kMetStrength][i];
      }
      laws.draw_points(chosen, chosen[width], random, chosen.from(width + 1));
      for (std::size_t i = 0; i < states.size(); ++i) {
        for (std::size_t j = 0; j < width; ++j) values[(i * draws_ + s) * width + j] = chosen[width + 1 + j][i];
      }
    }
    check_interrupt();
  }
}

}  // namespace conjugo
