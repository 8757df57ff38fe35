#pragma once

#include <Eigen/Core>
#include <functional>

namespace conjugo {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using Index = Eigen::Index;

// A function to second order about x. Outside the function's domain the value is not finite.
struct Expansion {
  Vector x;
  double value = 0;
  Vector gradient;
  Matrix hessian;

  bool is_finite() const;
  Expansion moved_by(const Vector& step) const;  // as the quadratic predicts
};

using Objective = std::function<Expansion(const Vector&)>;

struct NewtonOptions {
  Index first_free = 0;         // earlier coordinates stay fixed
  Vector max_step;              // per coordinate; it grows while such steps keep gaining
  double tolerance = 1e-8;      // on the squared length of a step in standard errors; that last step is taken unchecked
  bool first_positive = false;  // coordinate 0 must stay above zero
  int most_steps = 200;
};

// Climbs to a local maximum by damped Newton steps, which do not depend on the units of the coordinates.
Expansion maximise(const Objective& objective, Expansion start, const NewtonOptions& options);

// The same for a costly objective, with a cheap `guide` that has nearly its shape, such as a sum over a subsample. The
// guide is corrected to agree with the objective to second order, and then follows a curved ridge on its own.
Expansion maximise(const Objective& objective, const Objective& guide, Expansion start, const NewtonOptions& options);

// The ridge along one coordinate on which all later coordinates are at their maximum.
struct Ridge {
  Vector direction;  // 0 before the coordinate, and 1 at it
  double sd = 0;     // curvature^(-1/2); infinite where the ridge does not bend down
};
Ridge ridge_along(const Expansion& at, Index coordinate);

// Minus the Hessian's log determinant over the coordinates from `first` on; -infinity unless it is negative definite.
double log_information(const Expansion& at, Index first);

}  // namespace conjugo
