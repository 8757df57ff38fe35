// Laws that are a standard one, moved and scaled.
#pragma once

#include "distributions/standard.h"

namespace conjugo {

struct Placed {
  Standard law;
  double first;
  double second;
  double location = 0;
  double scale = 1;  // a negative one reflects the law
};

using Place = Placed (*)(Row);

// Fills in all of a definition that follows from where each row's law is placed. The support is the standard law's own
// unless it `moves` with the parameters.
LawDefinition placed_law(LawDefinition law, Place place, bool moves = false);

}  // namespace conjugo
