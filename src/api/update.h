// The parts of the `update` verb.
#pragma once

#include "api/prior.h"
#include "api/results.h"
#include "conjugo/conjugate.h"

namespace conjugo {

// Each group's row of `MeetingColumn`. A prior of infinite strength keeps its centre.
Blocks meetings(const Family& family, const Prior& prior, const Blocks& states);

// The precision of the new row that a predictive interval is for, where the options or the design fix it. Throws
// InputError if there can be no such interval.
std::optional<double> next_precision(const UpdateOptions& options, const Design& design, const GivenPrior& given);

// Throws InputError unless a new row can have this precision.
void validate_next_precision(double precision, const Design& design);

// That of every row, where no column gives it; or none, where it is estimated.
Point fixed_sizes(const Design& design);

// Adds the mean and interval of a new row's value in each group. `sizes` is as for `next_rows`.
void add_next_rows(const WholeFit& fit, const Point& sizes, double level, Table& table);

// Under the normal-inverse-gamma prior. `log_marginals` has a place for each group.
Table with_unknown_variance(const UpdateOptions& options, const Design& design, const GivenPrior& given,
                            const GroupTable& groups, double* log_marginals);

}  // namespace conjugo
