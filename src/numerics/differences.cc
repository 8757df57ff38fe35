#include "numerics/differences.h"

#include "core/constants.h"

namespace conjugo {

Vector derivative(const Path& path, double step, int order) {
  constexpr double kShrink = 1.7;
  constexpr std::size_t kDeepest = 7;
  const Vector here = order == 2 ? path(0) : Vector();
  std::vector<Vector> above;  // the last row of Neville's table
  Vector best;
  double least_error = kInfinity;
  for (int row = 0; row < 70; ++row, step /= kShrink) {
    const Vector ahead = path(step);
    const Vector behind = path(-step);
    std::vector<Vector> table{order == 2 ? Vector((ahead + behind - 2 * here) / (step * step))
                                         : (ahead - behind) / (2 * step)};
    if (least_error == kInfinity) best = table[0];
    if (!table[0].allFinite()) {
      above.clear();
      continue;
    }
    const double rounding = 2e-16 * (ahead.norm() + behind.norm()) / std::pow(step, order);
    if (rounding >= least_error) break;
    double factor = 1;
    for (std::size_t j = 0; j < std::min(above.size(), kDeepest); ++j) {
      factor *= kShrink * kShrink;
      table.emplace_back(table[j] + (table[j] - above[j]) / (factor - 1));
      const double error = (table[j + 1] - above[j]).norm() + rounding;
      if (error >= least_error) continue;
      least_error = error;
      best = table[j + 1];
    }
    if (least_error <= 1e-13 * best.norm()) break;
    // The path is noisier than rounding, and smaller steps now only make that worse.
    if (least_error < 1e-4 * best.norm() && (table.back() - best).norm() > 10 * least_error) break;
    above = std::move(table);
  }
  return best;
}

double derivative(const Function& function, double x, double step, int order) {
  return derivative([&](double t) { return Vector{{function(x + t)}}; }, step, order)[0];
}

Matrix jacobian(const std::function<Vector(const Vector&)>& map, const Vector& x, const Vector& steps) {
  Matrix slopes;
  for (Index j = 0; j < x.size(); ++j) {
    const Vector column = derivative([&](double t) { return map(x + t * Vector::Unit(x.size(), j)); }, steps[j]);
    slopes.conservativeResize(column.size(), x.size());
    slopes.col(j) = column;
  }
  return slopes;
}

Objective by_differences(std::function<double(const Vector&)> function, double step) {
  return [function = std::move(function), step](const Vector& x) {
    const Index n = x.size();
    Expansion at{x, function(x), Vector::Zero(n), Matrix::Zero(n, n)};
    for (Index i = 0; i < n && std::isfinite(at.value); ++i) {
      const Vector along = step * Vector::Unit(n, i);
      const double ahead = function(x + along) - at.value;
      const double behind = function(x - along) - at.value;
      at.gradient[i] = (ahead - behind) / (2 * step);
      at.hessian(i, i) = (ahead + behind) / (step * step);
      for (Index j = 0; j < i; ++j) {
        const Vector both = along + step * Vector::Unit(n, j);
        const double bend = (function(x + both) - at.value + (function(x - both) - at.value)) / (step * step);
        at.hessian(i, j) = at.hessian(j, i) = (bend - at.hessian(i, i) - at.hessian(j, j)) / 2;
      }
    }
    return at;
  };
}

}  // namespace conjugo
