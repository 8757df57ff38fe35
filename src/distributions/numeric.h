// What a law has no formula for, from its log density: by quadrature, or for counts by sums and searches.
#pragma once

#include <utility>

#include "distributions/definition.h"
#include "numerics/density.h"

namespace conjugo {

// The law must outlive it.
BatchFunction log_density_of(const LawDefinition& law, Row row);

class NumericLaw {
 public:
  NumericLaw(const LawDefinition& law, Row row);

  // A mixture, whose rows have these weights.
  NumericLaw(const LawDefinition& law, Parameters members, std::span<const double> weights);

  std::pair<double, double> tails(double x) const;
  double quantile(double tail, bool upper) const;
  double mean(const BatchFunction& function) const;

 private:
  NumericLaw(const LawDefinition& law, Row typical, const BatchFunction& log_density);

  Density density_;
  double atom_ = 0;
  double rest_ = 1;
};

// Calls visit(row, law) for each row, and integrates anew only where the parameters change.
void for_numeric_laws(const LawDefinition& law, Parameters laws,
                      const std::function<void(std::size_t, const NumericLaw&)>& visit);

// The log of a tail that underflows.
double log_far_tail(const LawDefinition& law, Row row, double x, bool upper);

std::pair<double, double> count_tails(const LawDefinition& law, Row row, double count);
void count_quantiles(const LawDefinition& law, Parameters laws, const double* tail, bool upper, double* x);
double count_expectation(const LawDefinition& law, Row row, const BatchFunction& function);

// The log of the sum of the probabilities from `count` on, upwards or downwards, until they are negligible.
double log_count_tail(const LawDefinition& law, Row row, double count, bool upper);

}  // namespace conjugo
