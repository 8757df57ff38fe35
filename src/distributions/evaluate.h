// Any law's functions on a block, at any point: outside the support, at its ends, and where the law has no formula.
#pragma once

#include "distributions/definition.h"

namespace conjugo {

void log_density(const LawDefinition& law, Parameters laws, In x, double* values);
void tails(const LawDefinition& law, Parameters laws, const double* x, double* lower, double* upper);
void log_tail(const LawDefinition& law, Parameters laws, const double* x, bool upper, double* values);
void probabilities(const LawDefinition& law, Parameters laws, In ends, double* values);  // between two columns
void quantiles(const LawDefinition& law, Parameters laws, const double* tail, bool upper, double* x);
void draw(const LawDefinition& law, Parameters laws, Random& random, Out values);

double expectation(const LawDefinition& law, Row row, const BatchFunction& function);

// The mean, variance, skewness or kurtosis.
double moment(const LawDefinition& law, Row row, int order, std::size_t coordinate);
double entropy(const LawDefinition& law, Row row);

}  // namespace conjugo
