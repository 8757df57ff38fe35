// The `borrow` verb.
#include "api/borrow.h"

#include <fmt/format.h>

#include "analysis/borrowing.h"
#include "api/choices.h"
#include "api/columns.h"
#include "api/results.h"
#include "api/state.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/text_column.h"

namespace conjugo {
namespace {

constexpr int kMostBorrowed = 4;

Table table_of(const Model& model, std::size_t from_history) {
  TextColumn parts;
  std::array<Point, 3> cells;
  for (const auto& [weight, centre, strength, spread] : model.components) {
    parts.append(cells[0].size() < from_history ? "history" : "vague");
    cells[0].push_back(weight);
    cells[1].push_back(centre[0]);
    cells[2].push_back(strength);
  }
  return {{parts.finish("part"), column_of("weight", cells[0]), column_of("centre", cells[1]),
           column_of("strength", cells[2]),
           column_of("effective_sample_size", Point(cells[0].size(), model.effective_sample_size.value_or(0)))}};
}

Fit borrow_from(const Accumulator& data, const BorrowOptions& options) {
  const Design& design = data.design();
  const ScalarFamily& family = *design.family->scalar();
  const WholeFit fit = learned_fit(data, {.size_trend = "off", .dispersion = "off", .spreads = "common"}).first;
  auto [components, divergence] = borrowed_from(fit, options.components);
  const std::size_t from_history = components.size();
  const auto as_model = [&] {
    return to_model(data, *fit.table, {.mode = fit.learned.mode, .log_marginal = kUndefined, .mixture = components}, 0);
  };
  if (options.robust > 0) {
    const Model history = as_model();
    const Component vague = options.vague.empty()
                                ? vague_beside(merged(history.components, family), family, history.precision)
                                : prior_as_model({options.vague}, design).components[0];
    for (PriorNode& component : components) component.weight *= 1 - options.robust;
    components.push_back({checked_prior(vague, design), options.robust});
  }
  Model model = as_model();
  model.method = "borrowed";
  const double size = effective_size(family, components);
  model.effective_sample_size = size / (family.info().counts ? 1 : model.precision.value_or(1));

  Fit result{model, table_of(model, from_history)};
  const double total = fit.survey.total_size * fit.learned.mode.precision;
  result.account = fmt::format(
      "From {}, the prior for a new one centres on {:.4g}. It mixes {}, which lose {:.1g} nats of the exact law.\n"
      "It is worth a size of {:.4g}, where all the earlier groups had {:.4g}.\n",
      count_of(model.groups, "earlier group"), merged(model.components, family).centre[0],
      count_of(static_cast<std::int64_t>(from_history), "conjugate law"), divergence, size, total);
  if (options.robust > 0)
    result.account +=
        fmt::format("That counts a vague part, of weight {:g}, which takes over if new data conflict with the rest.\n",
                    options.robust);
  if (fit.survey.groups < 3)
    result.notices.emplace_back(
        "So few groups say little of how groups differ, and the prior's width is mostly the hyperprior's.");
  add_row_notices(data, result);
  return result;
}

}  // namespace

void require_trial_family(const Family& family) {
  const std::string& law = family.info().predictive.law;
  if (law != "Normal" && law != "BetaBinomial" && law != "NegativeBinomial")
    throw InputError(
        fmt::format("borrowing is for normal, binomial and Poisson outcomes, not {} ones.", family.info().name));
}

Component vague_beside(const Component& prior, const Family& family, std::optional<double> precision) {
  if (std::isfinite(family.maps().range.upper)) return {1, {0.5}, 2};
  return {1, prior.centre, family.info().counts ? 1 / prior.centre[0] : precision.value_or(prior.strength / 100)};
}

Component merged(const std::vector<Component>& components, const Family& family) {
  double mean = 0;
  double variance = 0;
  for (const Component& one : components) mean += one.weight * one.centre[0];
  for (const auto& [weight, centre, strength, spread] : components)
    variance += weight * (1 / (strength * family.maps().metric(centre[0])) + std::pow(centre[0] - mean, 2));
  return {1, {mean}, 1 / (variance * family.maps().metric(mean))};
}

void validate(const BorrowOptions& options, const Summary& summary) {
  const Design& design = summary.state().accumulator.design();
  validate_threads(options.threads);
  require_trial_family(*design.family);
  if (design.covariates > 0)
    throw InputError("borrow takes no covariates. predict gives a new group's prior under them.");
  if (options.components < 1 || options.components > kMostBorrowed)
    throw InputError(fmt::format("--components must be from 1 to {}.", kMostBorrowed));
  if (!(options.robust >= 0 && options.robust < 1))
    throw InputError(fmt::format("--robust must be a weight under 1, such as 0.2, not {}.", options.robust));
  if (options.vague.empty()) return;
  if (options.robust == 0) throw InputError("--vague needs its weight, from --robust.");
  const double strength = checked_prior(prior_as_model({options.vague}, design).components[0], design).strength;
  if (strength == 0 || std::isinf(strength)) throw InputError("--vague must be a proper prior.");
}

Fit borrow(const Summary& summary, const BorrowOptions& options) {
  validate(options, summary);
  const Accumulator& data = summary.state().accumulator;
  require_rows(data);
  Fit result;
  with_threads(options.threads, [&] { result = borrow_from(data, options); });
  return result;
}

}  // namespace conjugo
