// The risks of many posteriors.
#pragma once

#include "conjugo/conjugate.h"
#include "core/block.h"

namespace conjugo {

// After the coordinates of a posterior's mean, these follow for each loss: the risk of the mode, and the factor that
// takes the loss between the mode and an estimate to the gap.
enum RiskColumn : std::size_t { kRiskOfMode, kRiskFactor, kRiskColumns };

// All that the risks need of the posteriors' integrals. A posterior is a row of `MeetingColumn`. In one coordinate,
// those of thousands are interpolated, to about 1e-9.
Blocks risk_bases(const Conjugate& laws, const Blocks& posteriors);

// By how much each estimate's risk exceeds its mode's, under the loss of this number.
void risk_gaps(const Conjugate& laws, std::size_t loss, In modes, In estimates, const double* factors, double* gaps);

}  // namespace conjugo
