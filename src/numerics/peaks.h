// Finding where a density of one variable has its mass.
#pragma once

#include "conjugo/function.h"

namespace conjugo {

// Fills in a function's values at up to 248 points.
using BatchFunction = std::function<void(std::span<const double> x, std::span<double> values)>;

BatchFunction in_batches(Function function);
double value_at(const BatchFunction& function, double x);

// The log density falls by about a half within `width` of x.
struct Peak {
  double x = 0;
  double width = 0;
};

// The peak above a point, of the density on the chart of its range.
Peak climb(const BatchFunction& log_density, Range range, Peak from);

// The peaks that show on a grid whose points are 1.5% apart in their distance from an end, or from 0, between 1e-7
// and 1e7, and further apart beyond.
std::vector<Peak> scan_for_peaks(const BatchFunction& log_density, Range range);

}  // namespace conjugo
