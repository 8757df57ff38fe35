#include "report/view.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/label.h"

namespace conjugo {
namespace {

const Diagnostics& diagnostics_of(const Fit& fit) {
  if (!fit.diagnostics || std::ranges::count(fit.groups.columns, "n", &Column::name) == 0)
    throw InputError("a report needs a fit with ResultOptions::diagnostics and every column.");
  return *fit.diagnostics;
}

}  // namespace

View::View(const Fit& fit) : fit(fit), diagnostics(diagnostics_of(fit)) {
  const std::vector<Column>& columns = fit.groups.columns;
  label_columns_ = std::ranges::find(columns, "n", &Column::name) - columns.begin();
  constexpr std::string_view kEstimate = "estimate";
  for (const Column& column : std::span(columns).subspan(label_columns_)) {
    if (column.name.starts_with(kEstimate)) suffixes_.push_back(column.name.substr(kEstimate.size()));
  }
}

std::string View::label(std::size_t group) const {
  constexpr std::size_t kLongest = 100;
  const std::string text = label_text(labels(), group);
  return labels().empty() ? "all rows" : text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
}

bool View::has(std::string_view column) const {
  return std::ranges::count(std::span(fit.groups.columns).subspan(label_columns_), column, &Column::name) > 0;
}

double View::unwrapped(double x, std::optional<double> centre) const {
  const double middle = centre.value_or(fit.model.components[0].centre[0]);
  return diagnostics.period > 0 && std::isfinite(middle) ? middle + std::remainder(x - middle, diagnostics.period) : x;
}

std::vector<std::size_t> View::in_order(Numbers values) const {
  std::vector<std::pair<double, std::size_t>> pairs;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) pairs.emplace_back(values[i], i);
  }
  std::ranges::sort(pairs);
  std::vector<std::size_t> rows(pairs.size());
  std::ranges::transform(pairs, rows.begin(), &std::pair<double, std::size_t>::second);
  return rows;
}

std::vector<std::size_t> evenly(const std::vector<std::size_t>& rows, std::size_t most) {
  if (rows.size() <= most) return rows;
  std::vector<std::size_t> kept(most);
  for (std::size_t j = 0; j < most; ++j) kept[j] = rows[j * (rows.size() - 1) / (most - 1)];
  return kept;
}

double share_inside(const Diagnostics& diagnostics, double level) {
  const Point& levels = diagnostics.least_levels;
  return static_cast<double>(std::ranges::count_if(levels, [level](double least) { return least <= level; })) /
         static_cast<double>(levels.size());
}

std::string dump_for_page(const Json& json) {
  std::string text;
  for (const char byte : json.dump(-1, ' ', false, Json::error_handler_t::replace))
    text += byte == '<' ? "\\u003c" : std::string(1, byte);
  return text;
}

}  // namespace conjugo
