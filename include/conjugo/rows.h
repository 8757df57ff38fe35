#pragma once

#include <cstdint>
#include "conjugo/array.h"
#include "conjugo/conjugo.h"

namespace conjugo {

// Columns of numbers held whole in memory, for work that no summary serves. NaN is a missing number.
class Rows {
 public:
  explicit Rows(std::vector<std::string> numbers, std::vector<std::string> by = {});
  Rows(Rows&&) noexcept;
  Rows& operator=(Rows&&) noexcept;
  ~Rows();

  // As in `Summary`.
  std::vector<ColumnUse> columns() const;
  void add(ArrowArrayStream rows, const ReadOptions& options = {});

  // A copy of these columns, row by row.
  Array numbers(const std::vector<std::string>& names) const;

  // The group columns, and each group's values of one column. With no group columns there is one group.
  std::vector<Column> labels() const;
  std::vector<std::int64_t> first_rows() const;  // at which the groups appear
  std::vector<Point> by_group(const std::string& name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace conjugo
