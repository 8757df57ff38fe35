// The `project` verb.
#include <fmt/format.h>

#include "api/columns.h"
#include "api/state.h"
#include "api/update.h"
#include "core/parallel.h"
#include "core/text.h"
#include "families/registry.h"
#include "fit/learn.h"

namespace conjugo {
namespace {

Fit as_fit(const Accumulator& data, const Measure& base, Component prior, const std::string& source) {
  const Design& design = data.design();
  Model model =
      to_model(data, *data.groups(),
               {.mode = {Point(design.family->link(design.to_radians(prior.centre)))}, .log_marginal = kUndefined}, 0);
  model.method = "projection";
  model.base = base.name;
  model.precision.reset();
  Table table;
  add_columns(table, "centre", {prior.centre, prior.centre.size()}, design.value);
  add_columns(table, "strength", prior.strength);
  model.components = {std::move(prior)};
  return {model, table, fmt::format("The conjugate {} prior nearest to {}.\n", model.family, source)};
}

Component in_units(const Design& design, const Term& law) {
  return {1, design.family->info().angular() ? Point{design.from_radians(law.centre[0])} : law.centre, law.strength};
}

// The nearest conjugate law is the one under which the draws are likeliest. A draw is a group known so precisely that
// its marginal likelihood is the prior's density, so the fit finds that law.
Component by_fitting(const Accumulator& data, const Base& base) {
  const std::shared_ptr<const GroupTable> table = data.groups();
  const Learned learned = learn(Problem(data.design(), table, false, 1), Method::kMl);
  if (learned.status == Status::kCompletePooling)
    throw InputError("the draws all coincide, so the nearest conjugate law has infinite strength.");
  Component prior = shifted(to_model(data, *table, learned, 0).components[0], base, -1);
  if (learned.status == Status::kOk && prior.strength > 0) return prior;
  throw InputError(
      fmt::format("the draws are too spread out for any conjugate prior under the base {}.", quote(base.name)));
}

Component by_quadrature(const Accumulator& data, const Measure& base) {
  const Design& design = data.design();
  const Blocks& states = data.groups()->states;
  Point draws(states.blocks() * kBlockRows);
  for (std::size_t b = 0; b < states.blocks(); ++b) design.family->raw(states.block(b), {&draws[b * kBlockRows]});
  Point weights(states.rows());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = states.at(i, 0);
  return in_units(design, Conjugate(design.family, base).project({draws.data(), weights.size()}, weights));
}

}  // namespace

Fit project(const Summary& draws, const ProjectOptions& options) {
  validate_threads(options.threads);
  const Accumulator& data = draws.state().accumulator;
  const Design& design = data.design();
  if (!design.draws) throw InputError("project needs a summary with DataOptions::draws.");
  const Measure base = base_of(design, options.base);
  const bool closed = base.closed && !design.family->info().own;
  if (!closed && design.family->scalar() == nullptr)
    throw InputError("in more than one dimension, project takes only a built-in family under its default base.");
  require_rows(data);
  Component prior;
  with_threads(options.threads, [&] { prior = closed ? by_fitting(data, *base.closed) : by_quadrature(data, base); });
  Fit result = as_fit(data, base, prior, count_of(data.rows(), "draw"));
  add_row_notices(data, result);
  return result;
}

Fit project(const Function& log_density, DataOptions data, const ProjectOptions& options) {
  data.draws = true;
  data.value = {"x"};
  if (make_family(data.family, data.own)->scalar() == nullptr)
    throw InputError("a density is projected by quadrature, so only in a family of one coordinate. Give draws.");
  const Summary none(data);
  const Design& design = none.state().accumulator.design();
  const Measure base = base_of(design, options.base);
  const Projection law =
      Conjugate(design.family, base).project([&](double x) { return log_density(x * design.unit()); });
  Fit result = as_fit(none.state().accumulator, base, in_units(design, law), "the density");
  add_columns(result.groups, "divergence", law.divergence);
  return result;
}

}  // namespace conjugo
