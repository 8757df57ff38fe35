// What needs a matrix factored. Each of Eigen's methods takes ten seconds or more to compile, so they are all here.
#pragma once

#include <optional>

#include "numerics/newton.h"

namespace conjugo {

// The x of matrix x = sides.
Matrix solve_square(const Matrix& matrix, const Matrix& sides);
Vector solve_symmetric(const Matrix& matrix, const Vector& side);
Vector least_squares(const Matrix& matrix, const Vector& side);

double determinant_of(const Matrix& matrix);
Matrix symmetric_inverse(const Matrix& matrix);

// Nothing if the matrix is not positive definite, to rounding and whatever its units.
std::optional<Matrix> positive_inverse(const Matrix& matrix);

// The R of covariance = R R', which may be singular.
Matrix root_of_covariance(const Matrix& covariance);

struct Axes {
  Vector values;
  Matrix vectors;  // a column for each
};
Axes eigen_axes(const Matrix& symmetric);  // from the least value up
Axes singular_axes(const Matrix& matrix);  // from the greatest down, with all the right vectors

}  // namespace conjugo
