// Between a fit's extensions, as the search has them, and as a model states them in the user's units.
#pragma once

#include "conjugo/conjugo.h"
#include "fit/whole_fit.h"

namespace conjugo {

// Adds the coefficients, the size trend, the dispersion and the spreads.
void add_extensions(const WholeFit& fit, Model& model);

// The model's mode, applied to these groups. Throws InputError where they lack what it needs.
WholeFit whole_fit_of(const Model& model, const Accumulator& data);

// The same with the uncertainty of the default method, where the model has that.
WholeFit uncertain_fit_of(const Model& model, const Accumulator& data);

// `update`, under a model that is not plain.
Fit update_extended(const Model& model, const Accumulator& data, const ResultOptions& options);

}  // namespace conjugo
