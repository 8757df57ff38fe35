// Labels as people type them.
#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "conjugo/table.h"
#include "core/text.h"

namespace conjugo {

inline bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return bits < 0x80;
}

// In Unicode's composed form, and without any kind of space around it. The result may point into `buffer`.
std::string_view normalised_label(std::string_view text, std::string& buffer);

inline std::string_view clean_label(std::string_view text, std::string& buffer) {
  return is_ascii(text) ? trim(text) : normalised_label(text, buffer);
}

// The same, and blind to case.
std::string_view folded_label(std::string_view text, std::string& buffer);

// A group's labels in one text, with commas between; or its row.
std::string label_text(std::span<const Column> labels, std::size_t group);

// Total, Sum and the like.
bool is_total_label(std::string_view label);

// The printed total of rounded cells need not be their exact sum.
inline bool adds_up(double total, double sum) { return std::abs(total - sum) <= 1e-3 * std::abs(total); }

inline constexpr std::string_view kLeftOutTotal =
    "Left out the row of totals, which is the sum of the others and no group.";

}  // namespace conjugo
