// Morris's adjustment for density maximisation, with a hyperprior flat in 1 / strength and in the other coordinates.
// Each group's shrinkage is given a beta law with the mode's value as its mean; estimates.cc weighs the nodes by it.
#include <cmath>

#include "conjugo/error.h"
#include "fit/learn.h"
#include "fit/scan.h"
#include "fit/slices.h"
#include "numerics/adjustment.h"

namespace conjugo {
namespace {

// The target is the likelihood as a density of 1 / strength. The quadratic is that variable itself, whose log is alpha.
AdjustedMode mode_in_alpha(const Problem& problem, const Objective& likelihood) {
  const Objective product = adjusted(likelihood, [](double alpha) { return Eigen::Vector3d(alpha, 1, 0); });
  std::vector<Vector> starts;
  for (const Expansion& peak :
       scan_strengths(problem, product, {.tolerance = 1e-6, .extra_depth = 2, .integrated = 1}).peaks)
    starts.push_back(peak.x);
  if (const auto mode = adjusted_mode(with_volume(problem.frame, product, 1), starts, problem.frame.newton(0, 1e-12)))
    return *mode;
  throw InputError(
      "--method adm finds no mode here: its flat hyperprior needs at least four groups that carry information. "
      "The default, --method bayes, needs only one.");
}

}  // namespace

Learned learn_adm(const Problem& problem) {
  const Frame& frame = problem.frame;
  const Objective likelihood = marginal_likelihood(frame, problem.groups);
  const auto [mode, information] = mode_in_alpha(problem, likelihood);
  require_maximum(frame, mode);
  const double sd = 1 / std::sqrt(information);
  const Expansion at_mode = likelihood(mode.x);
  Learned learned{.mode = frame.prior_at(mode.x, frame.covariance_at(at_mode, frame.centre())),
                  .log_marginal = at_mode.value};
  if (sd <= kPlugInSd) {
    learned.members = {{{learned.mode, 1}}};
    return learned;
  }

  // Every group's log density falls by at least information (|t| - 1 + e^-|t|) at a distance t from the mode.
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
