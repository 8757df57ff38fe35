// What the rows within groups say about their precision: that it is overstated, or that it differs between groups.
#pragma once

#include <memory>
#include <optional>

#include "conjugo/model.h"
#include "summary/design.h"
#include "summary/group_table.h"

namespace conjugo {

// What the test of dispersion adds up over the groups.
Point dispersion_sums(const Design& design, const GroupTable& table);

// The ratio of the variance within groups to the family's, if it is clearly above 1; else 1.
double dispersion_of(const Design& design, const GroupTable& table);

std::shared_ptr<const GroupTable> with_dispersion(const Family& family, const GroupTable& table, double dispersion);

// Whether each group can have a precision of its own.
bool has_spreads(const Design& design);

// Each group's variance, as a table of the variance family.
std::pair<Design, std::shared_ptr<const GroupTable>> as_variances(const Design& design, const GroupTable& table);

// The prior of the groups' own variances, and what it gains in log likelihood over a common one.
struct Spreads {
  Component prior;
  double gain = 0;
};

// Nothing unless it is `forced`, or the data reject a common spread.
std::optional<Spreads> spreads_of(const Design& design, const GroupTable& table, bool forced, std::uint64_t seed);

// Each group's rows with its own precision. That precision is uncertain, and `shapes` has its gamma law's shape.
struct OwnSpreads {
  std::shared_ptr<const GroupTable> table;
  std::shared_ptr<const Blocks> shapes;
};
OwnSpreads with_spreads(const Design& design, const GroupTable& table, const Component& prior);

// The precision that stands in a state is the reciprocal of the mean variance: this share of the mean precision.
inline double plug_in_share(double shape) { return std::max(1 - 1 / shape, 0.25); }

}  // namespace conjugo
