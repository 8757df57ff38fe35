#include "core/label.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace conjugo {
namespace {

// No-break, thin, zero-width and ideographic spaces, and a stray byte-order mark.
constexpr std::array<std::string_view, 6> kSpaces{"\u00a0", "\u2009", "\u200b", "\u202f", "\u3000", "\ufeff"};

std::string_view without_spaces(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text = trim(text);
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

// Text that is not UTF-8 stays as it is.
std::string_view composed(std::string_view text, std::string& buffer, int more_options) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | more_options);
  thread_local std::vector<utf8proc_int32_t> points;
  points.resize(std::max(points.size(), 4 * text.size() + 1));  // no character comes apart into more than four
  const utf8proc_ssize_t count = utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                    std::ssize(text), points.data(), std::ssize(points), options);
  if (count < 0 || count >= std::ssize(points)) return text;
  const utf8proc_ssize_t bytes = utf8proc_reencode(points.data(), count, options);
  if (bytes < 0) return text;
  return buffer.assign(reinterpret_cast<const char*>(points.data()), bytes);
}

}  // namespace

std::string_view normalised_label(std::string_view text, std::string& buffer) {
  text = without_spaces(text);
  // Below U+0300, which starts with this byte, every character is composed already.
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0xcc; }) ? text : composed(text, buffer, 0);
}

std::string_view folded_label(std::string_view text, std::string& buffer) {
  if (!is_ascii(text)) return composed(without_spaces(text), buffer, UTF8PROC_CASEFOLD);
  buffer.assign(trim(text));
  for (char& letter : buffer) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return buffer;
}

std::string label_text(std::span<const Column> labels, std::size_t group) {
  std::string text;
  for (const Column& column : labels) {
    const auto* const numbers = std::get_if<Integers>(&column.cells);
    text += &column == labels.data() ? "" : ", ";
    text += numbers != nullptr ? "row " + std::to_string((*numbers)[group])
                               : std::string(std::get<Texts>(column.cells)[group]);
  }
  return text;
}

bool is_total_label(std::string_view label) {
  label = trim(label);
  if (label.ends_with(':')) label.remove_suffix(1);
  using namespace std::string_view_literals;
  const auto is_it = [&](std::string_view word) { return same_but_for_case(label, word); };
  return std::ranges::any_of(std::array{"total"sv, "totals"sv, "grand total"sv, "sum"sv}, is_it);
}

}  // namespace conjugo
