// A fit's table, as the charts and the page read it.
#pragma once

#include "conjugo/report.h"
#include "core/json.h"

namespace conjugo {

class View {
 public:
  explicit View(const Fit& fit);

  const Fit& fit;
  const Diagnostics& diagnostics;

  std::size_t groups() const { return fit.groups.rows(); }
  std::span<const Column> labels() const { return std::span(fit.groups.columns).first(label_columns_); }
  std::string label(std::size_t group) const;  // cut short if it is long

  bool has(std::string_view column) const;
  Numbers operator[](std::string_view column) const { return fit.groups.numbers(column); }

  // What follows "estimate" in the name of each coordinate's column: nothing, or such as "_x".
  const std::vector<std::string>& suffixes() const { return suffixes_; }

  // An angle is brought within half a turn of `centre`, which is that of the prior if none is given.
  double unwrapped(double x, std::optional<double> centre = std::nullopt) const;

  // The groups that have a value, from the least to the greatest.
  std::vector<std::size_t> in_order(Numbers values) const;

 private:
  std::size_t label_columns_ = 0;
  std::vector<std::string> suffixes_;
};

// At most `most` of these, evenly spaced, with the first and the last.
std::vector<std::size_t> evenly(const std::vector<std::size_t>& rows, std::size_t most);

// The share of groups whose data lay inside their prediction at this level.
double share_inside(const Diagnostics& diagnostics, double level);

// Text that is not UTF-8 is mended, and nothing in the result can end a script element.
std::string dump_for_page(const Json& json);

}  // namespace conjugo
