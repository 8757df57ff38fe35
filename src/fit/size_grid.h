// Groups with the same count of events differ in their size alone, and all that is asked of a group is smooth in that.
// So a polynomial through a few sizes serves every group near them. The grid does not depend on the table.
#pragma once

#include "fit/groups.h"

namespace conjugo {

class SizeGrid {
 public:
  // Whether a count may have any size, and a table of this many groups repays the grid.
  static bool suits(const Family& family, double groups);

  explicit SizeGrid(const Blocks& states);

  // The states at the points of each piece that has a group.
  std::shared_ptr<const Blocks> points() const { return points_; }
  bool holds(std::size_t group) const { return places_[group] < points_->rows(); }

  // Those, with copies that may be negative, and then the groups that lie in no piece; or null if that is over half as
  // many states as the groups have. `copies` may be null.
  std::shared_ptr<const Groups> stand_in(const Blocks* copies) const;

  // From a value for each point, one for each group: NaN if it is in no piece, or in one that has no close polynomial.
  void interpolate(const double* values, double* of_groups) const;

 private:
  const Blocks& groups_;
  Buffer<std::uint32_t> places_;  // of the first point of each group's piece; or after the last point
  std::shared_ptr<Blocks> points_;
};

// The same groups, with a stand-in if that saves time. They must have no covariate but their size.
Groups with_stand_in(Groups groups);

}  // namespace conjugo
