// Adjustment for density maximisation: a Pearson law in the place of any density of one variable, from its mode and
// curvature after an adjustment.
#pragma once

#include "conjugo/pearson.h"

namespace conjugo {

// A family is its quadratic Q, of z = (x - location) / scale:
//   "normal" 1, "gamma" z, "beta" z (1 - z), "inverse-gamma" z^2, "beta-prime" z (1 + z), "pearson-iv" 1 + z^2.
// "pearson" takes Q from the density's own slopes, so it is exact on every Pearson law that has a mode. "best" is the
// one of these seven with the least error.
struct AdmOptions {
  std::string family = "best";
  Range range;                     // of the density
  std::optional<double> location;  // left out, a finite end of the range, or 0
  std::optional<double> scale;     // left out, the way from that end to the other, or 1 towards it
};

struct Adm : PearsonLaw {
  std::string family;
  double mean = 0;  // where the density times Q is greatest
  double m = 0;     // Q times the curvature of the log of that product
  double variance = 0;
  double error = 0;       // the most by which the two laws differ on any set
  double divergence = 0;  // KL(density || law)
};

// The density need not be normalised. Throws InputError if it is not proper, or the product has no mode.
Adm adm(const Function& log_density, const AdmOptions& options = {});
Adm adm(const std::string& density, const AdmOptions& options = {});  // a formula in x

}  // namespace conjugo
