#include "api/choices.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "api/prior.h"
#include "core/text.h"
#include "families/integrated.h"
#include "summary/accumulator.h"

namespace conjugo {
namespace {

// The place of a name among "auto" and these.
std::size_t setting(const std::string& name, std::string_view flag, std::vector<std::string> names) {
  names.insert(names.begin(), "auto");
  return choose(name, names, fmt::format("--{} cannot be", flag));
}

std::optional<std::size_t> components_in(const std::string& text) {
  if (text == "auto") return std::nullopt;
  const double count = parse_number(text).value_or(0);
  if (!(count >= 1 && count <= kMostComponents && count == std::round(count)))
    throw InputError(fmt::format("--components must be auto, or a whole number from 1 to {}, not {}.", kMostComponents,
                                 quote(text)));
  return static_cast<std::size_t>(count);
}

}  // namespace

Choices choices_of(const FitOptions& options, const Design& design) {
  static const std::array<std::string, 4> kMethods{"bayes", "adm", "ml", "reml"};
  Choices choices{.method = static_cast<Method>(choose(options.method, kMethods, "there is no method")),
                  .seed = options.seed};
  const bool automatic = !options.plain && choices.method == Method::kBayes;
  const auto switched = [&](std::size_t place) {
    return place == 0 && automatic ? std::nullopt : std::optional(place == 1);
  };
  choices.extensions = {components_in(options.components),
                        switched(setting(options.size_trend, "size-trend", {"on", "off"}))};
  if (!automatic && !choices.extensions.components) choices.extensions.components = 1;
  choices.dispersion = setting(options.dispersion, "dispersion", {"off"}) == 0 && automatic;
  choices.unequal_spreads = switched(setting(options.spreads, "spreads", {"unequal", "common"}));

  if (choices.method != Method::kBayes && (choices.extensions.components > 1 || choices.extensions.size_trend == true))
    throw InputError("components and a size trend need the default method, --method bayes.");
  if (choices.extensions.size_trend == true && design.family->scalar() == nullptr)
    throw InputError("a size trend is for families with one coordinate.");
  if (choices.unequal_spreads == true && !has_spreads(design))
    throw InputError(
        "--spreads unequal is for unweighted replicate rows of normal values or directions, with no precision given.");
  return choices;
}

std::pair<WholeFit, Regressors> learned_fit(const Accumulator& data, const FitOptions& options) {
  const Choices choices = choices_of(options, data.design());
  const std::shared_ptr<const GroupTable> table = data.groups();
  const Regressors regressors = regressors_of(data, *table);
  return {fit_whole(design_for(options, data.design()), table, regressors, choices), regressors};
}

Design design_for(const FitOptions& options, const Design& design) {
  Design result = design;
  if (design.family->info().own && !options.base.empty())
    result.family = integrated_family(design.family, base_of(design, options.base));
  return result;
}

}  // namespace conjugo
