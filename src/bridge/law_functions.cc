// The laws. Each call makes its `Distribution` anew, so that it checks the very numbers that it is about to use.
#include "bridge/functions.h"
#include "conjugo/laws.h"
#include "distributions/catalogue.h"

namespace conjugo {

// Beside the other readers, so that `Functions` finds it.
Distribution read(const Value& value, As<Distribution> /*type*/) {
  const auto& law = std::get<Record>(value.held);  // the packages make it, and never their users
  return {field<std::string>(law, "name"), field<std::vector<Array>>(law, "parameters"),
          field<std::optional<int>>(law, "threads").value_or(0)};
}

namespace {

Value rows_value(const Array& array) { return array.width() == 1 ? Value(array) : Value(Matrix{array}); }

template <auto kFunction, class... Arguments>
Value of_law(const Distribution& law, const Arguments&... arguments) {
  return rows_value((law.*kFunction)(arguments...));
}

Record describe_laws() {
  Record laws;
  for (const LawDefinition& law : catalogue()) {
    Record parameters;
    for (const Parameter& parameter : law.parameters) parameters.push_back({parameter.name, parameter.is_vector});
    laws.push_back({law.name, Record{{"about", law.about}, {"parameters", parameters}, {"is_vector", law.is_vector}}});
  }
  return laws;
}

Record fit_law(const std::string& name, const Array& x, const std::map<std::string, double>& fixed) {
  const LawFit found = Distribution::fit(name, x, fixed);
  Record parameters;
  for (std::size_t j = 0; j < found.names.size(); ++j)
    parameters.push_back({found.names[j], point_value(found.parameters[j].cells())});
  return parameters;
}

}  // namespace

void add_law_functions(Functions& functions) {
  functions.add("describe_laws", "", describe_laws);
  functions.add(
      "law.parameters", "name", +[](const std::string& name) { return list_of(Distribution::parameter_names(name)); });
  functions.add("law.fit", "name x fixed", fit_law);
  functions.add("law.check", "law", +[](const Distribution& /*made*/) { return Value(); });
  functions.add("law.logpdf", "law x", of_law<&Distribution::logpdf, Array>);
  functions.add("law.pdf", "law x", of_law<&Distribution::pdf, Array>);
  functions.add("law.cdf", "law x", of_law<&Distribution::cdf, Array>);
  functions.add("law.sf", "law x", of_law<&Distribution::sf, Array>);
  functions.add("law.logcdf", "law x", of_law<&Distribution::logcdf, Array>);
  functions.add("law.logsf", "law x", of_law<&Distribution::logsf, Array>);
  functions.add("law.ppf", "law x", of_law<&Distribution::ppf, Array>);
  functions.add("law.isf", "law x", of_law<&Distribution::isf, Array>);
  functions.add("law.probability", "law x upper", of_law<&Distribution::probability, Array, Array>);
  functions.add("law.mean", "law", of_law<&Distribution::mean>);
  functions.add("law.var", "law", of_law<&Distribution::var>);
  functions.add("law.skewness", "law", of_law<&Distribution::skewness>);
  functions.add("law.kurtosis", "law", of_law<&Distribution::kurtosis>);
  functions.add("law.entropy", "law", of_law<&Distribution::entropy>);
  functions.add("law.rvs", "law size seed", of_law<&Distribution::rvs, std::uint64_t, std::uint64_t>);
}

}  // namespace conjugo
