#include "parsers.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>

#include "api/stored_summary.h"
#include "conjugo/decisions.h"
#include "core/cell.h"
#include "core/formula_guard.h"
#include "core/label.h"

namespace conjugo {
namespace {

void require(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error(fmt::format("it is not so that {}", claim));
}

bool accepts(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

// Rows that suit every family.
ArrowArrayStream rows() {
  static const Point kGroup{1, 1, 2, 2, 3, 3};
  static const Point kCount{1, 2, 7, 4, 3, 9};
  static const Point kTrials{9, 8, 12, 5, 20, 9};
  static const Point kNumber{0.5, 0.5, -1, -1, 2, 2};
  static const Point kLevel{0, 0, 1, 1, 0, 0};
  return Table{{{"g", kGroup}, {"x", kCount}, {"n", kTrials}, {"z", kNumber}, {"level", kLevel}}}.stream();
}

DataOptions with_columns(DataOptions data, bool has_precision) {
  const bool is_vector = data.family == "multinomial" || data.family == "hyperboloid" ||
                         data.family == "von-mises-fisher" || (data.own && data.own->domain.size() == 2);
  data.value = is_vector ? std::vector<std::string>{"x", "n"} : std::vector<std::string>{"x"};
  data.by = {"g"};
  if (has_precision) data.precision = "n";
  return data;
}

// Only a direction may be undefined, where the rows and the prior cancel.
void require_numbers(const Fit& result) {
  for (const Column& column : result.groups.columns) {
    const auto* const cells = std::get_if<Numbers>(&column.cells);
    if (cells == nullptr || (column.name.starts_with("estimate") && !result.model.units.empty())) continue;
    for (const std::string_view name : {"estimate", "lower", "upper", "radius", "shrinkage"}) {
      if (column.name.starts_with(name))
        require(std::ranges::none_of(*cells, [](double x) { return std::isnan(x); }), column.name + " has no NaN");
    }
  }
  result.model.to_json();
}

bool use_prior(const PriorOptions& prior, const DataOptions& data) {
  bool used = false;
  for (const bool has_precision : {true, false}) {
    accepts([&] {
      const Summary summary = summarize(rows(), with_columns(data, has_precision));
      used |=
          accepts([&] { require_numbers(update(summary, {.prior = prior.prior, .prior_model = prior.prior_model})); });
      used |= accepts([&] { require_numbers(predict(summary, {.prior = prior})); });
    });
  }
  return used;
}

// A family's name, a space, and the prior.
bool read_prior(const std::string& text) {
  const std::string family = text.substr(0, text.find(' '));
  const bool has_angles = family.starts_with("von-mises") || family == "axial";
  return use_prior({text.substr(family.size())}, {.family = family, .units = has_angles ? "degrees" : ""});
}

bool read_model(const std::string& text) {
  const PriorOptions prior{.prior_model = text};
  return use_prior(prior, data_for(prior, {}));
}

bool read_family(const std::string& text) {
  const DataOptions data = with_columns({.own = OwnFamily::from_json(text)}, true);
  update(rows(), data, {.prior = data.value.size() == 1 ? "centre=2,strength=3" : "centre=2:5,strength=3"});
  return true;
}

bool read_formula(const std::string& text) {
  const Function function = formula(text);
  for (const double x : {-1e300, -2.5, 0.0, 1e-300, 1.0, 800.0, 1e300}) {
    const double first = function(x);
    require(std::isnan(first) || first == function(x), "a formula depends on its variable alone");
  }
  return true;
}

// The table is the one that the settings would store, so that it is read to its end before the checksum is tried.
bool read_summary(const std::string& text) {
  const DataOptions data = head_of(text).options;
  const StoredSummary own = summarize(rows(), data).stored();
  accepts([&] { Summary::from_stored(text, own.table.stream()); });
  require(accepts([&] { unpacked(packed(Summary::from_stored(own.metadata, own.table.stream()))); }),
          "what is stored can be read");
  return true;
}

bool read_cell(const std::string& text) {
  bool is_number = false;
  for (const Decimal decimal : {Decimal::kPoint, Decimal::kLikelyPoint, Decimal::kComma}) {
    for (const Spelling& spelling : std::to_array<Spelling>(
             {{decimal}, {decimal, true}, {.decimal = decimal, .clock = true}, {.decimal = decimal, .compass = 360}})) {
      const std::optional<double> number = parse_cell(text, spelling);
      const std::optional<double> plain = parse_cell(text, {decimal});
      require(!plain || std::isnan(*plain) || number == plain, "a number keeps its value among words and times");
      is_number |= number.has_value();
    }
  }
  std::array<std::string, 2> buffers;
  const std::string_view label = clean_label(text, buffers[0]);
  require(clean_label(label, buffers[1]) == label, "a clean label stays as it is");
  is_total_label(folded_label(text, buffers[0]));
  require(without_guard(needs_guard(text) ? "'" + text : text) == text, "a guarded label reads back");
  return is_number;
}

}  // namespace

bool try_parser(std::string_view parser, std::string_view text) {
  static const std::map<std::string_view, bool (*)(const std::string&)> kParsers{
      {"prior", read_prior},     {"model", read_model},     {"family", read_family},
      {"formula", read_formula}, {"summary", read_summary}, {"cell", read_cell}};
  bool accepted = false;
  accepts([&] { accepted = kParsers.at(parser)(std::string(text)); });
  return accepted;
}

}  // namespace conjugo
