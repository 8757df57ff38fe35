// What the parts of `Conjugate` share.
#pragma once

#include <mutex>

#include "conjugo/conjugate.h"
#include "families/measure.h"

namespace conjugo {

struct Loss {
  enum Kind {
    kFromParameter,  // J(mu) L(mu, e), where the base is d eta / J
    kCanonical,      // L(e, mu)
    kOtherChart,     // L(e, mu) / theta(e), which is L(e, mu) of the other chart
    kDeviance,       // d(e, mu)
  };

  std::string name;
  Kind kind;
};

struct Conjugate::State {
  std::shared_ptr<const Family> family;
  Measure base;
  Maps maps;  // of the base's chart

  mutable std::once_flag found_losses;
  mutable std::vector<Loss> losses;

  bool is_scalar() const { return maps.metric != nullptr; }
  Link link() const { return family->info().link; }
  bool has_mean_base_on_hyperboloid() const { return link() == Link::kHyperboloid && base.name == "mean"; }

  // Each throws InputError unless the family has it.
  void require_dual() const;
  void require_scalar() const;

  // Throws InputError unless the point is in the range, or on its edge.
  void check(const Point& point) const;
  Point checked(Point point) const {
    check(point);
    return point;
  }
  bool is_interior(const Point& point) const;

  double last_of_h(const Point& point) const { return maps.h_at(point).back(); }

  // On a circle, a sphere or a hyperboloid, A(strength).
  double mean_length(double strength) const;

  // Throws InputError unless the law is proper.
  Density density(const Term& law) const;
};

}  // namespace conjugo
