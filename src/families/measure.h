// Base measures, and the conjugate laws of one coordinate that they give by quadrature.
#pragma once

#include "families/family.h"
#include "numerics/density.h"

namespace conjugo {

struct Measure {
  std::string name;
  std::optional<Base> closed;  // where its conjugate laws are those of the default base
  bool is_swapped = false;     // the dual coordinates are those of the swapped chart
  // For a point of one coordinate.
  Function log_density;
  std::vector<Peak> peaks;
};

std::vector<std::string> base_names();

// A base by its name, or by a formula for its density in x; an empty text is the family's default. `unit` takes a point
// to the formula's x. Throws InputError, with the reason, for a base that the family does not have.
Measure measure_of(const Family& family, const std::string& text, double unit = 1);

Measure measure_from(const Family& family, std::string name, Function log_density);

// A named base, or nothing.
std::optional<Measure> measure_if_any(const Family& family, const std::string& name);

// The only density that could be the canonical base, whether or not it is.
Measure canonical_candidate(const Maps& maps);

// Whether two measures differ only by a factor.
bool same_measure(const Measure& a, const Measure& b, Range range);

// d(x, mu) as a function of mu, or of x.
BatchFunction deviance_from(const Family& family, double x);
BatchFunction deviance_to(const Family& family, double mu);

// exp(-strength d(centre, mu)) times the base. A periodic range is cut opposite `middle`, or else the centre. The
// family and the base must outlive it.
Density conjugate_density(const Family& family, const Measure& base, double centre, double strength,
                          double tolerance = 1e-10, std::optional<double> middle = std::nullopt);

// Points spread over a range, at which a property of the whole range is tried.
Point probes_of(Range range);

}  // namespace conjugo
