// Draws of the groups' parameters from a fit's prior, at its mode, and of their rows.
#pragma once

#include "distributions/catalogue.h"
#include "fit/whole_fit.h"

namespace conjugo {

// The laws of a block of new rows, each under a conjugate law of one coordinate.
class RowLaw {
 public:
  explicit RowLaw(const std::shared_ptr<const Family>& family, std::size_t members = 1)
      : info_(family->info()),
        range_(family->maps().range),
        law_(info_.predictive.law.empty() ? predictive_law(family) : law_named(info_.predictive.law)),
        parameters_(kColumns * members, kBlockRows) {}

  const LawDefinition& law() const { return law_; }
  double whole(double precision) const {
    return law_.parameters[0].kind == Parameter::kCount ? std::round(precision) : precision;
  }

  void set(std::size_t row, double centre, double strength, double precision, std::size_t member = 0) {
    if (!info_.periodic()) centre = std::clamp(centre, range_.lower + 1e-100, range_.upper * (1 - 1e-15));
    const Point own = info_.predictive.parameters != nullptr ? info_.predictive.parameters(centre, strength, precision)
                                                             : Point{centre * info_.period, strength, precision};
    for (std::size_t j = 0; j < own.size(); ++j) parameters_.at(row, kColumns * member + j) = own[j];
  }
  Parameters first(std::size_t rows, std::size_t member = 0) const {
    return {{parameters_.block(0)[kColumns * member], rows}};
  }

 private:
  static constexpr std::size_t kColumns = 3;

  const FamilyInfo& info_;
  Range range_;
  LawDefinition law_;
  Blocks parameters_;
};

// The conjugate law and the law of a row, in a family of vectors that have so many coordinates on the link scale.
class VectorLaws {
 public:
  VectorLaws(const Family& family, std::size_t coordinates);

  void draw_points(In centres, const double* strengths, Random& random, Out values) const {
    draw_from(conjugate_, centres, strengths, random, values);
  }
  void draw_rows(In points, const double* precisions, Random& random, Out values) const {
    draw_from(rows_, points, precisions, random, values);
  }

 private:
  void draw_from(const LawDefinition& law, In points, const double* precisions, Random& random, Out values) const;

  const Family& family_;
  LawDefinition conjugate_;
  LawDefinition rows_;
};

// One of so many parts, each with the probability weight(part).
template <class Weight>
std::size_t pick(std::size_t count, Random& random, Weight weight) {
  std::size_t part = 0;
  for (double left = count > 1 ? random.uniform() : 0; part + 1 < count && (left -= weight(part)) > 0;) ++part;
  return part;
}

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
