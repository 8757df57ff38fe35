#include "numerics/roots.h"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

namespace conjugo {

double solve_increasing(const Function& function, double start, double step, Range within) {
  const auto bounded = [&](double x) { return std::clamp(function(x), -1e100, 1e100); };
  const double floor = 1e-16 * step;
  double near = std::clamp(start, within.lower, within.upper);
  double at_near = bounded(near);
  for (step = at_near > 0 ? -step : step; at_near != 0; step *= 2) {
    const double far = std::clamp(near + step, within.lower, within.upper);
    const double at_far = bounded(far);
    if (std::isnan(at_near + at_far)) return at_near + at_far;
    if (far != near && (at_far > 0) != (at_near > 0)) {
      std::uintmax_t steps = 200;
      const auto close = [floor](double a, double b) { return std::abs(a - b) <= floor + 1e-15 * std::abs(a); };
      const auto [low, high] =
          step > 0 ? boost::math::tools::toms748_solve(bounded, near, far, at_near, at_far, close, steps)
                   : boost::math::tools::toms748_solve(bounded, far, near, at_far, at_near, close, steps);
      return (low + high) / 2;
    }
    if (!within.contains(far)) return far;
    near = far;
    at_near = at_far;
  }
  return near;
}

double least_between(const Function& function, Range within) {
  return boost::math::tools::brent_find_minima(function, within.lower, within.upper, 26).first;
}

}  // namespace conjugo
