// Mixtures of priors with many coordinates, by expectation and maximisation. The precision stays that of the one prior.
#include "fit/vector_mixture.h"

#include <cmath>
#include <ranges>

#include "core/parallel.h"
#include "fit/centre.h"
#include "fit/elsewhere.h"
#include "fit/extend.h"
#include "fit/extremes.h"
#include "fit/hyperprior.h"
#include "fit/learn.h"

namespace conjugo {
namespace {

// The shards answer with each part's count, and then the likelihood.
Mixture expected_elsewhere(const std::vector<PriorNode>& parts, const Groups& groups) {
  const Point sums = groups.elsewhere->sum({.kind = Question::kMixture, .mixture = parts});
  Mixture mixture{parts, {}, std::isnan(sums.back()) ? -kInfinity : sums.back()};
  for (std::size_t c = 0; c < parts.size(); ++c) {
    const auto share = prepared(groups.elsewhere, [&](Preparation& steps) {
      steps.mixture = parts;
      steps.part = c;
    });
    share->count = sums[c];
    mixture.shares.push_back({.states = groups.states, .elsewhere = share});
  }
  return mixture;
}

// One step of the centre, and one of Newton's in the log of the strength, whose standard error it gives.
double improve(const Frame& frame, Prior& prior, const Groups& share) {
  constexpr double kStep = 0.05;
  const VectorFamily& family = *frame.family->vector();
  Prior stronger = prior;
  stronger.strength *= std::exp(kStep);
  const double ahead = step_centre(family, share, stronger, false).strength_slope;
  const double here = step_centre(family, share, prior, false).strength_slope;
  const LogDensity own = log_alpha_prior(std::log(prior.precision * frame.reference_size / prior.strength));
  const double curvature = std::max((here - ahead) / kStep - own.curvature, 1e-9);
  prior.strength *= std::exp(std::clamp((here - own.slope) / curvature, -1.5, 1.5));
  return 1 / std::sqrt(curvature);
}

// A fresh start may lie on a plateau, and needs some rounds to leave it.
Mixture settled(const Frame& frame, const std::vector<PriorNode>& start, const Groups& groups, int least_rounds = 4) {
  const double count = groups.count();
  Mixture mixture = expected(*frame.family, start, groups);
  for (int round = 1; round <= 50 && std::isfinite(mixture.likelihood); ++round) {
    for (std::size_t c = 0; c < start.size(); ++c) {
      improve(frame, mixture.parts[c].prior, mixture.shares[c]);
      mixture.parts[c].weight = (mixture.shares[c].count() + 1) / (count + static_cast<double>(start.size()));
    }
    const double before = mixture.likelihood;
    mixture = expected(*frame.family, mixture.parts, groups);
    if (round >= least_rounds && std::abs(mixture.likelihood - before) < 0.02 + 2e-5 * count) break;
  }
  return mixture;
}

// The best of adding a wide component, and of adding one at a group that is poorly explained.
Mixture grown(const Frame& frame, const std::vector<PriorNode>& parts, const Groups& groups) {
  const Buffer<double> values = log_marginals_under(*frame.family, {.mixture = parts}, groups);
  const std::size_t poor = lowest_rows({values.data(), groups.rows()}, groups.rows() / 20 + 1).front();
  std::array starts{parts, parts};
  starts[0].push_back({{parts[0].prior.centre, wide_strength(frame, parts[0].prior), parts[0].prior.precision}, 0.1});
  starts[1].push_back({parts[0].prior, 0.5});
  const Pooled at_poor = frame.family->pooled(pool(*frame.family, *selected(groups, {&poor, 1}).states));
  starts[1].back().prior.centre = at_poor.centre;
  for (PriorNode& part : starts[1]) part.prior.strength = std::max(2 * part.prior.strength, at_poor.natural_strength);
  return std::ranges::max(settled(frame, starts[0], groups), settled(frame, starts[1], groups), {},
                          &Mixture::likelihood);
}

// Each component is then learned as one prior is, from its share of the groups; but in a large table, a strength that
// is well known stands as it is.
Learned learn_parts(const Problem& problem, const Mixture& mixture) {
  Learned learned;
  for (std::size_t c = 0; c < mixture.parts.size(); ++c) {
    const auto& [prior, weight] = mixture.parts[c];
    Problem part = problem;
    part.groups = mixture.shares[c];
    part.groups.total_size = problem.groups.total_size * weight;
    part.survey.groups *= weight;
    part.frame.known_precision = prior.precision;
    part.frame.start = prior.centre;
    part.start.conservativeResize(1);
    Prior probe = prior;
    // In many dimensions a cap's edge is sharp, and a centre taken for known biases the strength more.
    const double well_known = 2 * kOneMemberSd / static_cast<double>(problem.frame.family->maps().dimension);
    Learned own{.mode = prior, .members = {{{prior, 1}}}};
    if (problem.groups.terms() <= kSmallTable || improve(problem.frame, probe, part.groups) > well_known) {
      // A subsample of the distinct states would depend on their order.
      if (const auto& all = problem.groups.one_by_one)
        part.groups.one_by_one =
            std::make_shared<Groups>(expected(*problem.frame.family, mixture.parts, *all).shares[c]);
      own = learn_bayes(part);
    }
    settle_centres(part, true, own);
    learned.mixture.push_back({own.mode, weight});
    for (const MemberNodes& member : own.members) {
      for (const PriorNode& node : member) learned.members.push_back({node});
    }
    learned.component_of_member.resize(learned.members.size(), c);
  }
  learned.mode = learned.mixture[0].prior;
  return learned;
}

}  // namespace

Mixture expected(const Family& family, std::vector<PriorNode> parts, const Groups& groups) {
  if (groups.elsewhere) return expected_elsewhere(parts, groups);
  std::vector<std::shared_ptr<Blocks>> copies(parts.size());
  for (auto& column : copies) column = std::make_shared<Blocks>(1, groups.rows());
  double likelihood = 0;
  add_chunks(groups.states->blocks(), 2, {&likelihood, 1},
             [&](std::size_t begin, std::size_t end, std::span<double> sum) {
               std::vector<Cells> shares;
               for (std::size_t b = begin; b < end; ++b) {
                 const Cells values = shares_in(family, parts, groups.states->block(b), shares);
                 const Cells counts =
                     groups.copies ? Cells(cells_of(groups.copies->block(b), 0)) : Cells(Cells::Ones(values.size()));
                 sum[0] += (counts * values).sum();
                 for (std::size_t c = 0; c < parts.size(); ++c) place_in(copies[c]->block(b), 0) = counts * shares[c];
               }
             });
  Mixture mixture{std::move(parts), {}, std::isnan(likelihood) ? -kInfinity : likelihood};
  for (const auto& column : copies)
    mixture.shares.push_back({.states = groups.states, .copies = column, .lots = groups.lots});
  return mixture;
}

Learned extend_vectors(const Problem& problem, Learned plain, std::optional<std::size_t> components) {
  const Frame& frame = problem.frame;
  const std::vector<PriorNode> one{{{plain.mode.centre, plain.mode.strength, plain.mode.precision}, 1}};
  // AIC, but in many dimensions any cloud splits with a gain of about that much.
  const auto dimension = static_cast<double>(frame.family->maps().dimension);
  const double cost = (dimension + 2) * std::max(1.0, std::log(dimension) / 2);
  const std::size_t size = std::clamp(8 * kSmallTable / problem.groups.states->width(), kBlockRows, kSmallTable / 2);
  std::vector<Groups> levels;  // each is settled from the mixture of the one before
  if (problem.groups.terms() > 2 * size) {
    const Extreme extreme(frame, {.mode = one[0].prior}, problem.groups, size / 4);
    const Groups sample = subsample(problem.groups, size, problem.seed);
    if (!components && extreme.least_gain() < 2 * cost &&
        !(grown(frame, one, sample).likelihood - settled(frame, one, sample).likelihood > 1.5 * cost))
      return plain;
    levels.push_back(extreme.with_others(2 * size, problem.seed));
    if (const std::size_t more = std::min(problem.groups.terms() / 8, 64 * size); more > 4 * size)
      levels.push_back(extreme.with_others(more, problem.seed));
  }
  levels.push_back(problem.groups);

  const double single = expected(*frame.family, one, problem.groups).likelihood;
  Mixture chosen;
  Mixture last{one};
  double best = 0;
  for (std::size_t count = 2; count <= components.value_or(3); ++count) {
    last = grown(frame, last.parts, levels.front());
    for (const Groups& level : levels | std::views::drop(1)) last = settled(frame, last.parts, level, 1);
    if (components && std::isinf(last.likelihood)) refuse_components(*components);
    const double net = last.likelihood - single - cost * static_cast<double>(count - 1);
    if (!components && !(net > best)) break;
    best = net;
    chosen = last;
  }
  if (chosen.parts.empty()) return plain;
  Learned learned = learn_parts(problem, chosen);
  learned.mixture_gain = chosen.likelihood - single;
  learned.log_marginal = plain.log_marginal + learned.mixture_gain;
  return learned;
}

}  // namespace conjugo
