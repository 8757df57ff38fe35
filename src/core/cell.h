// Numbers as people write them in a table's cells.
#pragma once

#include <optional>
#include <string_view>

#include "conjugo/decimal.h"

namespace conjugo {

// What a column's text may be, beside plain numbers.
struct Spelling {
  Decimal decimal = Decimal::kLikelyPoint;
  bool outcomes = false;  // yes and no, true and false
  bool clock = false;     // 23:30, in hours
  double compass = 0;     // a full turn, if NNE is an angle
};

inline bool is_missing_cell(std::string_view cell) { return cell.empty() || cell == "NA"; }

// With this decimal mark. Thousands may be set apart by the other mark, by spaces or by apostrophes.
std::optional<double> parse_marked(std::string_view cell, char decimal_mark);

// Under either mark.
inline bool looks_like_number(std::string_view cell) { return parse_marked(cell, '.') || parse_marked(cell, ','); }

// Nothing where the cell is no number, or may be either of two.
std::optional<double> parse_cell(std::string_view cell, const Spelling& spelling);

}  // namespace conjugo
