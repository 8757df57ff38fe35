#pragma once

#include "conjugo/conjugo.h"
#include "fit/whole_fit.h"

namespace conjugo {

// The model, the account and the notices that go with a table of estimates.
Fit described_fit(const Accumulator& data, const WholeFit& fit, const FitOptions& options, Table estimates);

}  // namespace conjugo
