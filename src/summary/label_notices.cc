#include "summary/label_notices.h"

#include <fmt/format.h>

#include <bit>

#include "core/block.h"
#include "core/label.h"

namespace conjugo {
namespace {

// Most tables are ruled out here, at a glance: all their letters are ASCII, and no letter comes in both cases.
bool may_have_twins(const Texts& labels) {
  std::array<bool, 256> seen{};
  for (const unsigned char byte :
       std::string_view(labels.bytes + labels.offsets.front(), labels.bytes + labels.offsets.back()))
    seen[byte] = true;
  bool both_cases = false;
  for (int letter = 0; letter < 26; ++letter) both_cases = both_cases || (seen['A' + letter] && seen['a' + letter]);
  return both_cases || std::find(seen.begin() + 0x80, seen.end(), true) != seen.end();
}

// Linear probing. A slot holds a row plus one, under the top half of its hash.
std::optional<std::pair<std::size_t, std::size_t>> find_twins(const Texts& labels) {
  std::vector<std::uint64_t> slots(std::bit_ceil(2 * labels.size()));
  const std::uint64_t mask = slots.size() - 1;
  std::array<std::string, 2> buffers;
  std::array<std::uint64_t, kBlockRows> hashes;
  for (std::size_t first = 0; first < labels.size(); first += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, labels.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = std::hash<std::string_view>()(folded_label(labels[first + i], buffers[0]));
      __builtin_prefetch(&slots[hashes[i] & mask]);
    }
    for (std::size_t i = 0, row = first; i < count; ++i, ++row) {
      std::size_t place = hashes[i] & mask;
      while (slots[place] != 0 && slots[place] >> 32 != hashes[i] >> 32) place = (place + 1) & mask;
      const std::size_t other = static_cast<std::uint32_t>(slots[place]) - 1;
      if (slots[place] != 0 && labels[other] != labels[row] &&
          folded_label(labels[other], buffers[0]) == folded_label(labels[row], buffers[1]))
        return std::pair(other, row);
      slots[place] = hashes[i] >> 32 << 32 | (row + 1);
    }
  }
  return std::nullopt;
}

void add_doubtful_groups(const Texts& labels, std::string_view column, std::vector<std::string>& notices) {
  bool has_empty = false;
  std::string_view total;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const std::string_view label = labels[i];
    has_empty = has_empty || label.empty();
    if (is_total_label(label)) total = label;
  }
  if (has_empty)
    notices.push_back(fmt::format(
        "Rows with no label in {} are taken for one group. If they are merged cells or totals, mend the table.",
        quote(column)));
  if (!total.empty())
    notices.push_back(
        fmt::format("{} in {} is taken for a group. If it sums other rows, take it out.", quote(total), quote(column)));
}

}  // namespace

std::vector<std::string> label_notices(std::span<const Column> labels) {
  std::vector<std::string> notices;
  for (const Column& column : labels) {
    const auto* const texts = std::get_if<Texts>(&column.cells);
    if (texts == nullptr) continue;
    add_doubtful_groups(*texts, column.name, notices);
    if (const auto twins = may_have_twins(*texts) ? find_twins(*texts) : std::nullopt) {
      notices.push_back(fmt::format("The labels {} and {} of {} differ only in case, and are kept apart.",
                                    quote((*texts)[twins->first]), quote((*texts)[twins->second]), quote(column.name)));
    }
  }
  return notices;
}

}  // namespace conjugo
