// The hyperparameters' coordinates, and the objectives over them. Every objective is a sum over groups.
#pragma once

#include "families/family.h"
#include "fit/groups.h"
#include "numerics/newton.h"

namespace conjugo {

// x = (alpha, log precision if it is estimated, centre on the link scale), with
// alpha = log(precision reference_size / strength): zero where a typical group is shrunk halfway.
struct Frame {
  const Family* family = nullptr;
  double reference_size = 1;
  bool common_precision = false;          // else each row's own is part of its state
  std::optional<double> known_precision;  // 1 where it is not common

  // A centre of many coordinates is no part of x. It is settled anew for each x, from `start`.
  std::vector<double> start;
  bool integrates_centre = false;

  Index centre() const { return known_precision ? 1 : 2; }  // its first coordinate
  Index size() const { return centre() + (family->scalar() == nullptr ? 0 : 1); }

  bool is_angle(Index coordinate) const { return coordinate >= centre() && family->info().periodic(); }
  bool is_quadratic(Index coordinate) const { return coordinate >= centre() && family->info().quadratic(); }

  Prior prior_at(const Vector& x) const;  // with `start` for a centre that is no part of x

  // Whether the hyperparameters are at least e^margin inside the range that the kernels can take.
  bool contains(const Vector& x, double margin = 0) const;

  NewtonOptions newton(Index first_free, double tolerance) const;

  // The derivatives that `add` sums, in these coordinates.
  Expansion expand(const Vector& x, const std::function<void(const Prior&, Sums)>& add) const;
};

// The log marginal likelihood, but for Problem::constant.
Objective marginal_likelihood(const Frame& frame, const Groups& groups);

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
