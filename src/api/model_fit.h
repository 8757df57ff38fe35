// From a saved model back to a fit, applied to other groups.
#pragma once

#include "conjugo/conjugo.h"
#include "fit/whole_fit.h"

namespace conjugo {

// The model's mode, applied to these groups. Throws InputError where they lack what it needs.
WholeFit whole_fit_of(const Model& model, const Accumulator& data);

// The same with the uncertainty of the default method, where the model has that.
WholeFit uncertain_fit_of(const Model& model, const Accumulator& data);

// `update`, under a model that is not plain.
Fit update_extended(const Model& model, const Accumulator& data, const ResultOptions& options);

}  // namespace conjugo
