// The `law` verb.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "api/columns.h"
#include "conjugo/laws.h"
#include "conjugo/queries.h"
#include "core/text.h"

namespace conjugo {
namespace {

constexpr std::int64_t kMostDraws = 1'000'000'000;

// Each parameter's text, by its place among the law's.
std::map<std::size_t, std::string> parameter_texts(const LawOptions& options) {
  const std::vector<std::string> names = Distribution::parameter_names(options.law);
  std::map<std::size_t, std::string> texts;
  for (const std::string& given : options.parameters) {
    const std::size_t equals = given.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("--parameters takes NAME=VALUE, not {}.", quote(given)));
    const std::size_t place =
        choose(trim(given.substr(0, equals)), names, fmt::format("the {} law has no parameter", options.law));
    if (!texts.try_emplace(place, trim(given.substr(equals + 1))).second)
      throw InputError(fmt::format("--parameters names {} twice.", names[place]));
  }
  if (!options.fit && texts.size() != names.size())
    throw InputError(fmt::format("the {} law needs --parameters {}=...", options.law, fmt::join(names, "=...,")));
  return texts;
}

Array points_of(const LawOptions& options, const Rows& rows) {
  if (!options.value.empty()) return rows.numbers(options.value);
  Point cells;
  for (const std::string& text : options.at) {
    const std::optional<Point> point = parse_point(text);
    if (!point || cells.size() != point->size() * static_cast<std::size_t>(&text - options.at.data()))
      throw InputError(
          fmt::format("--at takes numbers, or points of one length such as 0.6:0:0.8, not {}.", quote(text)));
    cells.insert(cells.end(), point->begin(), point->end());
  }
  const std::size_t width = cells.size() / options.at.size();
  return {std::move(cells), width};
}

Answer fitted(const LawOptions& options, const Array& x) {
  const std::vector<std::string> names = Distribution::parameter_names(options.law);
  std::map<std::string, double> fixed;
  for (const auto& [place, text] : parameter_texts(options)) {
    const std::optional<double> number = parse_number(text);
    if (!number) throw InputError(fmt::format("a fit holds a parameter at one number, not at {}.", quote(text)));
    fixed[names[place]] = *number;
  }
  const LawFit fit = Distribution::fit(options.law, x, fixed, options.threads);
  Answer answer{.account = fmt::format("The likeliest {} law.\n", options.law)};
  bool finite = true;
  for (std::size_t j = 0; j < names.size(); ++j) {
    add_columns(answer.table, names[j], fit.parameters[j]);
    finite =
        finite && std::ranges::all_of(fit.parameters[j].cells(), [](double value) { return std::isfinite(value); });
  }
  if (!finite)
    answer.notices.emplace_back(
        "The likelihood has no maximum at finite parameters. One that is inf is greatest in that limit, and one left "
        "empty has no bearing on it.");
  return answer;
}

// A function of the points, or of the law alone.
struct Named {
  std::string name;
  Array (Distribution::*of_points)(const Array&) const = nullptr;
  Array (Distribution::*of_law)() const = nullptr;
};

const Named& function_named(const std::string& name) {
  using D = Distribution;
  static const std::array<Named, 15> kFunctions{{{"logpdf", &D::logpdf},
                                                 {"pdf", &D::pdf},
                                                 {"logpmf", &D::logpdf},
                                                 {"pmf", &D::pdf},
                                                 {"cdf", &D::cdf},
                                                 {"sf", &D::sf},
                                                 {"logcdf", &D::logcdf},
                                                 {"logsf", &D::logsf},
                                                 {"ppf", &D::ppf},
                                                 {"isf", &D::isf},
                                                 {"mean", nullptr, &D::mean},
                                                 {"var", nullptr, &D::var},
                                                 {"skewness", nullptr, &D::skewness},
                                                 {"kurtosis", nullptr, &D::kurtosis},
                                                 {"entropy", nullptr, &D::entropy}}};
  std::vector<std::string> names(kFunctions.size());
  std::ranges::transform(kFunctions, names.begin(), &Named::name);
  names.emplace_back("probability");
  static const Named kBetween{"probability"};
  const std::size_t place = choose(name, names, "there is no function");
  return place < kFunctions.size() ? kFunctions[place] : kBetween;
}

Array repeated(const Array& array, std::size_t rows) {
  if (array.rows() == rows) return array;
  Point cells;
  for (std::size_t i = 0; i < rows; ++i) cells.insert(cells.end(), array.cells().begin(), array.cells().end());
  return {std::move(cells), array.width()};
}

Table evaluated(const Distribution& law, const LawOptions& options, const std::optional<Array>& x) {
  using Names = std::vector<std::string>;
  std::vector<std::pair<std::string, Array>> results;
  if (x) results.emplace_back("at", *x);
  for (const std::string& name : !options.functions.empty() ? options.functions
                                 : !x                       ? Names{"mean", "var", "entropy"}
                                 : x->width() > 1           ? Names{"logpdf"}
                                                            : Names{"logpdf", "cdf", "sf"}) {
    const Named& function = function_named(name);
    if (function.of_law != nullptr) {
      results.emplace_back(name, (law.*function.of_law)());
    } else if (!x || (function.of_points == nullptr && x->width() != 2)) {
      throw InputError(fmt::format("{} needs {}, from --at or --value.", name,
                                   function.of_points == nullptr ? "pairs of ends such as 1:2" : "points"));
    } else if (function.of_points != nullptr) {
      results.emplace_back(name, (law.*function.of_points)(*x));
    } else {
      Table ends;
      add_columns(ends, "end", *x);
      results.emplace_back(name, law.probability(ends.numbers("end_1"), ends.numbers("end_2")));
    }
  }
  std::size_t rows = 1;
  for (const auto& [name, values] : results) rows = values.rows() == 1 ? rows : values.rows();
  Table table;
  for (const auto& [name, values] : results) add_columns(table, name, repeated(values, rows));
  return table;
}

}  // namespace

std::vector<std::string> columns_for(const LawOptions& options) {
  std::vector<std::string> columns = options.value;
  for (const auto& [place, text] : parameter_texts(options)) {
    if (!options.fit && !parse_point(text)) columns.push_back(text);
  }
  return columns;
}

Answer query(const LawOptions& options, const Rows& rows) {
  const bool has_points = !options.at.empty() || !options.value.empty();
  if (!options.at.empty() && !options.value.empty())
    throw InputError("--at and --value both give the points. Keep one.");
  if (options.draws < 0 || options.draws > kMostDraws)
    throw InputError(fmt::format("--draws must be from 1 to {}.", kMostDraws));
  if (options.draws > 0 && (has_points || options.fit || !options.functions.empty()))
    throw InputError("--draws goes with neither points, --functions nor --fit.");
  if (options.fit && (!has_points || !options.functions.empty()))
    throw InputError("--fit needs values, from --value or --at, and no --functions.");
  if (options.fit) return fitted(options, points_of(options, rows));
  std::vector<Array> parameters;
  for (const auto& [place, text] : parameter_texts(options)) {
    const std::optional<Point> point = parse_point(text);
    parameters.push_back(point ? Array(*point, point->size()) : rows.numbers({text}));
  }
  const Distribution law(options.law, parameters, options.threads);
  Answer answer;
  if (options.draws > 0) add_columns(answer.table, "x", law.rvs(options.draws, options.seed));
  if (options.draws == 0)
    answer.table = evaluated(law, options, has_points ? std::optional(points_of(options, rows)) : std::nullopt);
  return answer;
}

}  // namespace conjugo
