// A family file: JSON, with formulas for h and f.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "conjugo/error.h"
#include "core/json.h"
#include "core/text.h"
#include "families/own.h"

namespace conjugo {
namespace {

constexpr std::size_t kLargestFile = 1 << 20;

std::string text_of(const Json& formula, std::string_view key) {
  if (formula.is_number()) return formula.dump();
  if (!formula.is_string())
    throw InputError(fmt::format("in the family file, {} must hold formulas in quotes.", quote(key)));
  return formula;
}

OwnFamily::Map map_of(const Json& formulas, std::string_view key, const std::vector<std::string>& variables) {
  std::vector<std::function<double(std::span<const double>)>> parts;
  for (const Json& part : formulas) parts.push_back(formula(text_of(part, key), variables));
  return [parts](std::span<const double> x, std::span<double> values) {
    for (std::size_t j = 0; j < parts.size(); ++j) values[j] = parts[j](x);
  };
}

// One pair of ends serves every coordinate.
std::vector<Range> domain_of(const Json& json, std::size_t dimension) {
  if (!json.contains("domain"))
    throw InputError(R"(the family file needs a 'domain', such as ["-inf", "inf"] or [0, "inf"].)");
  const Json& domain = json["domain"];
  const bool shared = !domain.is_array() || domain.empty() || !domain[0].is_array();
  if (!shared && domain.size() != dimension)
    throw InputError(fmt::format("the family file's domain must have {} of ends.",
                                 count_of(static_cast<std::int64_t>(dimension), "pair")));
  std::vector<Range> ranges;
  for (std::size_t j = 0; j < dimension; ++j) {
    const Json& ends = shared ? domain : domain[j];
    if (!ends.is_array() || ends.size() != 2)
      throw InputError("a range in the family file's domain must be a pair: [lower, upper].");
    const auto end = [&](std::size_t side) { return formula(text_of(ends[side], "domain"), {})({}); };
    ranges.push_back({end(0), end(1)});
  }
  return ranges;
}

OwnFamily read_family(const Json& json) {
  static const std::array<std::string, 7> kKeys{"name", "h", "f", "domain", "base", "log_a", "counts"};
  if (!json.is_object()) throw InputError("the family file must be a JSON object with the keys h, f and domain.");
  for (const auto& entry : json.items()) choose(entry.key(), kKeys, "the family file has an unknown key");
  const Json h = json.value("h", Json());
  const Json f = json.value("f", Json());
  if (!h.is_array() || !f.is_array() || h.size() != f.size() || h.size() < 2)
    throw InputError(
        "the family file needs h and f: two lists of formulas, each one longer than a value has coordinates.");
  const std::size_t dimension = h.size() - 1;
  check_own_dimension(dimension);
  std::vector<std::string> variables;
  for (std::size_t j = 1; j <= dimension; ++j) variables.push_back(dimension == 1 ? "x" : fmt::format("x{}", j));

  OwnFamily family{.name = printable(json.value("name", "own").substr(0, 60)),
                   .domain = domain_of(json, dimension),
                   .h = map_of(h, "h", variables),
                   .f = map_of(f, "f", variables),
                   .counts = json.value("counts", false),
                   .json = nlohmann::json(json).dump()};
  if (json.contains("base")) {
    const std::string text = text_of(json["base"], "base");
    formula(text, variables);
    if (dimension == 1) family.log_base = log_of_formula(text);
  }
  if (json.contains("log_a")) {
    variables.emplace_back("tau");
    family.log_a = [log_a = formula(text_of(json["log_a"], "log_a"), variables)](std::span<const double> x,
                                                                                 double tau) {
      std::array<double, kMostOwnCoordinates + 1> values;
      *std::ranges::copy(x, values.begin()).out = tau;
      return log_a(values);
    };
  }
  return family;
}

}  // namespace

OwnFamily OwnFamily::from_json(std::string_view text) {
  if (text.size() > kLargestFile) throw InputError("the family file is larger than the limit of 1 MB.");
  return read_json(text, "family file", read_family);
}

}  // namespace conjugo
