// A continuous law with its score, and the same for a sum of two.
#pragma once

#include <memory>

#include "analysis/matrices.h"
#include "numerics/density.h"

namespace conjugo {

// Not for two threads at once: a sum fills in its tables as it is asked.
struct ScoredLaw {
  Function log_density;  // neither this nor the score need be normalised
  std::function<Vector(double)> score;
  Range range;
  Peak peak;

  Density density() const { return {in_batches(log_density), range, {peak}}; }
};

// Throws InputError unless the density is proper.
ScoredLaw scored_law(const Function& log_density, std::function<Vector(double)> score, Range range);

// Of independent values. Its score is the mean of the two scores, given the sum.
ScoredLaw sum_of(const ScoredLaw& first, const ScoredLaw& second);

// The covariance of a vector function under a discrete law.
Matrix covariance_of(const Rule& law, const std::function<Vector(double)>& function);

}  // namespace conjugo
