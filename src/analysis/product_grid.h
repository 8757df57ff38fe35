// Laws as weighted points, straight from their definitions, for the conformance suite.
#pragma once

#include "analysis/conjugate_state.h"

namespace conjugo {

struct Grid {
  std::vector<Point> points;
  Point weights;  // they add up to 1
  double log_mass = 0;

  double mean(const std::function<double(const Point&)>& function) const;
};

// The base times exp(-strength d(centre, mu)) for each term, where the parameter has one or two dimensions.
Grid product_grid(const Conjugate::State& state, const std::vector<Term>& terms);

// The values that a family of one coordinate gives.
Grid sampling_grid(const Family& family, double mu, double precision);

}  // namespace conjugo
