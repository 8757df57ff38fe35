// The laws exp(-concentration deviance) on spheres and hyperboloids of any dimension, by the distance from their
// centre.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "laws/law.h"

namespace conjugo {

struct Manifold {
  bool is_sphere = true;
  std::size_t dimension = 2;

  bool operator==(const Manifold&) const = default;
  double sign() const { return is_sphere ? 1 : -1; }  // the cosine of a distance is 1 - sign deviance
};

class RadialLaw {
 public:
  // The mean of h is `length` times h(centre), and `gap` = |length - 1| is the mean deviance.
  enum Column : std::size_t { kLogZ, kLength, kGap, kColumns };

  virtual ~RadialLaw() = default;

  virtual void normalise(In concentrations, Out columns) const = 0;

  // The inverse: two columns in, length and gap.
  virtual void concentration_for(In length_and_gap, double* concentrations) const = 0;

  // A function that gives the radius of the cap that holds the level. A member's second parameter is its concentration.
  virtual std::function<void(Mixtures, double*)> caps(const IntervalOptions& options) const = 0;
};

std::shared_ptr<const RadialLaw> radial_law(const Manifold&);

}  // namespace conjugo
