// The `fit` verb.
#include "api/fit.h"

#include "api/account.h"
#include "api/choices.h"
#include "api/decision_columns.h"
#include "api/diagnostics.h"
#include "api/extensions.h"
#include "api/prior.h"
#include "api/results.h"
#include "api/state.h"
#include "conjugo/hierarchy.h"
#include "core/text.h"

namespace conjugo {
namespace {

PosteriorMeans posterior_means(const Model& model, const Design& design) {
  PosteriorMeans means{
      .log_strength = posterior_mean(model, [](const IntegrationNode& node) { return std::log(node.prior.strength); })};
  if (design.precision_mode == PrecisionMode::kEstimated)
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

std::int64_t count_hyperparameters(const Model& model, const Design& design) {
  const Link link = design.family->info().link;
  const bool constrained = link == Link::kSimplex || (link == Link::kSphere && design.units.empty());
  const std::int64_t coordinates = std::ssize(design.value) - (constrained ? 1 : 0);
  const std::int64_t slopes = std::max<std::int64_t>(std::ssize(model.coefficients) - 1, 0);
  return std::ssize(model.components) * (coordinates + 2) - 1 + slopes * coordinates + (model.size_trend ? 2 : 0) +
         (model.dispersion != 1 ? 1 : 0) +
         (model.spreads               ? 2
          : model.precision_estimated ? 1
                                      : 0);
}

Fit fit_groups(const Accumulator& data, const FitOptions& options) {
  const auto [fit, regressors] = learned_fit(data, options);
  Table estimates = estimates_of(fit, options.results);
  add_decisions(fit, options.results, estimates);
  Fit result = described_fit(data, fit, options, std::move(estimates));
  if (options.results.diagnostics)
    add_calibration(fit, regressors, choices_of(options, data.design()),
                    result.diagnostics.emplace(diagnostics_of(fit)));
  return result;
}

}  // namespace

Fit described_fit(const Accumulator& data, const WholeFit& fit, const FitOptions& options, Table estimates) {
  Fit result{to_model(data, *fit.table, fit.learned, options.results.level), std::move(estimates)};
  Model& model = result.model;
  model.method = options.method;
  if (choices_of(options, data.design()).method == Method::kBayes && model.components.size() == 1)
    model.posterior_means = posterior_means(model, fit.design);
  if (fit.design.family != data.design().family) model.base = options.base;
  add_extensions(fit, model);
  model.hyperparameters = count_hyperparameters(model, fit.design);
  model.choices = choices_in_words(model, fit);
  result.account = account_of(model, fit) + account_of_decisions(options.results, result.groups);
  result.notices = notices_for(result, fit);
  return result;
}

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
  choices_of(options, design);
  offered_results(options.results.columns, {}, design);
  validate_results(options.results);
  validate_decisions(options.results, design);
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
