#include "api/account.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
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
      return "The groups differ no more than chance would make them, so each gets its prior's centre, and plug-in "
             "intervals "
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

std::string point_text(const Point& point) {
  return fmt::format("{:.4g}{}", fmt::join(point | std::views::take(4), ":"), point.size() > 4 ? ":..." : "");
}

std::string in_units(const Model& model, const Point& centre) {
  return point_text(centre) + (model.units.empty() ? "" : " ") + model.units;
}

std::string prior_text(const Model& model, const WholeFit& fit) {
  const Component& prior = model.components[0];
  if (!std::isfinite(prior.centre[0])) return "";
  const std::string where = !model.coefficients.empty() ? "At mean covariates and baseline levels, the"
                            : model.size_trend          ? "At a typical size, the"
                                                        : "The";
  if (model.components.size() > 1) {
    std::string text = where + " groups are of " + std::to_string(model.components.size()) + " kinds:\n";
    for (const Component& part : model.components)
      text += fmt::format("  {:.3g}% centre on {}, with strength {:.4g}\n", 100 * part.weight,
                          in_units(model, part.centre), part.strength);
    return text;
  }
  std::string text = fmt::format("{} groups centre on {}.", where, centre_text(model));
  if (!std::isnan(prior.strength)) {
    const double size = fit.learned.mode.precision * std::exp(fit.survey.sum_log_size / fit.survey.groups);
    text +=
        fmt::format(" The prior has strength {:.4g}: a typical group, of size {:.4g}, moves {:.0f}% of the way there.",
                    prior.strength, size, 100 / (1 + size / prior.strength));
  }
  return text + '\n';
}

std::string coefficients_text(const Model& model) {
  constexpr std::size_t kShown = 30;
  if (model.coefficients.empty()) return "";
  std::string text = fmt::format("Coefficients on the link scale, with {:g}% intervals:\n", 100 * model.level);
  for (const Coefficient& one : model.coefficients | std::views::take(kShown)) {
    const std::string name = one.column.empty() ? "intercept"
                             : one.level.empty()
                                 ? one.column
                                 : fmt::format("{} = {}, against {}", one.column, one.level, one.baseline);
    text += fmt::format("  {}: {} ({} to {})\n", printable(name), point_text(one.estimate), point_text(one.lower),
                        point_text(one.upper));
  }
  return text + (model.coefficients.size() > kShown ? "  The model file has the rest.\n" : "");
}

void add_case_notice(const std::vector<Coefficient>& all, std::vector<std::string>& notices) {
  for (auto one = all.begin(); one != all.end(); ++one) {
    for (auto other = all.begin(); other <= one && !one->level.empty(); ++other) {
      const std::string& level = other == one ? one->baseline : other->level;
      if (other->column != one->column || !same_but_for_case(level, one->level)) continue;
      notices.push_back(fmt::format("The levels {} and {} of {} differ only in case, and are kept apart.", quote(level),
                                    quote(one->level), quote(one->column)));
      return;
    }
  }
}

}  // namespace

std::string centre_text(const Model& model) { return in_units(model, model.components[0].centre); }

std::vector<std::string> choices_in_words(const Model& model, const WholeFit& fit) {
  std::vector<std::string> choices;
  if (model.dispersion != 1) {
    choices.push_back(
        fmt::format("Rows within a group vary {:.3g} times as much as the family allows, which is more than chance. "
                    "Every size is divided by that.",
                    model.dispersion));
  }
  if (fit.spreads) {
    choices.push_back(fmt::format(
        "Each group has a spread of its own, pooled with the others' as if by {:.3g} more degrees of freedom. "
        "That explains the data better than a common spread by {:.1f} in log likelihood.",
        2 * fit.spreads->prior.strength, fit.spreads->gain));
  }
  if (const auto& trend = model.size_trend) {
    choices.push_back(
        fmt::format("The prior follows a group's size: twice the size moves its centre by {:+.3g} on the link scale, "
                    "and multiplies its strength by {:.3g}. "
                    "That explains the data better by {:.1f} in log likelihood.",
                    trend->centre * std::numbers::ln2, std::exp2(trend->strength), fit.learned.trend_gain));
  }
  if (model.components.size() > 1) {
    choices.push_back(
        fmt::format("The prior is a mixture of {} components, so that groups unlike the rest are not pulled too far. "
                    "That explains the data better than one by {:.1f} in log likelihood.",
                    model.components.size(), fit.learned.mixture_gain));
  }
  return choices;
}

std::string account_of(const Model& model, const WholeFit& fit) {
  const Learned& learned = fit.learned;
  std::string text = fmt::format("Fitted the {} family to {} ({}) by the {} method.\n", model.family,
                                 count_of(model.groups, "group"), count_of(model.rows, "row"), model.method);
  for (const std::string& choice : model.choices) text += choice + '\n';
  text += prior_text(model, fit) + coefficients_text(model);
  if (fit.design.precision_mode == PrecisionMode::kEstimated) {
    text += fmt::format("One row's precision, estimated from the spread within groups, is {:.4g}.\n",
                        learned.mode.precision);
  }
  if (!learned.plug_in)
    text += fmt::format("The {:g}% intervals allow for the uncertainty in the prior.\n", 100 * model.level);
  return text;
}

std::string plug_in_notice(const std::string& method) {
  return fmt::format(
      "--method {} gives plug-in intervals: they take the fitted prior for the truth, and are too narrow unless "
      "groups are many. The default method allows for its uncertainty.",
      method);
}

std::vector<std::string> notices_for(const Fit& result, const WholeFit& fit) {
  const Model& model = result.model;
  const Learned& learned = fit.learned;
  std::vector<std::string> notices;
  if (std::string text = status_notice(model, learned); !text.empty()) notices.push_back(std::move(text));
  if (fit.survey.groups == 1) notices.emplace_back("Only one group has data, so there is nothing to pool it with.");
  if (model.status == Status::kOk && std::ranges::count(result.groups.columns, "sd", &Column::name) > 0 &&
      !std::isfinite(std::reduce(result.groups.numbers("sd").begin(), result.groups.numbers("sd").end()))) {
    notices.emplace_back(
        "An sd of inf means that so little data leave the posterior no finite variance. Its interval holds.");
  }
  if (!fit.design.family->info().has_constants && !std::isnan(model.log_marginal)) notices.emplace_back(kNoConstants);
  add_case_notice(model.coefficients, notices);
  for (const std::string& name : fit.undetermined) {
    notices.push_back(fmt::format(
        "The data put no bound on a coefficient of {}, as when it separates the groups perfectly. Its hyperprior does.",
        quote(name)));
  }
  if (learned.plug_in) notices.push_back(plug_in_notice(model.method));
  return notices;
}

}  // namespace conjugo
