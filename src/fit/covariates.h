// Covariates as the fit sees them: numbers centred and scaled, and a factor as the place of its level.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "numerics/newton.h"
#include "summary/design.h"
#include "summary/group_table.h"

namespace conjugo {

class Accumulator;

// One number for each row of a block.
using Cells = Eigen::Array<double, Eigen::Dynamic, 1, 0, kBlockRows, 1>;

inline Eigen::Map<const Eigen::ArrayXd> cells_of(In block, std::size_t column) {
  return {block[column], static_cast<Index>(block.rows)};
}
inline Eigen::Map<Eigen::ArrayXd> place_in(Out block, std::size_t column) {
  return {block[column], static_cast<Index>(block.rows)};
}

struct Covariate {
  std::string name;
  std::vector<std::string> levels;  // of a factor. The first is the baseline, and each of the others has a slope
  std::vector<double> shares;       // of the groups, by level
  double mean = 0;
  double scale = 1;
  Range range;  // a number beyond it counts as its end

  bool is_factor() const { return !levels.empty(); }
  std::size_t slopes() const { return is_factor() ? levels.size() - 1 : 1; }
  double standardised(double x) const { return (std::clamp(x, range.lower, range.upper) - mean) / scale; }
};

// With z a row's vector of numbers and indicators. A `design` has one column for each covariate, so the work does not
// grow with the number of levels.
struct Covariates {
  std::vector<Covariate> columns;

  std::size_t slopes() const;
  const Covariate& of_slope(std::size_t slope) const;

  Cells times(In design, const double* slopes) const;                     // z . slopes
  Cells form(In design, const double* matrix, std::size_t stride) const;  // z' matrix z

  // Add the sum of weight z to every `stride`th cell, and that of weight z z' to the cells (i stride + j), i <= j.
  void add_sums(In design, const Cells& weights, double* cells, std::size_t stride) const;
  void add_products(In design, const Cells& weights, double* cells, std::size_t stride) const;

  // The same with a 1 before z, to the lower triangle.
  void add_gram(In design, const Cells& weights, Matrix& gram) const;

  // The first covariate that the earlier ones and a constant determine, among the groups of positive size; or null.
  const Covariate* first_redundant(const Blocks& design, const Blocks& states) const {
    return first_redundant(gram_of(design, states));
  }
  const Covariate* first_redundant(Matrix gram) const;
  Matrix gram_of(const Blocks& design, const Blocks& states) const;
};

// What the groups' values of a covariate come to.
struct Tally {
  double count = 0;
  double mean = 0;
  double squares = 0;
  Range range{kInfinity, -kInfinity};
  std::int64_t missing = 0;
  Point by_level;  // counts, by code

  void add(const Tally& other);  // but for the levels
};

std::vector<Tally> tallies_of(const Accumulator& data, const GroupTable& table);

struct Regressors {
  Covariates covariates;
  std::shared_ptr<const Blocks> design;  // null if there are none
};

inline In block_of(const std::shared_ptr<const Blocks>& columns, std::size_t block, std::size_t rows) {
  return columns ? columns->block(block) : In{nullptr, rows};
}

// Throws InputError, naming the column, for one that is missing, constant or collinear.
Regressors regressors_of(const Accumulator& data, const GroupTable& table);

// Under covariates that are already defined. Throws InputError for a missing column or a level not among theirs.
Regressors regressors_under(Covariates covariates, const Accumulator& data, const GroupTable& table);

// The log of the sizes as a covariate, and a design with it as one column more.
Covariate log_size_of(const Blocks& states, const Blocks* copies);
std::shared_ptr<const Blocks> with_log_size(const Blocks* design, const Covariate& log_size, const Blocks& states);

}  // namespace conjugo
