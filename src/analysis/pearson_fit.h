// Fitting the Pearson system by maximum likelihood.
#pragma once

#include "distributions/pearson.h"

namespace conjugo {

struct FittedPearson : NamedPearson {
  double log_likelihood = 0;
  // The density is infinite at an end, so that the likelihood has no maximum. That end is held outside the nearest
  // value by the gap to the next.
  bool end_is_held = false;
};

// Each throws InputError unless there are five distinct values.
FittedPearson fit_pearson_type(const LawDefinition& type, const Array& x);
FittedPearson fit_pearson_system(const Array& x);

}  // namespace conjugo
