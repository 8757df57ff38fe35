// Reading tables that arrive through the Arrow C interfaces.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "conjugo/arrow.h"
#include "core/cell.h"

namespace conjugo {

// Releases an Arrow struct at the end of its scope.
template <class T>
struct Owned : T {
  Owned() : T{} {}
  explicit Owned(const T& taken) : T(taken) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

// Throws InputError, with the stream's own message, unless the status of a call to it is zero.
void check_stream(int status, ArrowArrayStream& stream, std::string_view source);

inline bool bit_at(const void* bits, std::size_t i) {
  return ((static_cast<const std::uint8_t*>(bits)[i / 8] >> (i % 8)) & 1) != 0;
}

// A cell of Arrow's string view type. Up to 12 bytes follow the length, in the place of the rest.
struct StringView {
  struct Place {
    std::int32_t buffer;
    std::int32_t offset;
  };
  std::uint32_t length;
  std::uint32_t prefix;
  Place place;

  bool is_inline() const { return length <= sizeof prefix + sizeof place; }
};

// A field with this very metadata has NaN for its nulls, as NumPy and R do. It is an empty list of keys and values.
inline constexpr std::array<char, 4> kNanIsNull{};

// Cells that have no value, and the first cell that holds something other than a number.
struct NumberReport {
  bool any_missing = false;
  std::optional<std::size_t> first_unreadable;
};

// One column of one record batch: booleans, integers, floats, doubles or UTF-8 text, plain or through a dictionary.
class ColumnView {
 public:
  static bool supports(const ArrowSchema& field);

  ColumnView(const ArrowSchema& field, const ArrowArray& batch, std::size_t index)
      : ColumnView(*batch.children[index], field, batch.offset) {}

  // A dictionary counts as text, whatever it holds: its values are categories.
  bool is_text() const { return text_buffers_ != nullptr || dictionary_; }

  // Null, empty and NA cells become NaN. A NaN in the column itself is unreadable, as is any other word.
  NumberReport read_numbers(std::size_t begin, std::size_t count, double* out, const Spelling& spelling) const;

  // The cell as text; null is empty. A number is spelled into `spelling`, which the result then points to.
  std::string_view text(std::size_t row, std::string& spelling) const {
    if (is_null(row)) return {};
    if (format_ == 'v') return view_at(row);
    if (format_ == 'u') return text_at<std::int32_t>(row);
    if (format_ == 'U') return text_at<std::int64_t>(row);
    return dictionary_ ? look_up(row, spelling) : spell(row, spelling);
  }

  // Calls take(i, the text of rows[i]). The common layouts are told apart once, and not for each cell.
  template <class Take>
  void for_texts(std::span<const std::size_t> rows, std::string& spelling, Take take) const {
    const auto each = [&](auto text_of) {
      for (std::size_t i = 0; i < rows.size(); ++i) take(i, text_of(rows[i]));
    };
    if (validity_ == nullptr && format_ == 'v') return each([this](std::size_t row) { return view_at(row); });
    each([&](std::size_t row) { return text(row, spelling); });
  }

 private:
  ColumnView(const ArrowArray& array, const ArrowSchema& field, std::int64_t parent_offset);

  bool is_null(std::size_t row) const { return validity_ != nullptr && !bit_at(validity_, offset_ + row); }

  template <class Offset>
  std::string_view text_at(std::size_t row) const {
    const Offset* const offsets = static_cast<const Offset*>(values_) + offset_ + row;
    const auto* const bytes = static_cast<const char*>(text_buffers_[0]);
    return {bytes + offsets[0], bytes + offsets[1]};
  }

  std::string_view view_at(std::size_t row) const {
    const StringView& view = static_cast<const StringView*>(values_)[offset_ + row];
    if (view.is_inline()) return {reinterpret_cast<const char*>(&view) + sizeof view.length, view.length};
    return {static_cast<const char*>(text_buffers_[view.place.buffer]) + view.place.offset, view.length};
  }

  template <class Visitor>
  void visit_numbers(const Visitor& visit) const;
  std::string_view spell(std::size_t row, std::string& spelling) const;
  std::string_view look_up(std::size_t row, std::string& spelling) const;
  NumberReport parse_numbers(std::size_t begin, std::size_t count, double* out, const Spelling& spelling) const;

  char format_;
  bool nan_is_null_;
  std::size_t offset_ = 0;
  const void* validity_ = nullptr;
  const void* values_ = nullptr;  // or the offsets of text
  const void* const* text_buffers_ = nullptr;
  std::shared_ptr<const ColumnView> dictionary_;
};

}  // namespace conjugo
