// Integration over the hyperparameters, one coordinate inside another. Each rule is chosen by how wide the integrand
// is.
#pragma once

#include <vector>

#include "fit/problem.h"

namespace conjugo {

struct WeightedPoint {
  Vector x;
  double log_weight = 0;
  Matrix covariance;  // of the coordinates that are taken for Gaussian
};

// The integral over the later coordinates, with the earlier ones fixed.
struct Slice {
  Expansion peak;
  std::vector<WeightedPoint> points;
  double log_mass = 0;

  void scale(double log_factor);
};

// Integrates exp(objective) over the coordinates from `first` on, about their peak.
Slice integrate(const Frame& frame, const Objective& objective, const Expansion& peak, Index first);

// The slice with `coordinate` at `position`, found from a neighbouring peak.
Slice slice_at(const Frame& frame, const Objective& objective, const Expansion& from, Index coordinate,
               double position);

struct WalkOptions {
  double step = 0;
  double stretch = kInfinity;  // beyond this distance the steps grow in proportion
  double must_reach_low = kInfinity;
  double must_reach_high = -kInfinity;
};

// The trapezoid rule along one coordinate, both ways from a peak until the mass is negligible.
std::vector<Slice> walk(const Frame& frame, const Objective& objective, const Expansion& peak, Index coordinate,
                        const WalkOptions& options);

// The objective that an expansion predicts.
Objective quadratic(Expansion at);

// Whether the coordinates from `first` on are known so well that the integrand is Gaussian in them, to within `width`.
bool is_narrow(const Frame& frame, const Expansion& peak, Index first, double width);

// The points as priors, with weights that sum to exp(slice.log_mass - log_total).
MemberNodes to_nodes(const Frame& frame, const Slice& slice, double log_total);

double log_total_mass(const std::vector<Slice>& slices);

}  // namespace conjugo
