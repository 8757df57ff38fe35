// Special functions on a block's column, for code that is compiled only once.
#pragma once

#include <span>

namespace conjugo {

struct BesideMean {
  std::span<const double> x;  // above 0
  double mean;
};

// The sum of x / mean - 1 - log(x / mean), with all its digits where the values are near the mean.
double sum_of_log_gaps(const BesideMean&);

// The least and the greatest; NaN if any value is. It reads nothing past the values' end.
struct Extremes {
  double least;
  double greatest;
};
Extremes extremes_of(const std::span<const double>&);

// Of those sizes in a block's column that are above 0. None may be subnormal.
struct Sizes {
  double count;
  double sum;
  double sum_of_logs;
  double least;
  double greatest;
};
Sizes sizes_of(const std::span<const double>&);

struct TwoColumns {
  const double* first;
  const double* second;
  std::size_t rows;
};
double dot(const TwoColumns&);

// Replaces each value with its exponential.
void exponentiate(const std::span<double>&);

// Columns of a block. Each row's logs become shares that add up to 1, none less than e^-80 of the greatest.
struct LogWeights {
  std::span<double* const> columns;
  std::size_t rows;
  double* log_totals;
};
void normalise_logs(const LogWeights&);

}  // namespace conjugo
