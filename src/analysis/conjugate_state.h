// What the parts of `Conjugate` share.
#pragma once

#include <cmath>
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

  // Of points that are checked. NaN where a coordinate is not finite.
  void deviances(In x, In mu, double* values) const;

  double last_of_h(const Point& point) const { return maps.h_at(point).back(); }

  // On a circle, a sphere or a hyperboloid, A(strength).
  double mean_length(double strength) const;

  // Throws InputError unless the law is proper.
  Density density(const Term& law) const;
};

inline bool is_defined(const Point& point) {
  return std::ranges::all_of(point, [](double x) { return std::isfinite(x); });
}

// A row of a block, as many coordinates as the point has.
inline const Point& read_point(In block, std::size_t row, Point& point) {
  for (std::size_t j = 0; j < point.size(); ++j) point[j] = block[j][row];
  return point;
}

// A row of `MeetingColumn`.
inline Term term_in(const Blocks& meetings, std::size_t group) {
  Term term{Point(meetings.width() - kMetMode), meetings.at(group, kMetStrength)};
  read_point(meetings.block(group / kBlockRows).from(kMetMode), group % kBlockRows, term.centre);
  return term;
}

}  // namespace conjugo
