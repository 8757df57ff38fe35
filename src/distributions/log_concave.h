#pragma once

#include <cmath>

#include "distributions/random.h"

namespace conjugo {

// An offset from the mode of a law whose log density is concave, 0 at the mode, and -inf outside its range. That lies
// under a flat top, and beyond each end of the top under the chord from the mode. `width` is a guess at the top's.
template <class LogDensity>
double draw_log_concave(const LogDensity& log_density, double width, Random& random) {
  struct Side {
    double reach;
    double drop;
    double mass;
  };
  const auto side = [&](double reach) {
    double drop = -log_density(reach);
    while (drop < 0.4) drop = -log_density(reach *= 2);
    while (drop > 4 && log_density(reach / 2) < -0.4) drop = -log_density(reach /= 2);
    return Side{reach, drop, std::abs(reach) * (1 + std::exp(-drop) / drop)};
  };
  const Side left = side(-width);
  const Side right = side(width);
  for (;;) {
    const auto [reach, drop, mass] = random.uniform() * (left.mass + right.mass) < left.mass ? left : right;
    double place = random.uniform() * mass / std::abs(reach);
    const bool on_top = !(place > 1);
    if (!on_top) place = 1 + random.exponential() / drop;
    if (!(-log_density(place * reach) > random.exponential() + (on_top ? 0 : place * drop))) return place * reach;
  }
}

}  // namespace conjugo
