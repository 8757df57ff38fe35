#include "numerics/adjustment.h"

namespace conjugo {

Objective adjusted(Objective log_density, std::function<Eigen::Vector3d(double)> log_quadratic) {
  return [log_density = std::move(log_density), log_quadratic = std::move(log_quadratic)](const Vector& x) {
    Expansion at = log_density(x);
    const Eigen::Vector3d added = log_quadratic(x[0]);
    at.value += added[0];
    at.gradient[0] += added[1];
    at.hessian(0, 0) += added[2];
    return at;
  };
}

std::optional<AdjustedMode> adjusted_mode(const Objective& adjusted, const std::vector<Vector>& starts,
                                          const NewtonOptions& options) {
  std::optional<AdjustedMode> best;
  for (const Vector& start : starts) {
    const Expansion mode = maximise(adjusted, adjusted(start), options);
    const double sd = ridge_along(mode, 0).sd;
    // A curvature this slight is a plateau, not a mode.
    if (mode.is_finite() && sd < 10 && (!best || mode.value > best->at.value)) best = {mode, 1 / (sd * sd)};
  }
  return best;
}

}  // namespace conjugo
