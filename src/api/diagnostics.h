#pragma once

#include "analysis/left_out.h"
#include "conjugo/conjugo.h"

namespace conjugo {

// With no calibration.
Diagnostics diagnostics_of(const WholeFit& fit);

void add_calibration(const WholeFit& fit, const Regressors& regressors, const Choices& choices,
                     Diagnostics& diagnostics);

}  // namespace conjugo
