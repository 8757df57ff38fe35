// The `fit` verb.
#include <array>

#include "api/account.h"
#include "api/prior.h"
#include "api/results.h"
#include "api/state.h"
#include "conjugo/hierarchy.h"
#include "core/text.h"
#include "families/integrated.h"
#include "fit/estimates.h"
#include "fit/learn.h"

namespace conjugo {
namespace {

Method method_named(std::string_view name) {
  static const std::array<std::string, 4> kNames{"bayes", "adm", "ml", "reml"};
  return static_cast<Method>(choose(name, kNames, "there is no method"));
}

PosteriorMeans posterior_means(const Model& model, const Design& design) {
  PosteriorMeans means{
      .log_strength = posterior_mean(model, [](const IntegrationNode& node) { return std::log(node.prior.strength); })};
  if (model.precision_estimated)
    means.precision = posterior_mean(model, [](const IntegrationNode& node) { return node.precision.value_or(0); });
  if (design.family->maps().has_dual) {
    for (std::size_t j = 0; j < design.value.size(); ++j)
      means.centre.push_back(posterior_mean(model, [j](const IntegrationNode& node) { return node.prior.centre[j]; }));
    return means;
  }
  std::vector<Term> terms;
  terms.reserve(model.nodes.size());
  for (const IntegrationNode& node : model.nodes)
    terms.push_back({design.to_radians(node.prior.centre), node.prior.weight});
  means.centre = Conjugate(design.family, {}).update(terms).centre;
  if (design.family->info().angular()) means.centre[0] = design.from_radians(means.centre[0]);
  return means;
}

Fit fit_groups(const Accumulator& data, const FitOptions& options) {
  Design design = data.design();
  const bool rebased = design.family->info().own && !options.base.empty();
  if (rebased) design.family = integrated_family(design.family, base_of(design, options.base));
  const Method method = method_named(options.method);
  const std::shared_ptr<const GroupTable> table = data.groups();
  Results results(options.results.columns, kShrinkage, design, *table);
  const Problem problem(design, table, method != Method::kMl, options.seed);
  const Learned learned = learn(problem, method);

  const auto estimate_states = [&](EstimateColumns columns) {
    estimate(*design.family, learned, *problem.groups.states, interval_options(options.results), columns);
  };
  if (problem.state_of_group) {
    results.through_distinct(*problem.groups.states, *problem.state_of_group, estimate_states);
  } else {
    estimate_states(results.estimate_columns());
  }
  Fit result{to_model(data, *table, learned, options.results.level), results.finish(learned.mode.precision)};
  result.model.method = options.method;
  if (method == Method::kBayes) result.model.posterior_means = posterior_means(result.model, design);
  if (rebased) result.model.base = options.base;
  result.account = account_of(result.model, problem, learned);
  result.notices = notices_for(result, problem, learned);
  return result;
}

}  // namespace

void validate(const FitOptions& options, const Summary& summary) {
  const Design& design = summary.state().accumulator.design();
  const FamilyInfo& info = design.family->info();
  if (design.family->scalar() == nullptr && design.family->vector() == nullptr)
    throw InputError(
        "fit learns a prior for a family of your own by quadrature, so only in one dimension. update gives the mode "
        "and strength in any.");
  if (!options.base.empty() && !info.own && base_of(design, options.base).name != info.bases[0].name) {
    throw InputError("fit learns its prior under the base " + quote(info.bases[0].name) +
                     ". The others are for update.");
  }
  if (!options.base.empty()) base_of(design, options.base);
  method_named(options.method);
  validate_results(options.results);
}

Fit fit(const Summary& summary, const FitOptions& options) {
  validate(options, summary);
  const Accumulator& data = summary.state().accumulator;
  return with_labels(data, options.results.threads, [&] { return fit_groups(data, options); });
}

Fit fit(ArrowArrayStream rows, const DataOptions& data, const FitOptions& options) {
  return fit(summarize(rows, data, options.results.threads), options);
}

}  // namespace conjugo
