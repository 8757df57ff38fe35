#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "conjugo/arrow.h"

namespace conjugo {

// NaN marks a cell that has no value, such as the raw rate of a group with no exposure.
using Numbers = std::span<const double>;
using Integers = std::span<const std::int64_t>;

// Text i is bytes[offsets[i], offsets[i + 1]).
struct Texts {
  std::span<const std::int64_t> offsets;
  const char* bytes = nullptr;

  std::size_t size() const { return offsets.size() - 1; }
  std::string_view operator[](std::size_t i) const { return {bytes + offsets[i], bytes + offsets[i + 1]}; }
};

struct Column {
  std::string name;
  std::variant<Numbers, Integers, Texts> cells;
  std::shared_ptr<const void> owner;  // keeps the cells alive; empty where the caller does
};

// Columns of equal length. Copies share the cells.
struct Table {
  std::vector<Column> columns;

  std::size_t rows() const;
  Numbers numbers(std::string_view name) const;  // throws InputError if there is no such column of numbers

  // Without copying the cells. NaN becomes null.
  ArrowArrayStream stream(std::size_t batch_rows = SIZE_MAX) const;
};

}  // namespace conjugo
