// The default method's prior on the hyperparameters.
#pragma once

#include "fit/likelihood.h"

namespace conjugo {

// In alpha. strength / (strength + reference_size / 8) is uniform, so alpha - log 8 has the logistic density.
LogDensity log_alpha_prior(double alpha);

// In the log of the precision. One with units is flat in that log. A pure number has the density 1 / (1 + precision).
LogDensity log_precision_prior(const FamilyInfo& info, double precision);

// The sd of a slope's prior, for a covariate of sd 1; infinite where the link has the units of the data.
double slope_prior_sd(const Frame& frame, const Covariate& covariate);

Expansion hyperprior(const Frame& frame, const Vector& x);
Objective with_hyperprior(const Frame& frame, Objective likelihood);

}  // namespace conjugo
