#include "fit/whole_fit.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "core/text.h"
#include "fit/estimates.h"
#include "fit/hyperprior.h"

namespace conjugo {
namespace {

// Of a term's distance from its mode.
double mean_square(const Learned& learned, std::size_t term) {
  const std::size_t diagonal = term * (learned.mode.centre.size() + 1);
  if (!learned.mode.spread.empty()) return learned.mode.spread[diagonal];
  double sum = 0;
  for (const auto& [prior, weight] : learned.members | std::views::join)
    sum += weight * (prior.spread[diagonal] + std::pow(prior.centre[term] - learned.mode.centre[term], 2));
  return sum;
}

// Where a covariate separates the groups with events from those without, the likelihood rises without end along its
// slope, and is flat there.
std::vector<std::string> undetermined_in(const Frame& frame, const Learned& learned, Method method) {
  std::vector<std::string> names;
  for (std::size_t j = 1; j < frame.structure.trend() && frame.family->info().link == Link::kLog; ++j) {
    const Covariate& covariate = frame.structure.covariates.of_slope(j - 1);
    const double sd = std::sqrt(mean_square(learned, j));
    if (method != Method::kBayes && !(sd < 100)) {
      throw InputError(
          fmt::format("the covariate {} separates the groups perfectly, so its likeliest coefficient is infinite. "
                      "Leave it out, or use the default --method bayes.",
                      quote(covariate.name)));
    }
    if (method == Method::kBayes && sd > slope_prior_sd(frame, covariate) / 3 &&
        std::ranges::count(names, covariate.name) == 0)
      names.push_back(covariate.name);
  }
  return names;
}

}  // namespace

void WholeFit::rescale() {
  if (dispersion != 1) table = with_dispersion(*design.family, *table, dispersion);
  if (!spreads) return;
  const OwnSpreads own = with_spreads(design, *table, spreads->prior);
  table = own.table;
  spread_shapes = own.shapes;
  design.precision_mode = PrecisionMode::kPerRow;
}

void WholeFit::describe_groups(const Regressors& regressors) {
  groups.design = sphere ? nullptr : regressors.design;
  if (learned.structure.size_trend)
    groups.design = with_log_size(groups.design.get(), learned.structure.covariates.columns.back(), *groups.states);
}

void WholeFit::estimate(const IntervalOptions& options, EstimateColumns out) const {
  conjugo::estimate(
      *design.family, learned, *groups.states, options, out,
      {groups.design, spread_shapes, std::max(survey.groups, table ? static_cast<double>(table->states.rows()) : 0)});
  if (sphere) sphere->restore(design, learned.mode, *groups.states, out);
}

WholeFit fit_whole(const Design& design, const std::shared_ptr<const GroupTable>& table, const Regressors& regressors,
                   const Choices& choices) {
  WholeFit fit{design, table, choices.dispersion ? dispersion_of(design, *table) : 1};
  if (has_spreads(design) && choices.unequal_spreads.value_or(true))
    fit.spreads = spreads_of(design, *table, choices.unequal_spreads.has_value(), choices.seed);
  fit.rescale();

  std::shared_ptr<const GroupTable> learned_from = fit.table;
  if (regressors.design && design.family->vector() != nullptr) {
    const auto [sphere, prior] = regress_on_sphere(fit.design, *fit.table, regressors, choices.method, choices.seed);
    learned_from = sphere.turned(*fit.table, choices.method == Method::kMl ? nullptr : &prior);
    fit.sphere = sphere;
  }
  const Problem problem(fit.design, learned_from, choices.method != Method::kMl, choices.seed,
                        fit.sphere ? Regressors() : regressors);
  fit.learned = learn(problem, choices.method, choices.extensions);
  fit.undetermined = undetermined_in(problem.frame, fit.learned, choices.method);
  fit.groups = problem.groups;
  fit.groups.stand_in = nullptr;
  fit.state_of_group = problem.state_of_group;
  fit.survey = problem.survey;
  if (fit.sphere) {
    const std::shared_ptr<const GroupTable> turned = fit.sphere->turned(*fit.table);
    fit.groups.states = {turned, &turned->states};
    if (fit.learned.plug_in) fit.sphere->widens = false;
  }
  fit.describe_groups(regressors);
  return fit;
}

}  // namespace conjugo
