// The hyperparameters' coordinates, and the objectives over them. Every objective is a sum over groups.
#pragma once

#include "families/family.h"
#include "fit/groups.h"
#include "fit/structure.h"
#include "numerics/newton.h"

namespace conjugo {

// x = (alpha, log precision if it is estimated, centre on the link scale, the structure's other terms), with
// alpha = log(precision reference_size / strength): zero where a typical group is shrunk halfway.
struct Frame {
  const Family* family = nullptr;
  double reference_size = 1;
  bool common_precision = false;          // else each row's own is part of its state
  std::optional<double> known_precision;  // 1 where it is not common

  // A centre of many coordinates is no part of x. It is settled anew for each x, from `start`.
  std::vector<double> start;
  bool integrates_centre = false;

  Structure structure;
  bool few_groups = true;

  Index centre() const { return known_precision ? 1 : 2; }  // its first coordinate
  Index size() const { return centre() + (family->scalar() == nullptr ? 0 : static_cast<Index>(structure.size())); }

  // The coordinates from this one on are taken for Gaussian, and not integrated by a rule.
  Index first_gaussian() const { return structure.is_plain() ? size() : centre() + (few_groups ? 1 : 0); }

  bool moves_centre(Index coordinate) const {
    return coordinate >= centre() && structure.moves_centre(coordinate - centre());
  }
  bool is_angle(Index coordinate) const { return moves_centre(coordinate) && family->info().periodic(); }
  bool is_quadratic(Index coordinate) const { return moves_centre(coordinate) && family->info().quadratic(); }

  // With `start` for a centre that is no part of x. A `covariance` is that of the last coordinates.
  Prior prior_at(const Vector& x, const Matrix& covariance = {}) const;
  Vector coordinates_of(const Prior& prior) const;

  // The covariance of the coordinates from `first` on, given the others; empty under a plain structure.
  Matrix covariance_at(const Expansion& peak, Index first) const;

  // Whether the hyperparameters are at least e^margin inside the range that the kernels can take.
  bool contains(const Vector& x, double margin = 0) const;

  NewtonOptions newton(Index first_free, double tolerance) const;

  // The derivatives that `add` sums, in these coordinates.
  Expansion expand(const Vector& x, const std::function<void(const Prior&, Sums)>& add) const;
};

// The log marginal likelihood, but for Problem::constant.
Objective marginal_likelihood(const Frame& frame, const Groups& groups);

// Adds the terms of a family of one coordinate, but for the spread within groups. Of the frame it needs only the
// family, the structure and whether the precision is known.
void add_groups(const Frame& frame, const Groups& groups, const Prior& prior, Sums sums);

// Adds the terms that come from the spread within groups.
void add_within_groups(const Frame& frame, const Groups& groups, double precision, Sums sums);

// The log of the Laplace approximation to the integral over the coordinates from `first` on, less the log of the
// integrand at its peak `at`.
double log_volume(const Frame& frame, Expansion at, Index first);

// Adds that log volume, as a function of the earlier coordinates. The sum peaks where the integral does, with the later
// coordinates at their own peak.
Objective with_volume(const Frame& frame, Objective objective, Index first);

// The same function of xi = log(1 + e^alpha), and back. A log likelihood stays nearly quadratic in xi up to complete
// pooling, where xi is proportional to the prior's variance.
Expansion to_variance_scale(Expansion at);
Expansion from_variance_scale(Expansion at);
Vector to_variance_scale(Vector x);
Vector from_variance_scale(Vector x);

}  // namespace conjugo
