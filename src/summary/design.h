#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "core/constants.h"
#include "families/family.h"

namespace conjugo {

// A column, or the same number for every row.
struct Source {
  std::string column;
  double constant = 1;
};

enum class PrecisionScale { kPrecision, kVariance, kStandardError, kDegreesOfFreedom };

enum class PrecisionMode {
  kPerRow,     // it is part of each row's state
  kCommon,     // one known number multiplies the states
  kEstimated,  // one unknown number does
};

// A precision beside which any prior's strength is nothing.
inline constexpr double kCertain = 1e60;

// A column that has one value for each group.
struct Carried {
  enum Kind { kNumber, kFactor, kEither };  // its first cell settles the last

  std::string name;
  Kind kind = kNumber;
  std::string baseline;  // of a factor; empty for its first level in order
};

inline constexpr std::size_t kMostLevels = 500;

// How rows become states: the options, checked and resolved.
struct Design {
  std::shared_ptr<const Family> family;
  std::shared_ptr<const Family> replicates;  // if given, rows are of this family, and a group is their variance
  std::vector<std::string> value;
  std::vector<std::string> by;
  bool keyed = false;  // else each row is a group
  bool keeps_rows = false;
  bool keeps_first_rows = false;
  std::vector<Carried> carried;
  std::size_t covariates = 0;  // the first of those
  Source weight;
  Source row_precision;
  PrecisionScale precision_scale = PrecisionScale::kPrecision;
  PrecisionMode precision_mode = PrecisionMode::kPerRow;
  double common_precision = 1;
  bool unobserved = false;  // the value is not read, and stands at any point of its range
  bool draws = false;  // a row is the parameter itself: its precision is kCertain, and its weight counts its copies
  bool log_marginal = true;
  bool discounted = false;  // some rows' weights have decayed
  std::string units;
  double turn = kTurn;  // an angle's period in those units

  double unit() const { return family->info().angular() ? turn / kTurn : 1; }  // of the values, in a point

  // Between the user's units and the family's. An angle comes back in [0, turn), and an arc with infinite ends is the
  // whole circle.
  Point to_radians(Point point) const {
    if (family->info().angular()) point[0] = std::remainder(point[0], turn) * (kTurn / turn);
    return point;
  }
  double from_radians(double radians) const {
    if (std::isinf(radians)) return radians < 0 ? 0 : turn;
    const double turns = radians / kTurn;
    const double angle = (turns - std::floor(turns)) * turn;
    return angle == turn ? 0 : angle;
  }

  // Weights need not count rows, so they leave the degrees of freedom unknown.
  bool has_replicates() const { return keyed && weight.column.empty() && weight.constant == 1 && !discounted; }
  Scatter scatter() const {
    const bool single_trials =
        row_precision.column.empty() && row_precision.constant <= family->info().uninformative_size;
    return has_replicates() && precision_mode != PrecisionMode::kEstimated && !single_trials ? family->info().scatter
                                                                                             : Scatter::kNothing;
  }

  bool needs_ledger() const {
    return log_marginal || keeps_rows || precision_mode == PrecisionMode::kEstimated || scatter() == Scatter::kDeviance;
  }
};

}  // namespace conjugo
