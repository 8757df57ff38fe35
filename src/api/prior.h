// A prior as users give it: in words, or as a model file.
#pragma once

#include "conjugo/decisions.h"
#include "families/measure.h"
#include "summary/design.h"

namespace conjugo {

struct GivenPrior {
  Prior prior;  // by its centre and strength, which no base changes
  Measure base;
  // The same law as a family's default base has it: that of the design, or one that integrates under this base.
  std::shared_ptr<const Family> family;
  Prior law;
  bool is_proper = true;
  std::optional<VariancePrior> variance;
  std::optional<double> precision;  // known, or a model's
  bool was_uncertain = false;       // it is the mode of a fit that integrated over priors
};

// A formula's x is in the units of the values.
Measure base_of(const Design& design, const std::string& text);

// From a prior under `base` to the same law under the default base; or back, with a direction of -1.
Component shifted(Component prior, const Base& base, double direction);

// These throw InputError for a prior that is not proper, and for a model of other data than the design's.
Prior checked_prior(const Component& prior, const Design& design);
Model matching_model(const UpdateOptions& options, const Design& design);

// Under the family's default base.
Model prior_as_model(const PriorOptions& options, const Design& design);

// A model's numbers may each be in range, and together overflow. Throws InputError where that left an estimate empty.
Table require_results(Table groups, const Design& design);

GivenPrior resolve_prior(const UpdateOptions& options, const Design& design);

}  // namespace conjugo
