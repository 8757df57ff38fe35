// The risks of many posteriors.
#pragma once

#include "conjugo/conjugate.h"

namespace conjugo {

// The risk of the mode, and the factor that takes the loss between the mode and an estimate to the gap.
struct RiskSplit {
  double of_mode;
  double factor;
};

// All that a posterior's risks need of its integrals.
struct RiskBasis {
  Point mean;
  std::vector<RiskSplit> splits;  // by loss
};

// In one coordinate, those of thousands of posteriors are interpolated, to about 1e-9.
std::vector<RiskBasis> risk_bases(const Conjugate& laws, std::span<const Term> posteriors);

// By estimate, then loss.
std::vector<std::vector<Risk>> risks_from(const Conjugate& laws, const Point& mode, std::span<const RiskSplit> splits,
                                          const std::vector<Point>& estimates);

}  // namespace conjugo
