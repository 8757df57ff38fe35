// From a fit's extensions, as the search has them, to a model's statement of them in the user's units.
#pragma once

#include "conjugo/conjugo.h"
#include "fit/whole_fit.h"

namespace conjugo {

// Adds the coefficients, the size trend, the dispersion and the spreads.
void add_extensions(const WholeFit& fit, Model& model);

// Slopes that are angles are in the user's units.
inline double slope_unit(const Design& design, const Structure& structure) {
  return structure.bends ? 1 : design.unit();
}

}  // namespace conjugo
