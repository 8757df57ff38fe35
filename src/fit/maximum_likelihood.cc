// `ml` and `reml`: the global maximum, which may lie at infinite or at zero strength.
#include <cmath>

#include "fit/learn.h"
#include "fit/samples.h"
#include "fit/scan.h"

namespace conjugo {
namespace {

Scan scan_for_maximum(const Problem& problem, bool restricted) {
  const auto scan_on = [&](const Groups& groups, double count) {
    const bool is_small = problem.groups.terms() <= kSmallTable;
    return scan_strengths(problem, marginal_likelihood(problem.frame, groups),
                          {.step = is_small ? 0.5 : 1,
                           .tolerance = is_small ? 1e-6 : 1e-4 * count,
                           .extra_depth = 12,
                           .integrated = restricted ? std::optional(problem.frame.centre()) : std::nullopt});
  };
  if (problem.groups.terms() > 8 * kSmallTable && problem.has_one_peak) {
    Scan scan = scan_on(subsample(problem.groups, kSmallTable, problem.seed), kSmallTable);
    if (scan.peaks.size() == 1) return scan;
  }
  return scan_on(problem.groups, problem.survey.groups);
}

}  // namespace

Learned learn_maximum_likelihood(const Problem& problem, bool restricted) {
  const Frame& frame = problem.frame;
  const Objective likelihood = marginal_likelihood(frame, problem.groups);
  const Objective objective = restricted ? with_volume(frame, likelihood, frame.centre()) : likelihood;
  const Scan scan = scan_for_maximum(problem, restricted);
  const auto polish = [&](Vector x, double alpha_shift, Index first_free) {
    x[0] += alpha_shift;
    return maximise(objective, objective(x), frame.newton(first_free, 1e-14));
  };

  // A further factor of e^24 brings the likelihood to its limit, to rounding.
  constexpr double kToTheLimit = 24;
  Expansion best = polish(scan.lowest.x, -kToTheLimit, 1);
  Status status = Status::kCompletePooling;
  const auto consider = [&](const Expansion& candidate, Status kind) {
    if (candidate.is_finite() && (!best.is_finite() || candidate.value > best.value + noise_in(best.value))) {
      best = candidate;
      status = kind;
    }
  };
  if (scan.rises_to_the_end) consider(polish(scan.highest.x, 0, 1), Status::kNoPooling);
  for (const Expansion& peak : scan.peaks) consider(polish(peak.x, 0, 0), Status::kOk);
  if (status != Status::kNoPooling) require_maximum(frame, best);

  Prior prior = frame.prior_at(best.x);
  if (status == Status::kCompletePooling) prior.strength = kInfinity;
  const double drift = frame.family->info().link == Link::kLog ? ridge_along(best, 0).direction[frame.centre()] : 0;
  if (status == Status::kNoPooling && std::abs(drift) > 0.5 && frame.structure.is_plain()) {
    // Strength times centre has a limit, which this last point of the scan holds to rounding.
    return {Status::kUnboundedCentre, {{drift * kInfinity}, 0, prior.precision}, best.value, {{{prior, 1}}}, true};
  }
  if (status == Status::kNoPooling) prior.strength = 0;
  Learned learned{status, prior, best.value, {{{prior, 1}}}, true};
  learned.mode.spread = frame.prior_at(best.x, frame.covariance_at(best, frame.centre())).spread;
  // The slopes are integrated in the user's units.
  for (const Covariate& covariate : frame.structure.covariates.columns)
    learned.log_marginal -= restricted ? std::log(covariate.scale) : 0;
  if (status == Status::kNoPooling && frame.family->info().periodic()) learned.mode.centre[0] = kUndefined;
  return learned;
}

}  // namespace conjugo
