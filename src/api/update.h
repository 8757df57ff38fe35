// The parts of the `update` verb.
#pragma once

#include "api/prior.h"
#include "api/results.h"
#include "conjugo/conjugate.h"

namespace conjugo {

// Each group's row of `MeetingColumn`. A prior of infinite strength keeps its centre.
Blocks meetings(const Family& family, const Prior& prior, const Blocks& states);
Term term_in(const Blocks& meetings, std::size_t group);

// The precision of the new row that a predictive interval is for, where the options or the design fix it. Throws
// InputError if there can be no such interval.
std::optional<double> next_precision(const UpdateOptions& options, const Design& design, const GivenPrior& given);

// Adds the mean and interval of a new row's value in each group.
void add_predictive(const UpdateOptions& options, const Design& design, const GivenPrior& given, const Learned& law,
                    const Blocks& states, Table& table);

// Under the normal-inverse-gamma prior. `log_marginals` has a place for each group.
Table with_unknown_variance(const UpdateOptions& options, const Design& design, const GivenPrior& given,
                            const GroupTable& groups, double* log_marginals);

}  // namespace conjugo
