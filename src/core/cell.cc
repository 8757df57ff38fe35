#include "core/cell.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/label.h"
#include "core/text.h"

namespace conjugo {
namespace {

constexpr std::string_view kDigits = "0123456789";

// The length of the separator of thousands that starts the text; 0 if there is none.
std::size_t separator_at(std::string_view text, char decimal_mark) {
  const std::array<std::string_view, 7> separators{
      decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
  const auto found = std::ranges::find_if(separators, [&](std::string_view one) { return text.starts_with(one); });
  return found == separators.end() ? 0 : found->size();
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

template <std::size_t N>
std::optional<double> place_among(std::string_view cell, const std::array<std::string_view, N>& words) {
  const auto found = std::ranges::find_if(words, [&](std::string_view word) { return same_but_for_case(cell, word); });
  return found == words.end() ? std::nullopt : std::optional<double>(found - words.begin());
}

std::optional<double> parse_outcome(std::string_view cell) {
  const auto place =
      place_among(cell, std::to_array<std::string_view>({"no", "false", "n", "f", "yes", "true", "y", "t"}));
  return place ? std::optional(*place >= 4 ? 1.0 : 0.0) : std::nullopt;
}

// Clockwise from north.
std::optional<double> parse_compass(std::string_view cell, double turn) {
  const auto place =
      place_among(cell, std::to_array<std::string_view>({"N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW",
                                                         "SW", "WSW", "W", "WNW", "NW", "NNW"}));
  return place ? std::optional(*place * turn / 16) : std::nullopt;
}

// 23:30, 23:30:15 or 11:30 pm.
std::optional<double> parse_clock(std::string_view cell) {
  const auto half = place_among(cell.substr(std::max<std::size_t>(cell.size(), 2) - 2),
                                std::to_array<std::string_view>({"am", "pm"}));
  if (half) cell.remove_suffix(2);
  if (cell.find_first_not_of("0123456789:. ") != std::string_view::npos) return std::nullopt;
  std::vector<double> parts = parse_point(cell).value_or(std::vector<double>());
  if (parts.empty() || parts.size() > 3) return std::nullopt;
  parts.resize(3);
  const double hours = parts[0] + parts[1] / 60 + parts[2] / 3600;
  if (parts[1] >= 60 || parts[2] >= 60 || (half ? parts[0] < 1 || parts[0] > 12 : hours > 24)) return std::nullopt;
  return half ? hours - (parts[0] == 12 ? 12 : 0) + 12 * *half : hours;
}

}  // namespace

std::optional<double> parse_marked(std::string_view cell, char decimal_mark) {
  std::string plain;
  for (const std::string_view sign : {"-", "+", "\u2212"}) {
    if (!plain.empty() || !cell.starts_with(sign)) continue;
    plain = sign == "+" ? "+" : "-";
    cell.remove_prefix(sign.size());
  }
  // The first group has one to three digits and the last has three. Those between have three, or in India two.
  const std::string_view first = take_digits(cell);
  plain += first;
  std::size_t last_group = 3;
  while (const std::size_t length = separator_at(cell, decimal_mark)) {
    cell.remove_prefix(length);
    const std::string_view group = take_digits(cell);
    last_group = group.size();
    if (first.empty() || first.size() > 3 || first[0] == '0' || last_group < 2 || last_group > 3) return std::nullopt;
    plain += group;
  }
  if (last_group != 3 || cell.find(decimal_mark == '.' ? ',' : '.') != std::string_view::npos) return std::nullopt;
  plain += cell;
  std::ranges::replace(plain, ',', '.');
  return parse_number(plain);
}

std::optional<double> parse_cell(std::string_view cell, const Spelling& spelling) {
  const Decimal decimal = spelling.decimal;
  if (decimal == Decimal::kPoint || decimal == Decimal::kLikelyPoint) {
    if (const auto plain = parse_number(cell)) return plain;
  }
  if (spelling.outcomes) {
    if (const auto outcome = parse_outcome(cell)) return outcome;
  }
  std::string buffer;
  cell = clean_label(cell, buffer);
  if (const auto number = parse_marked(cell, decimal == Decimal::kComma ? ',' : '.')) {
    const bool settled = decimal == Decimal::kPoint || decimal == Decimal::kComma;
    return settled || parse_marked(cell, ',').value_or(*number) == *number ? number : std::nullopt;
  }
  if (constexpr std::string_view kDegrees = "\u00b0"; spelling.compass == 360 && cell.ends_with(kDegrees))
    return parse_cell(cell.substr(0, cell.size() - kDegrees.size()), {decimal});
  if (spelling.compass > 0) return parse_compass(cell, spelling.compass);
  const bool is_time = spelling.clock && cell.find_first_of(":mM") != std::string_view::npos;
  return is_time ? parse_clock(cell) : std::nullopt;
}

}  // namespace conjugo
