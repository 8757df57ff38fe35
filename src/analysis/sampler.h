// Draws of the groups' parameters from a fit's prior, at its mode, and of their rows.
#pragma once

#include "distributions/catalogue.h"
#include "fit/whole_fit.h"

namespace conjugo {

// The laws of a block of new rows, each under a conjugate law of one coordinate.
class RowLaw {
 public:
  explicit RowLaw(const std::shared_ptr<const Family>& family)
      : info_(family->info()),
        range_(family->maps().range),
        law_(info_.predictive.law.empty() ? predictive_law(family) : law_named(info_.predictive.law)) {}

  const LawDefinition& law() const { return law_; }
  double whole(double precision) const {
    return law_.parameters[0].kind == Parameter::kCount ? std::round(precision) : precision;
  }

  void set(std::size_t row, double centre, double strength, double precision) {
    if (!info_.periodic()) centre = std::clamp(centre, range_.lower + 1e-100, range_.upper * (1 - 1e-15));
    const Point own = info_.predictive.parameters != nullptr ? info_.predictive.parameters(centre, strength, precision)
                                                             : Point{centre * info_.period, strength, precision};
    for (std::size_t j = 0; j < own.size(); ++j) scratch_.view(0)[j][row] = own[j];
  }
  Parameters first(std::size_t rows) { return {scratch_.view(rows)}; }

 private:
  const FamilyInfo& info_;
  Range range_;
  LawDefinition law_;
  Scratch scratch_{3};
};

// A state's second column is then the length of its resultant.
inline bool has_length(const FamilyInfo& info) { return info.curved() || info.has_radius(); }

// How a group is drawn: so many rows, with this true precision, each lifted with this one. Trials are rounded.
struct Plan {
  double rows = 0;
  double precision = 0;
  double lifted = 0;
};

struct Simulated {
  Design design;
  std::shared_ptr<const GroupTable> table;
  Blocks truths;
};

Simulated draw_table(const WholeFit& fit, const std::function<Plan(std::size_t)>& plan_of, Random& random);

}  // namespace conjugo
