// A spreadsheet runs a CSV cell that starts like a formula. An apostrophe before it keeps it text, and reading takes
// that apostrophe off again. A label that already looks guarded gets one more, so that every label survives the trip.
#pragma once

#include <cmath>
#include <string_view>

#include "core/text.h"

namespace conjugo {

inline bool needs_guard(std::string_view text) {
  const std::size_t start = text.find_first_not_of('\'');
  if (start == std::string_view::npos) return false;
  text.remove_prefix(start);
  if (text[0] == '+' || text[0] == '-') return !std::isfinite(parse_number(text).value_or(NAN));
  return text[0] == '=' || text[0] == '@' || text[0] == '\t' || text[0] == '\r';
}

inline std::string_view without_guard(std::string_view text) {
  return text.starts_with('\'') && needs_guard(text) ? text.substr(1) : text;
}

}  // namespace conjugo
