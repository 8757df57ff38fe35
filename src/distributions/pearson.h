// The Pearson system: the densities whose log has a linear over a quadratic for its slope.
#pragma once

#include "distributions/placed.h"

namespace conjugo {

// f' / f = -(d z + e) / (c0 + c1 z + c2 z^2), where z = (x - origin) / unit and c0 > 0.
struct PearsonEquation {
  double d;
  double e;
  double c0;
  double c1;
  double c2;
  double origin = 0;
  double unit = 1;

  static PearsonEquation of_moments(double mean, double variance, double skewness, double kurtosis);

  // Within rounding of a border between types, the border's law.
  Placed solution() const;
};

// A law of the system as users know it.
struct NamedPearson {
  std::string type;  // "I" to "VII", or "normal"
  std::string law;
  Point parameters;
};

NamedPearson name_of(const Placed& law);

// The laws that have a mode inside their support, by (mode, scale, c1, c2) with d = c0 = 1 and e = 0. These
// parameters pass smoothly through every border, and on to tails too heavy for four moments.
const LawDefinition& pearson_by_mode();

}  // namespace conjugo
