// The core of Morris's adjustment for density maximisation: maximise a density times a Pearson family's quadratic.
#pragma once

#include <optional>

#include "numerics/newton.h"

namespace conjugo {

// Adds log Q, which is a function of the first coordinate: its value and two derivatives.
Objective adjusted(Objective log_density, std::function<Eigen::Vector3d(double)> log_quadratic);

struct AdjustedMode {
  Expansion at;
  double information = 0;  // the curvature along the first coordinate, with the others at their best
};

// The highest mode that can be climbed to from these starts, if any.
std::optional<AdjustedMode> adjusted_mode(const Objective& adjusted, const std::vector<Vector>& starts,
                                          const NewtonOptions& options);

}  // namespace conjugo
