#include "api/account.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/text.h"

namespace conjugo {
namespace {

std::string status_notice(const Model& model, const Learned& learned) {
  switch (model.status) {
    case Status::kOk:
      return "";
    case Status::kCompletePooling:
      return "The groups differ no more than chance would make them, so all get one estimate, and plug-in intervals "
             "have no width. That is not certainty.";
    case Status::kNoPooling:
      return "The groups have nothing in common that the prior can use, so each keeps its raw estimate.";
    case Status::kUnboundedCentre:
      return "The groups differ so much that the likeliest prior has no mean. It still pulls small groups a little.";
    case Status::kBoundary:
      return fmt::format("All the data lie at one end of the range (no events, or nothing else). {}",
                         std::isnan(learned.mode.strength)
                             ? "The likelihood is greatest at that end for any strength, so that is each estimate. The "
                               "sd and the interval's other end are those of --method bayes."
                             : "How far the estimates lie from that end is driven by the hyperprior.");
    case Status::kNotIdentified:
      return "No group has more than one trial, so the data cannot say how much the groups differ, and the strength "
             "is not learned from them. Use --by if rows share a group.";
    case Status::kZeroResultant:
      return "Every group's directions cancel, so none has a mean direction. Estimates are left empty.";
  }
  return "";
}

}  // namespace

std::string centre_text(const Model& model) {
  const std::vector<double>& centre = model.components[0].centre;
  return fmt::format("{:.4g}{}{}{}", fmt::join(centre | std::views::take(4), ":"), centre.size() > 4 ? ":..." : "",
                     model.units.empty() ? "" : " ", model.units);
}

std::string account_of(const Model& model, const Problem& problem, const Learned& learned) {
  std::string text = fmt::format("Fitted the {} family to {} ({}) by the {} method.\n", model.family,
                                 count_of(model.groups, "group"), count_of(model.rows, "row"), model.method);
  const Component& prior = model.components[0];
  if (std::isfinite(prior.centre[0])) {
    text += fmt::format("The groups centre on {}.", centre_text(model));
    if (!std::isnan(prior.strength)) {
      const double size = learned.mode.precision * std::exp(problem.survey.sum_log_size / problem.survey.groups);
      text += fmt::format(
          " The prior has strength {:.4g}: a typical group, of size {:.4g}, moves {:.0f}% of the way there.",
          prior.strength, size, 100 / (1 + size / prior.strength));
    }
    text += '\n';
  }
  if (model.precision_estimated) {
    text += fmt::format("One row's precision, estimated from the spread within groups, is {:.4g}.\n",
                        learned.mode.precision);
  }
  if (!learned.plug_in)
    text += fmt::format("The {:g}% intervals allow for the uncertainty in the prior.\n", 100 * model.level);
  return text;
}

std::vector<std::string> notices_for(const Fit& fit, const Problem& problem, const Learned& learned) {
  const Model& model = fit.model;
  std::vector<std::string> notices;
  if (std::string text = status_notice(model, learned); !text.empty()) notices.push_back(std::move(text));
  if (problem.survey.groups == 1) notices.emplace_back("Only one group has data, so there is nothing to pool it with.");
  if (model.status == Status::kOk && std::ranges::count(fit.groups.columns, "sd", &Column::name) > 0 &&
      !std::isfinite(std::reduce(fit.groups.numbers("sd").begin(), fit.groups.numbers("sd").end()))) {
    notices.emplace_back(
        "An sd of inf means that so little data leave the posterior no finite variance. Its interval holds.");
  }
  if (!problem.frame.family->info().has_constants && !std::isnan(model.log_marginal))
    notices.emplace_back(kNoConstants);
  if (learned.plug_in) {
    notices.push_back(fmt::format(
        "--method {} gives plug-in intervals: they take the fitted prior for the truth, and are too narrow unless "
        "groups are many. The default method allows for its uncertainty.",
        model.method));
  }
  return notices;
}

}  // namespace conjugo
