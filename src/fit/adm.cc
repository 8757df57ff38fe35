// Morris's adjustment for density maximisation, with a hyperprior flat in 1 / strength and in the other coordinates.
// Each group's shrinkage is given a beta law with the mode's value as its mean; estimates.cc weighs the nodes by it.
#include <cmath>

#include "conjugo/error.h"
#include "fit/learn.h"
#include "fit/scan.h"
#include "fit/slices.h"

namespace conjugo {
namespace {

Expansion adjusted_mode(const Problem& problem, const Objective& likelihood) {
  const Objective adjusted = [&](const Vector& x) {
    Expansion at = likelihood(x);
    at.value += x[0];
    at.gradient[0] += 1;
    return at;
  };
  const Objective objective = with_volume(problem.frame, adjusted, 1);
  std::optional<Expansion> best;
  for (const Expansion& peak :
       scan_strengths(problem, adjusted, {.tolerance = 1e-6, .extra_depth = 2, .integrated = 1}).peaks) {
    const Expansion mode = maximise(objective, objective(peak.x), problem.frame.newton(0, 1e-12));
    // A curvature this slight is a plateau, not a mode.
    if (mode.is_finite() && ridge_along(mode, 0).sd < 10 && (!best || mode.value > best->value)) best = mode;
  }
  if (!best) {
    throw InputError(
        "--method adm finds no mode here: its flat hyperprior needs at least four groups that carry information. "
        "The default, --method bayes, needs only one.");
  }
  return *best;
}

}  // namespace

Learned learn_adm(const Problem& problem) {
  const Frame& frame = problem.frame;
  const Objective likelihood = marginal_likelihood(frame, problem.groups);
  const Expansion mode = adjusted_mode(problem, likelihood);
  require_maximum(frame, mode);
  const double sd = ridge_along(mode, 0).sd;
  const Expansion at_mode = likelihood(mode.x);
  Learned learned{.mode = frame.prior_at(mode.x), .log_marginal = at_mode.value};
  if (sd <= kPlugInSd) {
    learned.members = {{{learned.mode, 1}}};
    return learned;
  }

  // Every group's log density falls by at least information (|t| - 1 + e^-|t|) at a distance t from the mode.
  const double information = 1 / (sd * sd);
  const double step = sd <= kOneMemberSd ? 1.4 * sd : 0.7 * std::min(sd, 1.0);
  int steps = 1;
  while (steps * step < 100 && information * (steps * step + std::expm1(-steps * step)) < 12) ++steps;

  // As in Morris's method, two moments fix a posterior. A normal law would lose its skew that way, so it stays a
  // mixture.
  const bool mixture = frame.family->info().quadratic() && sd > kOneMemberSd;
  const Slice others = integrate(frame, quadratic(at_mode), at_mode, 1);
  for (int i = -steps; i <= steps; ++i) {
    if (learned.members.empty() || mixture) learned.members.emplace_back();
    for (PriorNode node : to_nodes(frame, others, others.log_mass + std::log(2 * steps + 1))) {
      node.prior.strength *= std::exp(-i * step);
      learned.members.back().push_back(std::move(node));
    }
  }
  learned.adm_information = information;
  return learned;
}

}  // namespace conjugo
