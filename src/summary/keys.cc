#include "summary/keys.h"

#include <bit>
#include <cstring>
#include <functional>

#include "conjugo/error.h"
#include "core/block.h"
#include "core/formula_guard.h"
#include "core/hash.h"
#include "core/label.h"
#include "core/text_column.h"

namespace conjugo {
namespace {

static_assert(std::endian::native == std::endian::little, "a short key's words are read back as its bytes");

constexpr std::size_t kLongestShortKey = 15;
constexpr int kLengthShift = 56;
constexpr std::uint64_t kLongMark = std::uint64_t{0xff} << kLengthShift;
constexpr std::size_t kMostGroups = std::size_t{1} << 30;

template <class Word>
std::uint64_t word_at(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Overlapping loads, so that no byte outside the text is touched and no loop runs over its length.
[[gnu::always_inline]] inline std::array<std::uint64_t, 2> pack(std::string_view text) {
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

// Whether a short label is ASCII, with no space around it and no apostrophe before it.
bool is_clean(std::string_view text, const std::array<std::uint64_t, 2>& words) {
  return ((words[0] | words[1]) & 0x8080808080808080) == 0 && text.front() > '\'' && text.back() > ' ';
}

std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

std::uint32_t lot_of_key(std::string_view text) { return hash_text(0, text); }
std::uint32_t lot_of_key(const std::array<std::uint64_t, 2>& words) {
  return hash_word(hash_word(0, words[0]), words[1]);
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

// A record that nearly fills a cache line is padded to one.
KeyTable::KeyTable(std::size_t record_width) : stride_(std::max<std::size_t>(kKeyCells + record_width, 8)) {}

KeyTable::Key KeyTable::key_for(std::string_view text) {
  if (text.size() <= kLongestShortKey) return pack(text);
  const Key key{pending_.size(), kLongMark + text.size()};
  std::ranges::copy(text, pending_.extend(text.size()));
  return key;
}

KeyTable::Key KeyTable::key_of(std::size_t group) const {
  Key key;
  std::memcpy(&key, &cells_[group * stride_], sizeof key);
  return key;
}

std::string_view KeyTable::text_of(const Key& key, const Buffer<char>& long_keys) {
  if (key[1] >= kLongMark) return {long_keys.data() + key[0], key[1] - kLongMark};
  return {reinterpret_cast<const char*>(key.data()), key[1] >> kLengthShift};
}

inline std::uint64_t KeyTable::hash_of(const Key& key, const Buffer<char>& long_keys) {
  constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;
  if (key[1] >= kLongMark) return std::hash<std::string_view>()(text_of(key, long_keys));
  return folded_product(folded_product(key[0], kGolden) ^ key[1], kGolden);
}

void KeyTable::make_room(std::size_t groups) {
  if (2 * groups <= mask_) return;
  if (groups > kMostGroups) throw InputError("the table has more than 2^30 groups, which is the limit.");
  const std::size_t slots = std::bit_ceil(2 * groups);
  slots_ = Buffer<std::uint32_t>(slots);
  std::fill_n(slots_.data(), slots_.size(), 0);
  mask_ = slots - 1;
  std::array<std::uint64_t, kBlockRows> hashes{};
  for (std::size_t first = 0; first < size(); first += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hash_of(key_of(first + i), long_keys_);
      __builtin_prefetch(&slots_[home_of(hashes[i])]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t place = home_of(hashes[i]);
      while (slots_[place] != 0) place = (place + 1) & mask_;
      slots_[place] = tag_of(hashes[i]) | (first + i + 1);
    }
  }
}

std::uint32_t KeyTable::lot_of(std::size_t group) const {
  const Key key = key_of(group);
  return key[1] >= kLongMark ? lot_of_key(text_of(key, long_keys_)) : lot_of_key(key);
}

Lots lots_of(std::span<const Column> labels, std::size_t groups) {
  const auto lots = std::make_shared<Buffer<std::uint32_t>>(groups);
  std::string key;
  for (std::size_t group = 0; group < groups; ++group) {
    key.clear();
    for (const Column& column : labels) {
      const std::string_view label = std::get<Texts>(column.cells)[group];
      if (&column != &labels.back()) append_length(key, label.size());
      key += label;
    }
    (*lots)[group] = key.size() > kLongestShortKey ? lot_of_key(key) : lot_of_key(pack(key));
  }
  return lots;
}

void KeyTable::reserve(std::size_t groups) {
  make_room(groups);
  cells_.resize(groups * stride_);
  cells_.resize(size_ * stride_);
}

void KeyTable::truncate(std::size_t groups) {
  size_ = groups;
  cells_.resize(groups * stride_);
  mask_ = 0;
  make_room(groups + kBlockRows);
}

// The group, plus one, that nearly always has this hash if any does. It takes no branch, and may be wrong.
inline std::uint32_t KeyTable::guess(std::uint64_t hash) const {
  using Window = std::uint32_t __attribute__((vector_size(kWindow / 2 * sizeof(std::uint32_t))));
  std::array<Window, 2> halves;
  std::memcpy(&halves, &slots_[home_of(hash)], sizeof halves);
  const Window found =
      ((halves[0] & ~mask_) == tag_of(hash) ? halves[0] : 0) | ((halves[1] & ~mask_) == tag_of(hash) ? halves[1] : 0);
  return (found[0] | found[1] | found[2] | found[3]) & mask_;
}

std::size_t KeyTable::find_or_add(const Key& key, std::uint64_t hash) {
  const bool is_long = key[1] >= kLongMark;
  std::size_t place = home_of(hash);
  for (; slots_[place] != 0; place = (place + 1) & mask_) {
    if ((slots_[place] & ~mask_) != tag_of(hash)) continue;
    const std::size_t group = (slots_[place] & mask_) - 1;
    const Key known = key_of(group);
    if (known[1] != key[1]) continue;
    if (is_long ? text_of(known, long_keys_) == text_of(key, pending_) : known[0] == key[0]) return group;
  }
  const Key kept{is_long ? long_keys_.size() : key[0], key[1]};
  if (is_long) std::ranges::copy(text_of(key, pending_), long_keys_.extend(key[1] - kLongMark));
  double* const cells = cells_.extend(stride_);
  std::fill_n(cells, stride_, 0.0);
  std::memcpy(cells, &kept, sizeof kept);
  slots_[place] = tag_of(hash) | ++size_;
  return size() - 1;
}

void KeyTable::find_or_add(std::span<const ColumnView> columns, bool guarded, std::span<const std::size_t> rows,
                           double** records) {
  const std::size_t known = size();
  make_room(known + rows.size());
  pending_.resize(0);
  std::array<Key, kBlockRows> keys;
  std::array<std::uint64_t, kBlockRows> hashes;
  std::array<std::size_t, kBlockRows> groups;
  std::string spelling;
  std::string compound;
  std::string buffer;
  const auto unguarded = [&](std::string_view text) { return guarded ? without_guard(text) : text; };
  const auto label_in = [&](const ColumnView& column, std::size_t row) {
    return unguarded(clean_label(column.text(row, spelling), buffer));
  };
  const auto compound_in = [&](std::size_t row) -> std::string_view {
    compound.clear();
    for (const ColumnView& column : columns) {
      const std::string_view label = label_in(column, row);
      if (&column != &columns.back()) append_length(compound, label.size());
      compound += label;
    }
    return compound;
  };
  const std::size_t count = rows.size();
  // A prefetch holds up the work after it until its page is found, and is dropped if too many are waiting. So each kind
  // of miss has its own loop, with a few dozen instructions from one to the next.
  const auto seek = [&, slots = slots_.data(), mask = home_of(~std::uint64_t{0})](std::size_t i, Key key) {
    keys[i] = key;
    hashes[i] = hash_of(key, pending_);
    __builtin_prefetch(slots + (hashes[i] & mask));
  };
  if (columns.size() == 1) {
    columns[0].for_texts(rows, spelling, [&](std::size_t i, std::string_view text) {
      if (!text.empty() && text.size() <= kLongestShortKey) [[likely]] {
        if (const Key key = pack(text); is_clean(text, key)) [[likely]]
          return seek(i, key);
      }
      seek(i, key_for(unguarded(clean_label(text, buffer))));
    });
  } else {
    for (std::size_t i = 0; i < count; ++i) seek(i, key_for(compound_in(rows[i])));
  }
  for (std::size_t i = 0; i < count; ++i) {
    groups[i] = std::min<std::size_t>(guess(hashes[i]) - 1, known);
    __builtin_prefetch(cells_.data() + groups[i] * stride_);
    if (stride_ > 8 && groups[i] < known) __builtin_prefetch(cells_.data() + groups[i] * stride_ + 8);
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (groups[i] == known) continue;
    const Key guessed = key_of(groups[i]);
    if (guessed[1] >= kLongMark) __builtin_prefetch(long_keys_.data() + guessed[0]);
    if (guessed[0] != keys[i][0] || guessed[1] != keys[i][1] || guessed[1] >= kLongMark) groups[i] = known;
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (groups[i] != known) continue;
    const bool repeats = i > 0 && keys[i][0] == keys[i - 1][0] && keys[i][1] == keys[i - 1][1];  // as in a sorted table
    groups[i] = repeats ? groups[i - 1] : find_or_add(keys[i], hashes[i]);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) records[i] = &cells_[groups[i] * stride_ + kKeyCells];
}

std::optional<std::size_t> KeyTable::find_total(std::size_t columns) const {
  if (size() == 0) return std::nullopt;
  const Key stored = key_of(size() - 1);
  std::string_view key = text_of(stored, long_keys_);
  for (std::size_t j = 0; j < columns; ++j) {
    if (is_total_label(j + 1 == columns ? key : take_label(key))) return size() - 1;
  }
  return std::nullopt;
}

std::vector<Column> KeyTable::labels(std::span<const std::string> names, std::size_t leave_out) const {
  std::vector<TextColumn> texts(names.size());
  for (std::size_t group = 0; group < size(); ++group) {
    if (group == leave_out) continue;
    const Key stored = key_of(group);
    std::string_view key = text_of(stored, long_keys_);
    for (TextColumn& text : texts) text.append(&text == &texts.back() ? key : take_label(key));
  }
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (std::size_t j = 0; j < names.size(); ++j) columns.push_back(texts[j].finish(names[j]));
  return columns;
}

}  // namespace conjugo
