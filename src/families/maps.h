// A family's two maps h and f, of which d(x, mu) = h(x).(f(mu) - f(x)). That form cancels, so `Family::deviances` does
// not use it. A point is a value in the units of the parameter: a rate for a count, and radians for an angle.
#pragma once

#include "conjugo/own_family.h"

namespace conjugo {

struct Maps {
  std::size_t dimension = 1;  // h and f have one value more
  OwnFamily::Map h;
  OwnFamily::Map f;
  bool has_dual = true;  // the first values of f are coordinates, and the last of h is positive

  // For a point of one coordinate.
  Range range;
  bool periodic = false;
  Function eta_slope;  // in size
  Function metric;     // the second derivative of d(x, mu) in mu, at x
  Function log_base;   // of the default base, where that has no name

  // For a point of more: the Hessian of psi in eta.
  std::function<Point(std::span<const double>)> hessian;

  // A(tau), where E h(x) = A(tau) h(mu). Empty on the built-in curved families, whose normaliser gives it.
  std::function<double(std::span<const double> mu, double precision)> mean_length;

  Point h_at(std::span<const double> point) const;
  Point f_at(std::span<const double> point) const;
  double wrapped(double x) const;  // into the range, if that is periodic
};

// A natural exponential family, from its variance function, natural parameter and cumulant function, all of the mean.
Maps natural_maps(Range range, const Function& variance, const Function& eta, const Function& psi);
Maps circle_maps();
Maps hyperbola_maps();
Maps harmonic_maps();
Maps simplex_maps(std::size_t cells);  // the last cell is the reference

// `place` takes a point to its unit vector, or to its space coordinates.
Maps manifold_maps(bool is_sphere, std::size_t dimension, const std::function<Point(std::span<const double>)>& place);

// The other chart of a family of one coordinate: h and f, each in reverse.
Maps swapped(const Maps& maps);

}  // namespace conjugo
