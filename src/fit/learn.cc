#include "fit/learn.h"

#include <fmt/format.h>

#include <cmath>

#include "conjugo/error.h"
#include "fit/centre.h"

namespace conjugo {
namespace {

// With all the data at one end of the range, the likelihood is 1 when the centre is there too, whatever the strength.
// That prior would give intervals of no width, so the intervals are the default method's.
Learned at_boundary(const Problem& problem, double boundary) {
  Learned learned = learn_bayes(problem);
  learned.mode = {{boundary == 0 ? -kInfinity : kInfinity}, kUndefined};
  learned.log_marginal = -problem.constant;
  return learned;
}

// Balanced directions are likeliest under the uniform law, and say nothing of the prior.
Learned without_direction(const Problem& problem) {
  const Frame& frame = problem.frame;
  const Prior flat{problem.pooled.centre, 0, frame.known_precision.value_or(0)};
  const double log_marginal = frame.known_precision ? marginal_likelihood(frame, problem.groups)(problem.start).value
                                                    : -problem.survey.total_size * kLogTurn;
  return {.mode = {{kUndefined}, kUndefined, flat.precision},
          .log_marginal = log_marginal,
          .members = {{{flat, 1}}},
          .plug_in = true};
}

// Where the variance grows as the mean squared, the likelihood falls only as the centre to the power -total size.
// The gamma family, which can estimate its precision, averages the reciprocal and so is spared.
void require_a_mean(const Problem& problem) {
  const Family& family = *problem.frame.family;
  if (family.info().variance_bend <= 0 || family.can_estimate_precision() || problem.survey.total_size > 1) return;
  throw InputError(fmt::format(
      "the rows' precisions add up to {:.3g}. The {} family needs more than 1, or its posteriors have no mean. With so "
      "little data, give a prior to update.",
      problem.survey.total_size, family.info().name));
}

Learned by_method(const Problem& problem, Method method, Status status) {
  if (method == Method::kBayes || method == Method::kAdm) require_a_mean(problem);
  if (method == Method::kBayes) return learn_bayes(problem);
  if (method == Method::kAdm && problem.frame.family->vector() != nullptr) {
    throw InputError("--method adm is for families with one coordinate. Use the default, --method bayes.");
  }
  if (!problem.frame.structure.is_plain() && (problem.pooled.boundary || status == Status::kZeroResultant)) {
    throw InputError(
        "these data leave the likeliest centre undefined, so no covariate can move it. Use the default, --method "
        "bayes.");
  }
  if (problem.pooled.boundary) return at_boundary(problem, *problem.pooled.boundary);
  if (status == Status::kZeroResultant && problem.frame.family->scalar() != nullptr) return without_direction(problem);
  return method == Method::kAdm ? learn_adm(problem) : learn_maximum_likelihood(problem, method == Method::kReml);
}

}  // namespace

Learned learn(const Problem& problem, Method method, const Extensions& extensions) {
  Status status = Status::kOk;
  if (problem.pooled.boundary) {
    status = Status::kBoundary;
  } else if (!any_has_estimate(*problem.frame.family, problem.groups)) {
    status = Status::kZeroResultant;
  } else if (problem.survey.greatest_size <= problem.frame.family->info().uninformative_size) {
    status = Status::kNotIdentified;
  }
  Learned learned = by_method(problem, method, status);
  if (problem.frame.family->vector() != nullptr) settle_centres(problem, method == Method::kReml, learned);
  learned.structure = problem.frame.structure;
  if (status == Status::kOk) {
    learned = extend(problem, std::move(learned), extensions);
  } else if (extensions.components.value_or(1) > 1 || extensions.size_trend.value_or(false)) {
    throw InputError(
        "these data say nothing of how the groups differ, so they cannot support components or a size trend.");
  }
  learned.log_marginal += problem.constant;
  if (status != Status::kOk) learned.status = status;
  return learned;
}

}  // namespace conjugo
