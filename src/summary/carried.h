// Columns that describe a group and not a row, such as a covariate: each group has one value of each.
#pragma once

#include <unordered_map>

#include "core/block.h"
#include "summary/rows.h"

namespace conjugo {

// Reads them as numbers; a factor's level is its place in order of first appearance. NaN is a missing value.
class CarriedReader {
 public:
  explicit CarriedReader(const std::vector<Carried>& columns);

  // For the batch's rows that were kept, which lie within one block. The result lasts until the next call.
  In read(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before, std::span<const std::size_t> rows);

  // Keeps them in each row's record, from `offset` on: a flag, then the values. Throws InputError where a group's rows
  // differ.
  void keep(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before,
            std::span<const std::size_t> rows, double* const* records, std::size_t offset);

  // The codes here of another table's levels, of which a column of numbers has none. Throws InputError if one of the
  // two is a factor and the other is not.
  std::vector<double> recode(std::size_t place, const Carried& column, const std::vector<std::string>& levels);

  // Puts a value in a group's place for it. Gives the earlier one, as text, if the two differ.
  std::optional<std::string> settle(std::size_t column, double& kept, bool is_first, double value) const;

  // Empty for a column of numbers.
  const std::vector<std::string>& levels(std::size_t column) const { return columns_[column].levels; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  struct Known {
    Carried::Kind kind;
    std::vector<std::string> levels;
    std::unordered_map<std::string, double, Hash, std::equal_to<>> codes;
  };

  static double code_of(Known& known, const Carried& column, std::string_view text);

  std::vector<Known> columns_;
  Scratch cells_;
};

}  // namespace conjugo
