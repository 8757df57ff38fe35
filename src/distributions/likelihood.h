// Fitting a law by maximum likelihood.
#pragma once

#include "distributions/definition.h"

namespace conjugo {

double log_likelihood(const LawDefinition& law, const Point& parameters, const Array& x);

// Climbs from 0 in coordinates that have no ends, and over which the likelihood bends in about 1.
Point climb_likelihood(const LawDefinition& law, std::size_t coordinates,
                       const std::function<Point(const Point&)>& parameters_at, const Array& x);

// Climbs from `start` over the parameters that are `free`, for a law of one coordinate. A shape becomes infinite where
// the likelihood is no lower in that limit.
Point climb_likelihood(const LawDefinition& law, const Point& start, const std::vector<bool>& free, const Array& x);

// The rule that a parameter breaks, if any.
std::string_view broken_rule(Parameter::Kind kind, double value);

// The place of the first value that breaks one, or else the number of values.
std::size_t first_to_break(Parameter::Kind kind, std::span<const double> values);

}  // namespace conjugo
