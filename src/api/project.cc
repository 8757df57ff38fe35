// The `project` verb. The conjugate law nearest to the draws is the one under which they are likeliest. A draw is a
// group known so precisely that its marginal likelihood is the prior's density, so the fit finds that law.
#include <fmt/format.h>

#include "api/prior.h"
#include "api/results.h"
#include "api/state.h"
#include "core/parallel.h"
#include "core/text.h"
#include "fit/learn.h"

namespace conjugo {
namespace {

Table table_of(const Component& prior, const Design& design) {
  const auto cells = std::make_shared<std::vector<double>>(prior.centre);
  cells->push_back(prior.strength);
  Table table;
  for (std::size_t j = 0; j < cells->size(); ++j) {
    const std::string name = j == prior.centre.size()             ? "strength"
                             : design.family->scalar() != nullptr ? "centre"
                                                                  : "centre_" + design.value[j];
    table.columns.push_back({name, Numbers(*cells).subspan(j, 1), cells});
  }
  return table;
}

Fit project_draws(const Accumulator& data, const Base& base) {
  const Design& design = data.design();
  const std::shared_ptr<const GroupTable> table = data.groups();
  const Learned learned = learn(Problem(design, table, false, 1), Method::kMl);
  if (learned.status == Status::kCompletePooling) {
    throw InputError("the draws all coincide, so the nearest conjugate law has infinite strength.");
  }
  Model model = to_model(data, *table, learned, 0);
  const Component& prior = model.components[0] = shifted(model.components[0], base, -1);
  if (learned.status != Status::kOk || !(prior.strength > 0)) {
    throw InputError(
        fmt::format("the draws are too spread out for any conjugate prior under the base {}.", quote(base.name)));
  }
  model.method = "projection";
  model.base = base.name;
  model.precision.reset();
  model.nodes.clear();
  return {model, table_of(prior, design),
          fmt::format("The conjugate {} prior nearest to {}.\n", model.family, count_of(model.rows, "draw"))};
}

}  // namespace

Fit project(const Summary& draws, const ProjectOptions& options) {
  validate_threads(options.threads);
  const Accumulator& data = draws.state().accumulator;
  if (!data.design().draws) throw InputError("project needs a summary with DataOptions::draws.");
  const Base& base = base_named(data.design().family->info(), options.base);
  require_rows(data);
  Fit result;
  with_threads(options.threads, [&] { result = project_draws(data, base); });
  add_row_notices(data, result);
  return result;
}

}  // namespace conjugo
