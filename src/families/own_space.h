// The geometry of a user's own family, from h and f alone.
#pragma once

#include "conjugo/own_family.h"
#include "numerics/newton.h"
#include "numerics/range_map.h"

namespace conjugo {

// A state, as strength times h(centre). The centre is NaN where the terms cancel.
struct Resultant {
  Vector centre;
  double strength = 0;
};

class OwnSpace {
 public:
  explicit OwnSpace(OwnFamily definition);

  const OwnFamily& definition() const { return definition_; }
  Index dimension() const { return std::ssize(charts_); }

  // A coordinate is periodic if h is the same at both of its ends.
  bool is_periodic(Index j) const { return periodic_[j]; }

  // The link scale is the whole line: the coordinate itself, its log or logit, or an angle.
  Vector link(Vector x) const;
  Vector unlink(Vector u) const;

  Vector h(const Vector& x) const { return apply(definition_.h, x); }
  Vector f(const Vector& x) const { return apply(definition_.f, x); }

  // h(x).f(x), and its limit at an end of the domain.
  double self_product(const Vector& x) const;

  // A Jacobian in x, to about ten digits.
  Matrix slopes(const OwnFamily::Map& map, const Vector& x) const;

  // Solves total = strength h(centre). `scale` is the size of the terms that were added up.
  Resultant resolve(const Vector& total, const Vector& start, double scale) const;

 private:
  Vector apply(const OwnFamily::Map& map, const Vector& x) const;
  double stretch(const Vector& x, Index j) const;  // dx / du

  OwnFamily definition_;
  std::vector<RangeMap> charts_;
  std::vector<bool> periodic_;
};

// Throws InputError unless the conditions hold. Gives whether there are dual coordinates: C.4 and C.5, and not only
// C.4'.
bool check_conditions(const OwnSpace& space);

// The points at which the conditions are tried.
std::vector<Vector> trial_points(const OwnSpace& space);

}  // namespace conjugo
