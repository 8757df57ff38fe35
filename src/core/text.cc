#include "core/text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

#include "conjugo/error.h"
#include "core/label.h"

namespace conjugo {
namespace {

constexpr std::size_t kLongestQuote = 80;
constexpr std::size_t kLongestList = 30;

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

// Levenshtein distance, blind to case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool same = same_letter(letter, b[j]);
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string suggestion(std::string_view name, std::span<const std::string> choices) {
  const std::string* nearest = nullptr;
  std::size_t least = std::min(name.size(), 3 + name.size() / 8);
  for (const std::string& choice : choices) {
    const std::size_t distance = edit_distance(name.substr(0, kLongestQuote), trim(choice).substr(0, kLongestQuote));
    if (distance < least) {
      least = distance;
      nearest = &choice;
    }
  }
  return nearest == nullptr ? "" : fmt::format(" Did you mean {}?", quote(*nearest));
}

}  // namespace

bool same_but_for_case(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, same_letter); }

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = fast_float::from_chars(std::to_address(text.begin()), end, number);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  return number;
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.push_back(trim({part.begin(), part.end()}));
  return parts;
}

std::optional<std::vector<double>> parse_point(std::string_view text) {
  std::vector<double> point;
  for (const std::string_view part : split(text, ':')) {
    const std::optional<double> number = parse_number(part);
    if (!number || std::isnan(*number)) return std::nullopt;
    point.push_back(*number);
  }
  return point.empty() ? std::nullopt : std::optional(point);
}

std::string quote(std::string_view text) {
  std::size_t cut = std::min(text.size(), kLongestQuote);
  while (cut > 0 && cut < text.size() && (text[cut] & 0xc0) == 0x80) --cut;  // not inside a UTF-8 character
  return fmt::format("'{}{}'", printable(text.substr(0, cut)), cut < text.size() ? "..." : "");
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::size_t choose(std::string_view name, std::span<const std::string> choices, std::string_view complaint) {
  const auto found = std::ranges::find(choices, name);
  if (found != choices.end()) return found - choices.begin();
  std::string list;
  for (const std::string& choice : choices.first(std::min(choices.size(), kLongestList))) {
    list += (list.empty() ? "" : ", ") + quote(choice);
  }
  throw InputError(fmt::format("{} {}.{} Choose from {}{}.", complaint, quote(name), suggestion(name, choices), list,
                               choices.size() > kLongestList ? " and more" : ""));
}

std::size_t find_column(std::string_view name, std::span<const std::string> columns, std::string_view source) {
  if (std::ranges::count(columns, name) > 1) {
    throw InputError(fmt::format("{}more than one column is named {}.", prefix(source), quote(name)));
  }
  return choose(name, columns, prefix(source) + "there is no column");
}

std::vector<std::size_t> columns_like(std::string_view name, std::span<const std::string> columns) {
  std::vector<std::size_t> places;
  std::array<std::string, 2> buffers;
  for (const auto form : {clean_label, folded_label}) {
    const std::string_view wanted = form(name, buffers[0]);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (form(columns[j], buffers[1]) == wanted) places.push_back(j);
    }
    if (!places.empty()) break;
  }
  return places;
}

std::size_t find_column_like(std::string_view name, std::span<const std::string> columns) {
  const std::vector<std::size_t> places = columns_like(name, columns);
  if (places.size() > 1) throw InputError(fmt::format("more than one column is named {}.", quote(name)));
  return places.empty() ? find_column(name, columns, "") : places[0];
}

std::string prefix(std::string_view source) { return source.empty() ? "" : printable(source) + ": "; }

}  // namespace conjugo
