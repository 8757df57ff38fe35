// Every named law.
#pragma once

#include "distributions/definition.h"
#include "families/family.h"

namespace conjugo {

using Catalogue = std::vector<LawDefinition>;

void add_continuous_laws(Catalogue& laws);
void add_pearson_laws(Catalogue& laws);
void add_count_laws(Catalogue& laws);
void add_family_laws(Catalogue& laws);
void add_simplex_laws(Catalogue& laws);
void add_manifold_laws(Catalogue& laws);

// A law of vectors, which `complete` fills in once their length is known.
LawDefinition of_vectors(LawDefinition law, void (*complete)(LawDefinition&, std::size_t width),
                         std::size_t least_width = 2);

const Catalogue& catalogue();

// Throws InputError, with a suggestion, if no law has this name.
const LawDefinition& law_named(std::string_view name);

// The law of a new value under a family's conjugate law, by its centre, its strength and the value's precision. An
// angle is in radians.
LawDefinition predictive_law(const std::shared_ptr<const Family>& family);

// The negative binomial log probability, by shapes and the odds mean / shape.
void log_negative_binomial(std::size_t rows, const double* counts, const double* shapes, const double* odds,
                           double* values);

}  // namespace conjugo
