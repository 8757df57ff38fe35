// What estimates are made from.
#pragma once

#include "distributions/definition.h"
#include "families/family.h"

namespace conjugo {

// Copies rows of an array into the columns of a block, or repeats its only row.
void load_rows(const Array& array, std::size_t first, Out block);

// The means over the rows of what add(block, sums) adds up.
Point average(const Array& x, std::size_t count, const std::function<void(In, std::span<double>)>& add);

struct SampleMoments {
  double mean = 0;
  double variance = 0;  // over the number of values
  double skewness = 0;
  double kurtosis = 0;
  double least = 0;
  double greatest = 0;
};

SampleMoments moments_of(const Array& x);
Point column_means(const Array& x);

// Half the distance between the quartiles, and the median: a start that heavy tails do not spoil.
Peak robust_bulk(const Array& x);

// The maximum-likelihood centre and precision of a family's sampling law, one after the other.
Point fit_sampling_law(const Family& family, const Array& x);

// The maximum-likelihood Dirichlet parameters. One column is a share, and stands for its complement too.
Point fit_dirichlet(const Array& x);

}  // namespace conjugo
