#include "api/prior.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "conjugo/conjugate.h"
#include "core/json.h"
#include "core/text.h"
#include "families/integrated.h"
#include "special/blocks.h"

namespace conjugo {
namespace {

constexpr const char* kNoCoefficients = "the prior has no coefficients, so leave out --covariates and --factors.";

using Given = std::map<std::string, Point>;

// The values of just these names, if those are the names that were given. All but the first are single numbers.
std::optional<std::vector<Point>> values_named(const Given& given, std::initializer_list<std::string_view> names) {
  std::vector<Point> values;
  for (const std::string_view name : names) {
    const auto found = given.find(std::string(name));
    if (found == given.end() || (!values.empty() && found->second.size() != 1)) return std::nullopt;
    values.push_back(found->second);
  }
  return values.size() == given.size() ? std::optional(values) : std::nullopt;
}

// "centre=0.3,strength=8", or the law by its usual parameters.
Model parse_prior(std::string_view text, const Family& family, const Measure& base) {
  const auto& [usual, convert] = family.info().usual_prior;
  const bool has_variance = family.info().quadratic();
  std::vector<std::string> names{"centre", "strength"};
  if (convert != nullptr) names.insert(names.end(), usual.begin(), usual.end());
  if (has_variance) names.insert(names.end(), {"m", "k", "a", "b"});
  const auto malformed = [&] {
    return InputError(fmt::format("--prior must be centre=M,strength=D{}{} or a model file, not {}.",
                                  convert == nullptr ? "" : fmt::format(" or {}=X,{}=Y", usual[0], usual[1]),
                                  has_variance ? " or m=M,k=K,a=A,b=B" : "", quote(text)));
  };
  Given given;
  for (const std::string_view part : split(text, ',')) {
    const std::vector<std::string_view> sides = split(part, '=');
    const std::optional<Point> value = sides.size() == 2 ? parse_point(sides[1]) : std::nullopt;
    if (!value || !given.try_emplace(names[choose(sides[0], names, "--prior has no parameter")], *value).second)
      throw malformed();
  }
  if (const auto values = values_named(given, {"centre", "strength"}))
    return {.components = {{1, (*values)[0], (*values)[1][0]}}};
  if (const auto values = values_named(given, {"strength"});
      values && (*values)[0] == Point{0} && family.scalar() != nullptr)
    return {.components = {{1, {kUndefined}, 0}}};
  if (const auto values = values_named(given, {"m", "k", "a", "b"}); values && has_variance)
    return {.components = {{1, (*values)[0], (*values)[1][0]}}, .variance_prior = {{(*values)[2][0], (*values)[3][0]}}};
  const auto values = values_named(given, {usual[0], usual[1]});
  if (!values) throw malformed();
  if (!base.closed && !family.info().curved() && !family.info().has_radius()) {
    throw InputError(fmt::format("{} and {} name a law that no prior under the base {} is. Give centre=M,strength=D.",
                                 usual[0], usual[1], quote(base.name)));
  }
  Component prior{1, (*values)[0]};
  std::tie(prior.centre[0], prior.strength) = convert(prior.centre[0], (*values)[1][0]);
  return {.components = {shifted(prior, base.closed.value_or(Base()), -1)}};
}

// Nothing if it is not a prior that the family's closed forms can take.
std::optional<Prior> on_link_scale(const Component& prior, const Design& design) {
  const double limit = design.family->info().link == Link::kLog ? std::log(kLargestNumber) : kLargestNumber;
  const Prior result{design.family->link(design.to_radians(prior.centre)), prior.strength};
  const bool inside = std::ranges::all_of(result.centre, [limit](double x) { return std::abs(x) <= limit; });
  return inside && prior.strength >= 1 / kLargestNumber ? std::optional(result) : std::nullopt;
}

void check_variance_prior(const GivenPrior& given, const VariancePrior& variance, const Design& design) {
  if (!design.family->info().quadratic() || design.precision_mode != PrecisionMode::kEstimated || !given.base.closed)
    throw InputError(
        "a prior on the variance is for normal values of unknown precision. Leave out --base and the flag that gives "
        "the precision.");
  for (const double parameter : {given.prior.strength, variance.shape, variance.scale}) {
    if (!(parameter >= 1 / kLargestNumber && parameter <= kLargestNumber))
      throw InputError("the prior is not proper: k, a and b must be above 0 and finite.");
  }
}

// 0 and 0.0 are the same.
bool same_json(const std::string& a, const std::string& b) {
  return a == b || (!a.empty() && !b.empty() && Json::parse(a) == Json::parse(b));
}

}  // namespace

Prior checked_prior(const Component& prior, const Design& design) {
  if (prior.centre.size() != design.value.size()) {
    throw InputError(fmt::format("the prior's centre must have {}, as in 0.28:0:0.96, and it has {}.",
                                 count_of(std::ssize(design.value), "coordinate"), prior.centre.size()));
  }
  if (prior.strength == 0 && design.family->scalar() != nullptr) return {{0}, 0};
  if (!(prior.strength >= 1 / kLargestNumber && (prior.strength <= kLargestNumber || prior.strength == kInfinity)))
    throw InputError(
        fmt::format("the prior is not proper: its strength comes to {}, and must be above 0.", prior.strength));
  if (const std::optional<Prior> result = on_link_scale(prior, design)) return *result;
  throw InputError(
      fmt::format("the prior's centre is not inside the range of the {} family.", design.family->info().name));
}

Model matching_model(const UpdateOptions& options, const Design& design) {
  Model model = Model::from_json(options.prior_model);
  const auto require_same = [](std::string_view what, const std::string& its, const std::string& ours) {
    if (its != ours)
      throw InputError(fmt::format("the prior's model has the {} {}, not {}.", what, quote(its), quote(ours)));
  };
  require_same("family", model.family, design.family->info().name);
  if (!same_json(model.family_definition, design.family->info().definition))
    throw InputError("the prior's model was made with another definition of the family.");
  require_same("units", model.units, design.units);
  if (!options.base.empty()) require_same("base", model.base, options.base);
  return model;
}

Measure base_of(const Design& design, const std::string& text) {
  return measure_of(*design.family, text, design.unit());
}

Component shifted(Component prior, const Base& base, double direction) {
  if ((base.sum_shift == 0 && base.strength_shift == 0) || std::isinf(prior.strength)) return prior;
  const double strength = prior.strength + direction * base.strength_shift;
  return {1,
          {((prior.strength == 0 ? 0 : prior.strength * prior.centre[0]) + direction * base.sum_shift) / strength},
          strength};
}

Model prior_as_model(const PriorOptions& options, const Design& design) {
  if (options.prior.empty() == options.prior_model.empty()) throw InputError("give one prior, with --prior.");
  const FamilyInfo& info = design.family->info();
  Model model = options.prior.empty() ? matching_model({.prior_model = options.prior_model}, design)
                                      : parse_prior(options.prior, *design.family, base_of(design, ""));
  if (model.variance_prior || (!info.own && !model.base.empty() && model.base != info.bases[0].name))
    throw InputError("a prior under another base, or on the variance too, is for update alone.");
  if (model.coefficients.empty() && design.covariates > 0) throw InputError(kNoCoefficients);
  model.family = info.name;
  return model;
}

Table require_results(Table groups, const Design& design) {
  const bool may_cancel = design.family->info().periodic() || design.family->info().link == Link::kSphere;
  for (const Column& column : groups.columns) {
    const auto is_named = [&](const char* name) { return column.name.starts_with(name); };
    const bool is_owed = std::ranges::any_of(std::array{"lower", "upper", "radius", "shrinkage"}, is_named) ||
                         (is_named("estimate") && !may_cancel);
    if (is_owed && std::isnan(extremes_of(std::get<Numbers>(column.cells)).least))
      throw InputError("the prior's numbers are too extreme to give these rows an estimate.");
  }
  return groups;
}

GivenPrior resolve_prior(const UpdateOptions& options, const Design& design) {
  if (options.prior.empty() == options.prior_model.empty()) throw InputError("give one prior, with --prior.");
  Model model = options.prior.empty() ? matching_model(options, design) : Model{.base = options.base};
  GivenPrior given{.base = base_of(design, model.base), .family = design.family};
  if (!options.prior.empty()) model = parse_prior(options.prior, *design.family, given.base);
  if (!model.is_plain())
    throw InputError(
        "this needs one conjugate prior, and the model has more to it. Fit that with --plain and no covariates.");
  if (design.covariates > 0) throw InputError(kNoCoefficients);
  given.law = given.prior = checked_prior(model.components[0], design);
  given.variance = model.variance_prior;
  given.precision = design.precision_mode == PrecisionMode::kEstimated ? model.precision : design.common_precision;
  given.was_uncertain = model.method == "bayes" || model.method == "adm";
  if (given.variance) check_variance_prior(given, *given.variance, design);
  if (design.family->scalar() == nullptr) return given;

  const bool closed = given.base.closed && !design.family->info().own;
  if (const auto law =
          closed ? on_link_scale(shifted(model.components[0], *given.base.closed, 1), design) : std::nullopt) {
    given.law = *law;
    return given;
  }
  given.family = integrated_family(design.family, given.base);
  given.is_proper =
      given.prior.strength > 1e12 ||
      std::isfinite(Conjugate(design.family, given.base)
                        .log_normaliser({design.family->unlink(given.prior.centre), given.prior.strength}));
  if (!given.is_proper && !given.precision)
    throw InputError(
        fmt::format("the prior is not proper under the base {}, so it cannot weigh one precision against another. Give "
                    "--precision.",
                    quote(given.base.name)));
  return given;
}

}  // namespace conjugo
