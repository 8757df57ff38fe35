#pragma once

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

enum class PrecisionScale { kPrecision, kVariance, kStandardError };

enum class PrecisionMode {
  kPerRow,     // it is part of each row's state
  kCommon,     // one known number multiplies the states
  kEstimated,  // one unknown number does
};

// A precision beside which any prior's strength is nothing.
inline constexpr double kCertain = 1e60;

// How rows become states: the options, checked and resolved.
struct Design {
  std::shared_ptr<const Family> family;
  std::vector<std::string> value;
  std::vector<std::string> by;
  bool keyed = false;  // else each row is a group
  Source weight;
  Source row_precision;
  PrecisionScale precision_scale = PrecisionScale::kPrecision;
  PrecisionMode precision_mode = PrecisionMode::kPerRow;
  double common_precision = 1;
  bool draws = false;  // a row is the parameter itself: its precision is kCertain, and its weight counts its copies
  bool log_marginal = true;
  std::string units;
  double turn = kTurn;  // an angle's period in those units

  bool needs_ledger() const { return log_marginal || precision_mode == PrecisionMode::kEstimated; }
};

}  // namespace conjugo
