// Covariates on a sphere. A group's prior centres on the direction of m + z . slopes. Turning each group so that its
// own centre lies at m leaves a table with one prior.
#pragma once

#include "fit/learn.h"

namespace conjugo {

struct SphereRegression {
  Regressors regressors;
  Matrix coefficients;  // m, then the slopes, by coordinate
  Matrix covariance;    // of one coordinate's
  bool widens = true;   // the radii allow for it

  // The table with every group turned. If `studentised`, a group lies as far from m as it would from a centre that was
  // fitted to the others.
  std::shared_ptr<const GroupTable> turned(const GroupTable& table, const Prior* studentised = nullptr) const;

  // The normal equations of a step of Gauss and Newton's, or with no prior of least squares: the matrix, with the right
  // sides beside it.
  Matrix step_sums(const GroupTable& table, const Prior* prior) const;

  // Turns the estimates back, and widens each radius for the uncertainty of the slopes.
  void restore(const Design& design, const Prior& prior, const Blocks& states, EstimateColumns out) const;
};

// Fits the coefficients, and gives the prior by which the groups were weighed.
std::pair<SphereRegression, Prior> regress_on_sphere(const Design& design, const GroupTable& table,
                                                     const Regressors& regressors, Method method, std::uint64_t seed);

}  // namespace conjugo
