#pragma once

#include "conjugo/conjugo.h"
#include "fit/whole_fit.h"

namespace conjugo {

// Throws InputError for an option that makes no sense, or none for this design.
Choices choices_of(const FitOptions& options, const Design& design);

// The design with a user's own family under the options' base.
Design design_for(const FitOptions& options, const Design& design);

// The fit that the options ask for, and its covariates.
std::pair<WholeFit, Regressors> learned_fit(const Accumulator& data, const FitOptions& options);

}  // namespace conjugo
