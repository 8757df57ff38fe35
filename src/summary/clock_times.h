#pragma once

#include "summary/rows.h"

namespace conjugo {

// Beside 00:30, the cell 23.30 may be half past eleven or 23.3 hours. So a column of hours must keep to one form.
class OneFormOfHours {
 public:
  explicit OneFormOfHours(const Binding& binding) : binding_(binding) {}

  // Throws InputError at the first cell of the second form.
  void check(const ArrowArray& batch, std::int64_t rows_before);

 private:
  const Binding& binding_;
  std::string time_;  // the first of each form
  std::string fraction_;
};

}  // namespace conjugo
