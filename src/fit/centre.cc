#include "fit/centre.h"

#include <cmath>
#include <ranges>

#include "core/parallel.h"
#include "fit/elsewhere.h"

namespace conjugo {
namespace {

// The slopes are differenced, so the centre must be far closer than the value alone would need.
CentreStep settle(const VectorFamily& family, const Groups& groups, Prior& prior, bool integrate) {
  constexpr int kMostSteps = 300;
  // The curvature grows with the groups, and the error of its differences only as their root.
  const double tolerance = std::clamp(1e-18 * std::pow(groups.count() / 500, 5), 1e-18, 1e-3);
  CentreStep step = step_centre(family, groups, prior, integrate);
  for (int steps = 0; steps < kMostSteps && step.move > tolerance; ++steps) {
    const double last_move = step.move;
    step = step_centre(family, groups, prior, integrate);
    if (step.move < 1e-10 && step.move >= last_move) break;  // rounding has the last word
  }
  return step;
}

}  // namespace

Point centre_sums(const VectorFamily& family, const Groups& groups, const Prior& prior) {
  if (groups.elsewhere) return groups.elsewhere->sum({.kind = Question::kCentre, .prior = prior});
  std::vector<double> sums(family.centre_sums());
  const std::size_t chunk = std::max<std::size_t>(1, 2 * kChunkBlocks / groups.states->width());
  add_chunks(groups.states->blocks(), chunk, sums, [&](std::size_t begin, std::size_t end, std::span<double> part) {
    for (std::size_t b = begin; b < end; ++b)
      family.add_centre_sums(prior, groups.states->block(b), groups.copies_in(b), part);
  });
  return sums;
}

CentreStep step_centre(const VectorFamily& family, const Groups& groups, Prior& prior, bool integrate) {
  return family.step_centre(prior, centre_sums(family, groups, prior), integrate);
}

Objective settled_likelihood(const Frame& frame, const Groups& groups) {
  const auto to_first_order = [frame, groups](const Vector& x, Prior& last, double& log_volume) {
    return frame.expand(x, [&](const Prior& wanted, Sums sums) {
      Prior prior{last.centre, wanted.strength, wanted.precision, last.spread};
      const CentreStep step = settle(*frame.family->vector(), groups, prior, frame.integrates_centre);
      if (std::isfinite(step.value + step.move)) last = prior;
      log_volume = step.log_volume;
      sums.value() = step.value;
      sums.gradient(Sums::kStrength) = step.strength_slope;
      sums.gradient(Sums::kPrecision) = step.precision_slope;
      add_within_groups(frame, groups, prior.precision, sums);
    });
  };
  // Each search starts where the last one ended, and those on either side of it start from it.
  const auto last = std::make_shared<Prior>(frame.start);
  // A sum over many groups has more rounding, which a longer difference keeps out of the curvature.
  return [to_first_order, last, length = groups.count() > kSmallTable ? 2e-2 : 1e-3](const Vector& x) {
    double here = 0;
    Expansion at = to_first_order(x, *last, here);
    at.value += here;
    for (Index i = 0; i < x.size() && at.is_finite(); ++i) {
      double ahead = 0;
      double behind = 0;
      const Vector step = length * Vector::Unit(x.size(), i);
      std::array starts{*last, *last};
      const Expansion next = to_first_order(x + step, starts[0], ahead);
      const Expansion previous = to_first_order(x - step, starts[1], behind);
      if (!next.is_finite() || !previous.is_finite()) at.value = -kInfinity;
      at.hessian.col(i) = (next.gradient - previous.gradient) / (2 * length);
      at.gradient[i] += (ahead - behind) / (2 * length);
      at.hessian(i, i) += (ahead + behind - 2 * here) / (length * length);
    }
    at.hessian = (at.hessian + at.hessian.transpose()).eval() / 2;
    return at;
  };
}

void settle_centres(const Problem& problem, bool integrated, Learned& learned) {
  const Frame& frame = problem.frame;
  const VectorFamily& family = *frame.family->vector();
  Prior last{frame.start};
  const auto give_centre = [&](Prior& prior) {
    // Far enough towards a limit to be at it.
    const double unit = prior.precision * frame.reference_size;
    last.strength = std::isinf(prior.strength) ? unit * std::exp(36 - problem.pooled_alpha) : prior.strength;
    if (prior.strength == 0) last.strength = unit * std::exp(-36 - problem.start[0]);
    last.precision = prior.precision;
    settle(family, problem.groups, last, frame.integrates_centre);
    prior.centre = last.centre;
    if (!learned.plug_in) prior.spread = last.spread;
  };
  for (PriorNode& node : learned.members | std::views::join) give_centre(node.prior);
  give_centre(learned.mode);
  if (!frame.integrates_centre || integrated) return;

  std::array<double, Sums::size(Sums::kCentre)> cells{};
  last.spread.clear();
  add_within_groups(frame, problem.groups, last.precision, {cells, Sums::kCentre});
  learned.log_marginal = cells[0] + step_centre(family, problem.groups, last, false).value;
}

}  // namespace conjugo
