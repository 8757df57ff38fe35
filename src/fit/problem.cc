#include "fit/problem.h"

#include <fmt/format.h>

#include <cmath>

#include "conjugo/error.h"
#include "core/text.h"
#include "fit/distinct.h"
#include "fit/elsewhere.h"
#include "fit/state_grid.h"

namespace conjugo {
namespace {

constexpr std::string_view kTooSpread =
    "the values lie too far apart for the {} family: its prior would be more diffuse than floating point can hold.";

// On a circle the likelihood can peak at more than one slope.
Vector best_of_slopes(const Frame& frame, const Groups& groups, const Vector& start) {
  const Objective likelihood = marginal_likelihood(frame, groups);
  const auto climb = [&](const Vector& x) {
    return maximise(likelihood, likelihood(x), frame.newton(frame.centre(), 0.01));
  };
  Expansion best = climb(start);
  for (Index j = frame.centre() + 1; j < frame.size(); ++j) {
    if (frame.structure.covariates.of_slope(j - frame.centre() - 1).is_factor()) continue;
    for (const double slope : {-1.5, 1.5}) {
      for (const double turn : {0.0, kPi}) {
        Vector x = best.x;
        x[j] = slope;
        x[frame.centre()] += turn;
        // A step at one value of the covariate, which is what a vast slope makes, is no better start.
        if (Expansion other = climb(x); other.value > best.value && std::abs(other.x[j]) < 5) best = std::move(other);
      }
    }
  }
  return best.is_finite() && best.x.tail(frame.size() - frame.centre() - 1).cwiseAbs().maxCoeff() < 20 ? best.x : start;
}

}  // namespace

// As for a normal law: degrees of freedom over twice the residual deviance.
double precision_from_replicates(const Design& design, const GroupTable& table, Survey survey) {
  if (design.family->info().own) survey.residual += own_residual(*design.family, table);
  std::string flags;
  for (const std::string& flag : design.family->info().precision_flags) flags += fmt::format("--{}, ", flag);
  const std::string advice = fmt::format("so the precision cannot be estimated. Give it with {}--precision",
                                         flags.empty() ? "" : flags + "or ");
  if (survey.rows == survey.groups) {
    throw InputError(fmt::format("no group has more than one row, {}{}.", advice,
                                 !design.keyed ? ", or group replicate rows with --by" : ""));
  }
  if (survey.residual == 0) throw InputError(fmt::format("the values do not vary within any group, {}.", advice));
  const auto dimension = static_cast<double>(design.value.size());
  return dimension * (1 - survey.groups / survey.rows) * survey.total_size / (2 * survey.residual);
}

Problem::Problem(const Design& design, const std::shared_ptr<const GroupTable>& table, bool integrates_centre,
                 std::uint64_t seed, const Regressors& regressors)
    : survey(conjugo::survey(*table)), seed(seed) {
  const Family& family = *design.family;
  if (survey.groups == 0) throw InputError("every group has size 0, so there is nothing to learn a prior from.");
  if (!std::isfinite(survey.residual)) throw InputError(fmt::format(kTooSpread, family.info().name));
  const bool estimated = design.precision_mode == PrecisionMode::kEstimated;
  groups = groups_of(table);
  groups.total_size = survey.total_size;
  groups.residual = estimated ? survey.residual : 0;
  groups.design = regressors.design;
  groups.elsewhere = prepared(groups.elsewhere, [&](Preparation& steps) { steps.covariates = regressors.covariates; });
  if (groups.terms() <= kFewStates) groups = at_hand(groups);
  constant =
      design.log_marginal ? survey.log_base - (estimated ? 0 : design.common_precision * survey.residual) : kUndefined;

  // Families with events need the pooled rate itself. For the rest it is only a place to start.
  const bool sample_will_do = family.can_estimate_precision() && groups.terms() > kSmallTable;
  std::vector<double> total =
      sample_will_do ? pool(family, *subsample(groups, kSmallTable, seed).states) : pool(family, *table);
  if (total[0] == 0) total = pool(family, *table);
  pooled = family.pooled(total);

  if (design.draws) {
    const auto copies = std::make_shared<Blocks>(1, groups.rows());
    for (std::size_t row = 0; row < groups.rows(); ++row)
      copies->at(row, 0) = table->states.at(row, 0) / survey.total_size * survey.groups;
    groups.copies = copies;
  } else if (may_repeat(family) && !regressors.design && groups.terms() > kBlockRows) {
    const bool may_grid =
        !groups.elsewhere && Tiling::is_exact_on_counts(family) && StateGrid::suits(family, {}, survey.groups);
    std::optional<Distinct> distinct = find_distinct(groups, may_grid ? 4 * kFewStates : SIZE_MAX);
    if (!distinct && may_grid) groups = with_stand_in(family, groups, nullptr);
    if (!distinct && may_grid && !groups.stand_in) distinct = find_distinct(groups);
    if (distinct) {
      groups = {.states = distinct->states,
                .copies = distinct->copies,
                .total_size = groups.total_size,
                .residual = groups.residual,
                .one_by_one = std::make_shared<Groups>(groups)};
      state_of_group = distinct->of_group;
    }
  }

  const double precision = estimated ? precision_from_replicates(design, *table, survey) : design.common_precision;
  frame = {.family = &family,
           .reference_size = std::max(std::exp(survey.sum_log_size / survey.groups), pooled.size_of_one_event),
           .common_precision = design.precision_mode != PrecisionMode::kPerRow,
           .known_precision = estimated ? std::nullopt : std::optional(precision),
           .start = pooled.centre,
           .integrates_centre = integrates_centre,
           .structure = {family.info(), regressors.covariates},
           .few_groups = survey.groups < 60};

  const bool has_directions = family.info().periodic() || family.info().has_radius();
  has_one_peak = design.draws || (survey.least_size == survey.greatest_size && !has_directions && !regressors.design &&
                                  !family.info().own);

  const double natural = pooled.natural_strength / precision;
  const double least = natural > 0 ? std::min(survey.least_size, natural) : survey.least_size;
  const double most = std::max(survey.total_size, natural);
  pooled_alpha = std::log(frame.reference_size) - std::log(most) - 2;
  if (design.draws && natural > 0) pooled_alpha = std::log(frame.reference_size / natural) - 40;
  start = Vector::Constant(frame.size(), std::log(precision));
  start[0] = std::log(frame.reference_size) - std::log(least) + 2;
  if (family.scalar() != nullptr) std::ranges::copy(pooled.centre, start.begin() + frame.centre());
  start.tail(static_cast<Index>(regressors.covariates.slopes())).setZero();
  if (regressors.design && frame.structure.bends)
    start = best_of_slopes(frame, groups.terms() > kSmallTable ? subsample(groups, kSmallTable, seed) : groups, start);
}

void require_maximum(const Frame& frame, const Expansion& peak) {
  if (!peak.is_finite() || !frame.contains(peak.x, 20)) {
    if (frame.structure.is_plain()) throw InputError(fmt::format(kTooSpread, frame.family->info().name));
    throw InputError(
        fmt::format("with the covariate {} and any after it, the likelihood has no finite maximum. Leave one out; "
                    "--method bayes needs the least data.",
                    quote(frame.structure.covariates.columns[0].name)));
  }
}

}  // namespace conjugo
