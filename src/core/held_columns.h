// Columns that someone else holds, as an Arrow stream. Numbers are not copied.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <span>

#include "core/arrow_export.h"
#include "core/parallel.h"
#include "core/text_column.h"

namespace conjugo {

class HeldColumns {
 public:
  // A stream that only ColumnView reads may leave NaN as it is, which spares a pass to find it.
  enum Readers { kAnyReader, kOwnReader };
  explicit HeldColumns(Readers readers = kAnyReader) : readers_(readers) {}

  // NaN becomes null, and so does `missing`. `owner` keeps the cells alive.
  template <class T>
  void add_numbers(std::string name, std::span<const T> cells, const std::shared_ptr<const void>& owner,
                   std::optional<T> missing = std::nullopt) {
    const auto is_missing = [missing](T x) { return x == missing || std::isnan(x); };
    const bool finds_nan = readers_ == kAnyReader;
    add(std::move(name), format_of<T>(), cells.size(),
        [=](std::size_t first, std::size_t count, Exported<ArrowArray>& data) {
          const std::span<const T> part = cells.subspan(first, count);
          const std::int64_t nulls =
              missing || (finds_nan && may_hold_nan(part)) ? std::ranges::count_if(part, is_missing) : 0;
          if (nulls > 0) data.validity = bits_of(count, [&](std::size_t i) { return !is_missing(part[i]); });
          data.owner = owner;
          data.buffers = {data.validity.data(), part.data()};
          return nulls;
        });
  }

  // Zero is false, and `missing` is null.
  template <class T>
  void add_truths(std::string name, std::span<const T> cells, const std::shared_ptr<const void>& owner,
                  std::optional<T> missing = std::nullopt) {
    add(std::move(name), "b", cells.size(),
        [cells, owner, missing](std::size_t first, std::size_t count, Exported<ArrowArray>& data) {
          const T* const part = cells.data() + first;
          const auto values = std::make_shared<Bits>(bits_of(count, [=](std::size_t i) { return part[i] != 0; }));
          if (missing) data.validity = bits_of(count, [=](std::size_t i) { return part[i] != *missing; });
          data.owner = values;
          data.buffers = {data.validity.data(), values->data()};
          return missing ? -1 : 0;
        });
  }

  void add_column(const Column& column);

  // Text that is gathered a batch at a time, by the thread that reads the stream.
  using Gather = std::function<void(std::size_t first, std::size_t count, TextColumn&)>;
  void add_texts(std::string name, std::size_t rows, Gather gather);

  ArrowArrayStream stream(std::size_t batch_rows = SIZE_MAX) const;

  // What the stream asks for.
  ArrowSchema schema() const;
  ArrowArray next_batch();

 private:
  using Fill = std::function<std::int64_t(std::size_t first, std::size_t count, Exported<ArrowArray>&)>;
  struct Field {
    std::string name;
    const char* format;
    Fill fill;
  };

  template <class T>
  static const char* format_of() {
    constexpr std::array kFormats{"c", "s", "i", "l", "C", "S", "I", "L", "", "", "f", "g"};
    return kFormats[(std::is_floating_point_v<T> ? 8 : std::is_unsigned_v<T> ? 4 : 0) + std::countr_zero(sizeof(T))];
  }

  template <class T>
  static bool may_hold_nan(std::span<const T> cells) {
    if (!std::is_floating_point_v<T>) return false;
    double sum = 0;
    add_chunks(cells.size(), std::size_t{1} << 16, {&sum, 1},
               [&](std::size_t begin, std::size_t end, std::span<double> part) {
                 part[0] += std::reduce(cells.data() + begin, cells.data() + end);
               });
    return std::isnan(sum);
  }

  // Throws InputError if the column is not as long as the others.
  void add(std::string name, const char* format, std::size_t rows, Fill fill);

  Readers readers_;
  std::vector<Field> fields_;
  std::size_t rows_ = 0;
  std::size_t batch_rows_ = SIZE_MAX;
  std::size_t next_row_ = 0;
};

}  // namespace conjugo
