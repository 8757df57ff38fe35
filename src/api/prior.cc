#include "api/prior.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/text.h"

namespace conjugo {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.push_back(trim({part.begin(), part.end()}));
  return parts;
}

// "centre=0.3,strength=8", or the law by its usual parameters.
Component parse_prior(std::string_view text, const FamilyInfo& info, const Base& base) {
  const auto& [usual, convert] = info.usual_prior;
  std::vector<std::string> names{"centre", "strength"};
  if (convert != nullptr) names.insert(names.end(), {std::string(usual[0]), std::string(usual[1])});
  const auto malformed = [&] {
    return InputError(fmt::format("--prior must be centre=M,strength=D{} or a model file, not {}.",
                                  convert == nullptr ? "" : fmt::format(" or {}=X,{}=Y", usual[0], usual[1]),
                                  quote(text)));
  };
  std::map<std::size_t, std::vector<double>> given;
  for (const std::string_view part : split(text, ',')) {
    const std::vector<std::string_view> sides = split(part, '=');
    if (sides.size() != 2) throw malformed();
    const auto [entry, is_new] = given.try_emplace(choose(sides[0], names, "--prior has no parameter"));
    for (const std::string_view number : split(sides[1], ':'))
      entry->second.push_back(parse_number(number).value_or(kUndefined));
    const auto is_number = [](double x) { return !std::isnan(x); };
    if (!is_new || entry->second.empty() || !std::ranges::all_of(entry->second, is_number)) throw malformed();
  }
  const std::size_t first = given.contains(0) ? 0 : 2;
  if (given.size() != 2 || !given.contains(first) || !given.contains(first + 1) || given[first + 1].size() != 1)
    throw malformed();
  Component prior{1, given[first], given[first + 1][0]};
  if (first == 0) return prior;
  std::tie(prior.centre[0], prior.strength) = convert(prior.centre[0], prior.strength);
  return shifted(prior, base, -1);
}

Prior on_link_scale(Component prior, const Design& design, std::string_view under) {
  const FamilyInfo& info = design.family->info();
  if (prior.centre.size() != design.value.size()) {
    throw InputError(fmt::format("the prior's centre must have {}, as in 0.28:0:0.96, and it has {}.",
                                 count_of(std::ssize(design.value), "coordinate"), prior.centre.size()));
  }
  if (!(prior.strength >= 1 / kLargestNumber && (prior.strength <= kLargestNumber || prior.strength == kInfinity))) {
    throw InputError(fmt::format("the prior is not proper{}: its strength comes to {}, and must be above 0.", under,
                                 prior.strength));
  }
  if (info.angular()) prior.centre[0] = std::remainder(prior.centre[0], design.turn) * (kTurn / design.turn);
  const double limit = info.link == Link::kLog ? std::log(kLargestNumber) : kLargestNumber;
  Prior result{design.family->link(prior.centre), prior.strength};
  if (!std::ranges::all_of(result.centre, [limit](double x) { return std::abs(x) <= limit; })) {
    throw InputError(fmt::format("the prior's centre is not inside the range of the {} family{}.", info.name, under));
  }
  return result;
}

Model matching_model(const UpdateOptions& options, const Design& design) {
  Model model = Model::from_json(options.prior_model);
  const auto require_same = [](std::string_view what, const std::string& its, const std::string& ours) {
    if (its != ours)
      throw InputError(fmt::format("the prior's model has the {} {}, not {}.", what, quote(its), quote(ours)));
  };
  require_same("family", model.family, design.family->info().name);
  require_same("units", model.units, design.units);
  if (!options.base.empty()) require_same("base", model.base, options.base);
  if (model.components.size() != 1) throw InputError("the prior's model must have one component.");
  return model;
}

}  // namespace

const Base& base_named(const FamilyInfo& info, const std::string& name) {
  std::vector<std::string> names(info.bases.size());
  std::ranges::transform(info.bases, names.begin(), &Base::name);
  return info.bases[name.empty() ? 0 : choose(name, names, fmt::format("the {} family offers no base", info.name))];
}

Component shifted(Component prior, const Base& base, double direction) {
  if (base.sum_shift == 0 && base.strength_shift == 0) return prior;
  const double strength = prior.strength + direction * base.strength_shift;
  return {1, {(prior.strength * prior.centre[0] + direction * base.sum_shift) / strength}, strength};
}

GivenPrior resolve_prior(const UpdateOptions& options, const Design& design) {
  const FamilyInfo& info = design.family->info();
  if (options.prior.empty() == options.prior_model.empty()) throw InputError("give one prior, with --prior.");
  const Model model = options.prior.empty() ? matching_model(options, design) : Model{.base = options.base};
  const Base& base = base_named(info, model.base);
  const Component prior = options.prior.empty() ? model.components[0] : parse_prior(options.prior, info, base);
  const std::string under = &base == info.bases.data() ? "" : " under the base " + quote(base.name);
  return {on_link_scale(prior, design, under),
          on_link_scale(std::isinf(prior.strength) ? prior : shifted(prior, base, 1), design, under), base.name,
          model.precision, model.method == "bayes" || model.method == "adm"};
}

}  // namespace conjugo
