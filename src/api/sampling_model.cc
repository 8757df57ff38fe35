// Sampling models from laws and from formulas.
#include <fmt/format.h>

#include "conjugo/information.h"
#include "core/constants.h"
#include "core/text.h"
#include "distributions/catalogue.h"
#include "distributions/evaluate.h"
#include "distributions/likelihood.h"

namespace conjugo {

SamplingModel SamplingModel::of_law(const std::string& name, const std::map<std::string, double>& fixed) {
  const LawDefinition& law = law_named(name);
  if (law.is_vector || law.has_atom)
    throw InputError(fmt::format("the {} law is not of one count or one continuous value.", name));
  std::vector<std::string> names;
  Point typical;
  for (const Parameter& parameter : law.parameters) {
    if (parameter.kind == Parameter::kCount && !fixed.contains(parameter.name))
      throw InputError(fmt::format("the {} law's {} must be fixed.", name, parameter.name));
    names.push_back(parameter.name);
    typical.push_back(fixed.contains(parameter.name)              ? fixed.at(parameter.name)
                      : parameter.kind == Parameter::kProbability ? 0.5
                                                                  : 2);
  }
  for (const auto& [key, value] : fixed) choose(key, names, fmt::format("the {} law has no parameter", name));
  const auto log_density = [&law, typical, fixed](double x, const Point& theta) {
    if (theta.size() + fixed.size() != typical.size())
      throw InputError(fmt::format("theta must have {}.", count_of(std::ssize(typical) - std::ssize(fixed), "number")));
    Point parameters = typical;
    for (std::size_t j = 0, next = 0; j < parameters.size(); ++j) {
      if (!fixed.contains(law.parameters[j].name)) parameters[j] = theta[next++];
    }
    return log_likelihood(law, parameters, {std::span(&x, 1)});
  };
  const Range support = law.support_at(Repeated(typical).first(1)[0]);
  for (std::size_t j = 0; j < typical.size() && !law.periodic && !law.discrete; ++j) {
    Point moved = typical;
    moved[j] *= 1.25;
    if (!fixed.contains(names[j]) && law.support_at(Repeated(moved).first(1)[0]) != support)
      throw InputError(fmt::format(
          "the support of the {} law moves with its {}, which so has no Fisher information. Fix it.", name, names[j]));
  }
  return {log_density, support, law.discrete};
}

SamplingModel SamplingModel::of_formula(const std::string& log_density, std::vector<std::string> parameters,
                                        Range range) {
  parameters.emplace_back("x");
  return {[whole = formula(log_density, parameters), count = parameters.size()](double x, Point theta) {
            theta.push_back(x);
            if (theta.size() != count)
              throw InputError(
                  fmt::format("theta must have {}.", count_of(static_cast<std::int64_t>(count) - 1, "number")));
            return whole(theta);
          },
          range};
}

}  // namespace conjugo
