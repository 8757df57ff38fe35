// A prior as users give it: in words, or as a model file.
#pragma once

#include "conjugo/conjugo.h"
#include "summary/design.h"

namespace conjugo {

struct GivenPrior {
  Prior prior;  // by its centre and strength, which no base changes
  Prior law;    // the same law, as the default base would have it
  std::string base;
  std::optional<double> precision;  // a model's
  bool was_uncertain = false;       // it is the mode of a fit that integrated over priors
};

// An empty name is the family's default.
const Base& base_named(const FamilyInfo& info, const std::string& name);

// From a prior under `base` to the same law under the default base; or back, with a direction of -1.
Component shifted(Component prior, const Base& base, double direction);

GivenPrior resolve_prior(const UpdateOptions& options, const Design& design);

}  // namespace conjugo
