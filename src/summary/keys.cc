#include "summary/keys.h"

#include <bit>
#include <cstring>
#include <functional>

#include "conjugo/error.h"
#include "core/block.h"
#include "core/formula_guard.h"
#include "core/text_column.h"

namespace conjugo {
namespace {

static_assert(std::endian::native == std::endian::little, "a short key's words are read back as its bytes");

constexpr std::size_t kLongestShortKey = 15;
constexpr int kLengthShift = 56;
constexpr std::uint64_t kLongMark = std::uint64_t{0xff} << kLengthShift;
constexpr std::size_t kMostGroups = std::size_t{1} << 31;

template <class Word>
std::uint64_t word_at(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Overlapping loads, so that no byte outside the text is touched and no loop runs over its length.
std::array<std::uint64_t, 2> pack(std::string_view text) {
  const char* const bytes = text.data();
  const std::size_t n = text.size();
  std::array<std::uint64_t, 2> words{0, std::uint64_t{n} << kLengthShift};
  if (n >= 8) {
    words[0] = word_at<std::uint64_t>(bytes);
    words[1] |= word_at<std::uint64_t>(bytes + n - 8) >> 8 >> (8 * (15 - n));
  } else if (n >= 4) {
    words[0] = word_at<std::uint32_t>(bytes) | word_at<std::uint32_t>(bytes + n - 4) << (8 * (n - 4));
  } else {
    for (std::size_t i = 0; i < n; ++i) words[0] |= word_at<std::uint8_t>(bytes + i) << (8 * i);
  }
  return words;
}

std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

// In a compound key each label but the last follows its length, seven bits to a byte.
void append_length(std::string& key, std::size_t length) {
  for (; length >= 0x80; length >>= 7) key += static_cast<char>(0x80 | (length & 0x7f));
  key += static_cast<char>(length);
}

std::string_view take_label(std::string_view& key) {
  std::size_t length = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(key.front());
    key.remove_prefix(1);
    length |= std::size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  const std::string_view label = key.substr(0, length);
  key.remove_prefix(length);
  return label;
}

}  // namespace

KeyTable::KeyTable() { make_room(kBlockRows); }

std::string_view KeyTable::text_of(const Key& key, const Buffer<char>& long_keys) {
  if (key.words[1] >= kLongMark) return {long_keys.data() + key.words[0], key.words[1] - kLongMark};
  return {reinterpret_cast<const char*>(key.words.data()), key.words[1] >> kLengthShift};
}

KeyTable::Probe KeyTable::probe_for(std::string_view text) {
  if (text.size() <= kLongestShortKey) {
    constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;
    const Key key{pack(text)};
    const std::uint64_t mixed = folded_product(folded_product(key.words[0], kGolden) ^ key.words[1], kGolden);
    return {key, static_cast<std::uint32_t>(mixed)};
  }
  const Key key{{pending_.size(), kLongMark + text.size()}};
  std::ranges::copy(text, pending_.extend(text.size()));
  return {key, static_cast<std::uint32_t>(std::hash<std::string_view>()(text))};
}

// The table is kept at most half full.
void KeyTable::make_room(std::size_t groups) {
  if (2 * groups <= slots_.size()) return;
  if (groups > kMostGroups) throw InputError("the table has more than 2^31 groups, which is the limit.");
  Buffer<Slot> slots(std::bit_ceil(2 * groups));
  std::fill_n(slots.data(), slots.size(), Slot{});
  const std::size_t mask = slots.size() - 1;
  for (const Slot slot : std::span(slots_.data(), slots_.size())) {
    if (slot.group == 0) continue;
    std::size_t place = slot.hash & mask;
    while (slots[place].group != 0) place = (place + 1) & mask;
    slots[place] = slot;
  }
  slots_ = std::move(slots);
}

inline std::uint32_t KeyTable::find_or_add(const Probe& probe) {
  const bool is_long = probe.key.words[1] >= kLongMark;
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = probe.hash & mask;
  for (; slots_[place].group != 0; place = (place + 1) & mask) {
    if (slots_[place].hash != probe.hash) continue;
    const Key& key = keys_[slots_[place].group - 1];
    if (key.words[1] != probe.key.words[1]) continue;
    if (is_long ? text_of(key, long_keys_) == text_of(probe.key, pending_) : key.words[0] == probe.key.words[0]) {
      return slots_[place].group - 1;
    }
  }
  Key& key = *keys_.extend(1) = probe.key;
  if (is_long) {
    const std::string_view text = text_of(probe.key, pending_);
    key.words[0] = long_keys_.size();
    std::ranges::copy(text, long_keys_.extend(text.size()));
  }
  slots_[place] = {probe.hash, static_cast<std::uint32_t>(keys_.size())};
  return slots_[place].group - 1;
}

void KeyTable::find_or_add(std::span<const ColumnView> columns, bool guarded, std::span<const std::size_t> rows,
                           std::uint32_t* groups) {
  make_room(size() + rows.size());
  const std::size_t mask = slots_.size() - 1;
  pending_.resize(0);
  std::array<Probe, kBlockRows> probes;
  std::string spelling;
  std::string compound;
  const auto label_in = [&](const ColumnView& column, std::size_t row) {
    const std::string_view text = column.text(row, spelling);
    return guarded ? without_guard(text) : text;
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (columns.size() == 1) {
      probes[i] = probe_for(label_in(columns[0], rows[i]));
    } else {
      compound.clear();
      for (const ColumnView& column : columns) {
        const std::string_view label = label_in(column, rows[i]);
        if (&column != &columns.back()) append_length(compound, label.size());
        compound += label;
      }
      probes[i] = probe_for(compound);
    }
    __builtin_prefetch(&slots_[probes[i].hash & mask]);
  }
  // Most keys are in their first or second slot. Choosing between the two needs no branch.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t place = probes[i].hash & mask;
    const Slot slot = slots_[(place + (slots_[place].hash == probes[i].hash ? 0 : 1)) & mask];
    groups[i] = slot.group;
    __builtin_prefetch(keys_.data() + (std::max(slot.group, 1U) - 1));
  }
  if (pending_.size() > 0) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (groups[i] > 0) __builtin_prefetch(text_of(keys_[groups[i] - 1], long_keys_).data());
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Key& key = probes[i].key;
    const bool guessed = groups[i] > 0 && key.words[1] < kLongMark && keys_[groups[i] - 1].words == key.words;
    groups[i] = guessed ? groups[i] - 1 : find_or_add(probes[i]);
  }
}

std::vector<Column> KeyTable::labels(std::span<const std::string> names) const {
  std::vector<TextColumn> texts(names.size());
  for (std::size_t group = 0; group < size(); ++group) {
    std::string_view key = text_of(keys_[group], long_keys_);
    for (TextColumn& text : texts) text.append(&text == &texts.back() ? key : take_label(key));
  }
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (std::size_t j = 0; j < names.size(); ++j) columns.push_back(texts[j].finish(names[j]));
  return columns;
}

}  // namespace conjugo
