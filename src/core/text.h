// Reading what users type, and wording messages about it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace conjugo {

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

bool same_but_for_case(std::string_view a, std::string_view b);  // of ASCII letters

// The number that all of `text` spells, spaces around it aside.
std::optional<double> parse_number(std::string_view text);

// The parts between separators, without the spaces around them.
std::vector<std::string_view> split(std::string_view text, char separator);

// Numbers between colons, as in 0.28:0:0.96.
std::optional<std::vector<double>> parse_point(std::string_view text);

// In quotes, cut short if it is long, and with control characters made harmless.
std::string quote(std::string_view text);

// Replaces each control character with a space, so that a terminal shows the text and does not obey it.
std::string printable(std::string_view text);

// "1 row", "12,345 rows".
std::string count_of(std::int64_t count, std::string_view noun);

// The position of `name` among `choices`. Otherwise throws an InputError that starts with `complaint`, suggests the
// nearest choice and lists them.
std::size_t choose(std::string_view name, std::span<const std::string> choices, std::string_view complaint);

// The position of the one column called `name`.
std::size_t find_column(std::string_view name, std::span<const std::string> columns, std::string_view source);

// The positions of the columns called `name`; or if there is none, of those that differ from it only in case and
// spaces.
std::vector<std::size_t> columns_like(std::string_view name, std::span<const std::string> columns);
std::size_t find_column_like(std::string_view name, std::span<const std::string> columns);

// "source: ", or nothing for a table with no name.
std::string prefix(std::string_view source);

}  // namespace conjugo
