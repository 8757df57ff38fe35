// The `fit` verb.
#include <array>

#include "api/account.h"
#include "api/prior.h"
#include "api/results.h"
#include "api/state.h"
#include "core/text.h"
#include "fit/estimates.h"
#include "fit/learn.h"

namespace conjugo {
namespace {

Method method_named(std::string_view name) {
  static const std::array<std::string, 4> kNames{"bayes", "adm", "ml", "reml"};
  return static_cast<Method>(choose(name, kNames, "there is no method"));
}

Fit fit_groups(const Accumulator& data, const FitOptions& options) {
  const Design& design = data.design();
  const Method method = method_named(options.method);
  const std::shared_ptr<const GroupTable> table = data.groups();
  Results results(options.results.columns, kShrinkage, design, *table);
  const Problem problem(design, table, method != Method::kMl, options.seed);
  const Learned learned = learn(problem, method);

  const auto estimate_states = [&](EstimateColumns columns) {
    estimate(*design.family, learned, *problem.groups.states, options.results.level, columns);
  };
  if (problem.state_of_group) {
    results.through_distinct(*problem.groups.states, *problem.state_of_group, estimate_states);
  } else {
    estimate_states(results.estimate_columns());
  }
  Fit result{to_model(data, *table, learned, options.results.level), results.finish(learned.mode.precision)};
  result.model.method = options.method;
  result.account = account_of(result.model, problem, learned);
  result.notices = notices_for(result, problem, learned);
  return result;
}

}  // namespace

void validate(const FitOptions& options, const Summary& summary) {
  const FamilyInfo& info = summary.state().accumulator.design().family->info();
  if (&base_named(info, options.base) != info.bases.data()) {
    throw InputError("fit learns its prior under the base " + quote(info.bases[0].name) +
                     ". The others are for update.");
  }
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
