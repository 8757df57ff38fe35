// The `pearson` verb.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "api/columns.h"
#include "api/state.h"
#include "conjugo/pearson.h"
#include "core/constants.h"
#include "core/json.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/text_column.h"

namespace conjugo {
namespace {

struct Group {
  PearsonFit fit;
  Point quantiles;
  std::string failure;  // why it has no fit
};

Point numbers_in(const std::vector<std::string>& texts, std::string_view flag) {
  Point numbers;
  for (const std::string& text : texts) {
    numbers.push_back(parse_number(text).value_or(kUndefined));
    if (std::isnan(numbers.back())) throw InputError(fmt::format("--{} takes numbers, not {}.", flag, quote(text)));
  }
  return numbers;
}

PearsonFit of_moments(const Point& given) {
  const FourMoments moments{given[0], given[1], given[2], given[3]};
  return {pearson_law(moments), moments, 0, kUndefined};
}

// The parameter of this name, or NaN.
double parameter(const PearsonFit& fit, std::initializer_list<std::string_view> wanted) {
  const std::vector<std::string> names = Distribution::parameter_names(fit.law);
  const auto found = std::ranges::find_first_of(names, wanted);
  return found == names.end() ? kUndefined : fit.parameters[found - names.begin()];
}

Table table_of(const std::vector<Group>& groups, const PearsonQuery& options) {
  std::vector<std::int64_t> rows;
  TextColumn types;
  for (const Group& group : groups) {
    rows.push_back(group.fit.rows);
    types.append(group.fit.type);
  }
  Table table{{column_of("n", std::move(rows)), types.finish("type")}};
  const auto add = [&](const std::string& name, const std::function<double(const Group&)>& value) {
    Point cells(groups.size());
    std::ranges::transform(groups, cells.begin(),
                           [&](const Group& group) { return group.failure.empty() ? value(group) : kUndefined; });
    table.columns.push_back(column_of(name, std::move(cells)));
  };
  for (const auto& [name, moment] : {std::pair("mean", &FourMoments::mean),
                                     {"variance", &FourMoments::variance},
                                     {"skewness", &FourMoments::skewness},
                                     {"kurtosis", &FourMoments::kurtosis}})
    add(name, [&](const Group& group) { return group.fit.sample.*moment; });
  add("shape1", [](const Group& group) { return parameter(group.fit, {"a", "shape", "m", "df"}); });
  add("shape2", [](const Group& group) { return parameter(group.fit, {"b", "nu"}); });
  add("location", [](const Group& group) { return parameter(group.fit, {"location", "mean"}); });
  add("scale", [](const Group& group) { return parameter(group.fit, {"scale", "sd"}); });
  add("log_likelihood", [](const Group& group) { return group.fit.log_likelihood; });
  for (std::size_t j = 0; j < options.quantiles.size(); ++j) {
    const std::string name = "q_" + std::string(trim(options.quantiles[j]));
    if (std::ranges::count(table.columns, name, &Column::name) == 0)
      add(name, [j](const Group& group) { return group.quantiles[j]; });
  }
  return table;
}

Json json_of(const Group& group) {
  if (!group.failure.empty()) return {{"type", nullptr}, {"error", group.failure}};
  const PearsonFit& fit = group.fit;
  Json json{{"type", fit.type},
            {"law", fit.law},
            {"parameters", Json::object()},
            {"log_likelihood", json_number(fit.log_likelihood)},
            {"quantiles", Json::array()},
            {"moments",
             {{"mean", fit.sample.mean},
              {"variance", fit.sample.variance},
              {"skewness", fit.sample.skewness},
              {"kurtosis", fit.sample.kurtosis}}},
            {"rows", fit.rows},
            {"rows_outside", fit.outside},
            {"end_is_held", fit.end_is_held}};
  const std::vector<std::string> names = Distribution::parameter_names(fit.law);
  for (std::size_t j = 0; j < names.size(); ++j) json["parameters"][names[j]] = json_number(fit.parameters[j]);
  for (const double x : group.quantiles) json["quantiles"].push_back(json_number(x));
  return json;
}

std::string model_of(const std::vector<Group>& groups, const std::vector<Column>& labels, const PearsonQuery& options,
                     const Point& levels) {
  Json json{{"format", 1}, {"family", "pearson"}, {"method", options.fit.method}, {"probabilities", levels}};
  if (labels.empty()) json.update(json_of(groups[0]));
  for (std::size_t i = 0; !labels.empty() && i < groups.size(); ++i) {
    Json entry{{"group", Json::object()}};
    for (const Column& column : labels) entry["group"][column.name] = std::get<Texts>(column.cells)[i];
    entry.update(json_of(groups[i]));
    json["groups"].push_back(std::move(entry));
  }
  return json.dump(2) + "\n";
}

std::vector<std::string> notices_for(const std::vector<Group>& groups, std::int64_t skipped) {
  std::vector<std::string> notices;
  if (skipped > 0) notices.push_back(fmt::format("Skipped {} with an empty or NA number.", count_of(skipped, "row")));
  std::int64_t outside = 0;
  for (const Group& group : groups) outside += group.fit.outside;
  if (outside > 0) {
    notices.push_back(
        fmt::format("The law with the sample's moments has a support that leaves out {}, so its log likelihood is "
                    "minus infinity. --method ml keeps every value.",
                    count_of(outside, "value")));
  }
  if (std::ranges::any_of(groups, [](const Group& group) { return group.fit.end_is_held; })) {
    notices.emplace_back(
        "A fitted density is infinite at an end, so the likelihood has no maximum. That end is held outside the "
        "nearest value, by the gap to the next.");
  }
  const auto failed = [](const Group& group) { return !group.failure.empty(); };
  if (const auto first = std::ranges::find_if(groups, failed); first != groups.end())
    notices.push_back(fmt::format("Left {} without a fit. In the first, {}",
                                  count_of(std::ranges::count_if(groups, failed), "group"), first->failure));
  return notices;
}

}  // namespace

std::vector<std::string> columns_for(const PearsonQuery& options) {
  if (options.value.empty() == options.moments.empty())
    throw InputError("give either a column with --value, or four numbers with --moments.");
  if (!options.moments.empty() &&
      (options.moments.size() != 4 || options.fit.method != "moments" || !options.fit.type.empty()))
    throw InputError("--moments takes the mean, variance, skewness and kurtosis, and they settle the law.");
  for (const double level : numbers_in(options.quantiles, "quantiles")) {
    if (!(level >= 0 && level <= 1))
      throw InputError(fmt::format("--quantiles takes probabilities from 0 to 1, such as 0.99, not {}.", level));
  }
  return options.value.empty() ? std::vector<std::string>() : std::vector{options.value};
}

Answer query(const PearsonQuery& options, const Rows& rows) {
  validate_threads(options.threads);
  const bool from_moments = columns_for(options).empty();
  const Point levels = numbers_in(options.quantiles, "quantiles");
  const std::vector<Point> values = from_moments ? std::vector<Point>(1) : rows.by_group(options.value);
  if (values.empty()) throw InputError("the table has no rows.");
  std::vector<Group> groups(values.size());
  std::int64_t skipped = 0;
  with_threads(options.threads, [&] {
    for_chunks(groups.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
      try {
        groups[i].fit =
            from_moments ? of_moments(numbers_in(options.moments, "moments")) : fit_pearson(values[i], options.fit);
        std::ranges::copy(groups[i].fit.distribution().ppf(levels).cells(), std::back_inserter(groups[i].quantiles));
      } catch (const InputError& error) {
        groups[i].failure = error.what();
        groups[i].fit.rows = std::ranges::count_if(values[i], [](double x) { return !std::isnan(x); });
      }
    });
  });
  if (std::ranges::none_of(groups, [](const Group& group) { return group.failure.empty(); }))
    throw InputError(groups[0].failure);
  for (std::size_t i = 0; i < groups.size(); ++i) skipped += std::ssize(values[i]) - groups[i].fit.rows;
  std::vector<Column> labels = from_moments ? std::vector<Column>() : rows.labels();
  Answer answer{
      table_of(groups, options),
      fmt::format("The Pearson law that {}.\n", options.fit.method == "ml" ? "is likeliest" : "has the four moments"),
      notices_for(groups, skipped), model_of(groups, labels, options, levels)};
  put_first(std::move(labels), answer.table);
  answer.first_rows = rows.first_rows();
  return answer;
}

}  // namespace conjugo
