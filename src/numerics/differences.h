// Derivatives of functions that have none of their own.
#pragma once

#include "conjugo/function.h"
#include "numerics/newton.h"

namespace conjugo {

using Path = std::function<Vector(double)>;

// The first or second derivative at 0, by central differences that are extrapolated to a step of zero (Ridders's
// method). Steps shrink from `step`, and those at which the path is not finite are passed over. A smooth path keeps
// about 12 digits in the first derivative, and 10 in the second.
Vector derivative(const Path& path, double step, int order = 1);
double derivative(const Function& function, double x, double step, int order = 1);

// Column j is the derivative in x[j], from steps[j].
Matrix jacobian(const std::function<Vector(const Vector&)>& map, const Vector& x, const Vector& steps);

// A function to second order from plain central differences of one small step, for Newton's method.
Objective by_differences(std::function<double(const Vector&)> function, double step);

inline Vector to_vector(std::span<const double> x) { return Eigen::Map<const Vector>(x.data(), std::ssize(x)); }
inline Point to_point(const Vector& x) { return {x.begin(), x.end()}; }

}  // namespace conjugo
