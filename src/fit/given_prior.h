// Posteriors under a prior that is given, not learned.
#pragma once

#include "fit/problem.h"

namespace conjugo {

// Adds to each group's value the terms of its log marginal likelihood that no prior touches.
void add_ledger_terms(const Design& design, const GroupTable& table, double precision, double* values);

// The prior with its precision; or, where that is to be estimated, a mixture over it. The log marginal is left out.
Learned with_precision(const Design& design, const GroupTable& table, Prior prior,
                       std::optional<double> known_precision);

// Each group's log marginal likelihood, with all its constants. `values` has room for whole blocks.
void log_marginals(const Design& design, const GroupTable& table, Prior prior, double* values);

}  // namespace conjugo
