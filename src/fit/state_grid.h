// All that is asked of a group is smooth in its size and its value. So in a large table, a polynomial through the
// points of a tile serves every group in it.
#pragma once

#include <atomic>

#include "fit/problem.h"
#include "fit/tiling.h"

namespace conjugo {

class StateGrid {
 public:
  // Whether a table of this many groups repays the grid, and nothing but its state tells one group from another.
  static bool suits(const Family& family, const Structure& structure, double groups);
  static int halvings_for(double groups) { return groups >= 400'000 ? 1 : 0; }

  // The tiles follow the narrowest component of `learned`. If that is null, there are only the thin ones.
  StateGrid(const Family& family, const Groups& groups, const Learned* learned, int halvings);

  // The points of each tile that has a group.
  const Groups& points() const { return points_; }

  // The polynomials through a value for each point. A tile's is NaN unless its last terms are under 1e-4 of the least
  // of its points' `scales`, or of 1 if that is null.
  std::vector<double> polynomials(const double* values, const double* scales) const;

  // For a block of the states. A row that is in no tile has the polynomials' last line, which is NaN.
  void locate(In states, TilePlaces& places) const;

  // The points, with copies that may be negative, and then the groups that they cannot stand for; or null if that is
  // over half as many states as the groups have. A tile stands for its groups where `checked` has a polynomial.
  std::shared_ptr<const Groups> stand_in(std::span<const double> checked) const;

 private:
  Tiling tiling_;
  const Groups& groups_;
  std::vector<std::uint32_t> tiles_;  // those with a group
  std::vector<std::uint32_t> lines_;  // the first of each tile
  std::uint32_t thin_from_ = 0;
  std::atomic<std::size_t> untiled_ = 0;  // groups
  Groups points_;
};

// The same groups, with a stand-in if they have none and it saves time. It is for priors near `learned`; or if that is
// null, for all.
Groups with_stand_in(const Family& family, Groups groups, const Learned* learned);

}  // namespace conjugo
