// How a block of groups on a sphere or a hyperboloid stands to a prior.
#pragma once

#include "families/family.h"
#include "laws/radial.h"

namespace conjugo::manifold {

// A point is a unit vector on a sphere, and its space coordinates on a hyperboloid.
enum StateColumn : std::size_t { kSize, kLength, kCentre };
enum Sum : std::size_t { kValue, kStrengthSlope, kPrecisionSlope, kWeight, kWeightedDeviance, kPull };

// A row of `RadialLaw::normalise`.
struct Spread {
  double log_z;
  double length;
  double gap;
};

struct Meetings {
  BlockColumn apart;
  BlockColumn deviance;  // the mean, under the centre's law
  BlockColumn total;     // the posterior's concentration
  BlockColumn log_marginal;
  std::array<double, RadialLaw::kColumns * kBlockRows> of_total;

  const double* posterior(RadialLaw::Column column) const { return &of_total[column * kBlockRows]; }
};

}  // namespace conjugo::manifold

namespace conjugo {

struct ManifoldBlock {
  Manifold manifold;
  const RadialLaw& law;
  const Prior& prior;
  manifold::Spread prior_law;
  manifold::Spread centre_law;
  In states;
  const double* copies;    // or null
  std::span<double> sums;  // each `manifold::Sum` is added to it, unless it is empty
};
manifold::Meetings meet_on_manifold(const ManifoldBlock&);

}  // namespace conjugo
