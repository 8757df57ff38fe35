#include "numerics/factors.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>

namespace conjugo {

Matrix solve_square(const Matrix& matrix, const Matrix& sides) { return matrix.partialPivLu().solve(sides); }

Vector solve_symmetric(const Matrix& matrix, const Vector& side) { return matrix.ldlt().solve(side); }

Vector least_squares(const Matrix& matrix, const Vector& side) { return matrix.colPivHouseholderQr().solve(side); }

double determinant_of(const Matrix& matrix) { return matrix.partialPivLu().determinant(); }

Matrix symmetric_inverse(const Matrix& matrix) {
  return matrix.ldlt().solve(Matrix(Matrix::Identity(matrix.rows(), matrix.rows())));
}

std::optional<Matrix> positive_inverse(const Matrix& matrix) {
  const Vector scale = matrix.diagonal().cwiseSqrt().cwiseInverse();
  const Eigen::LDLT<Matrix> factors(Matrix(scale.asDiagonal() * matrix * scale.asDiagonal()));
  if (!scale.allFinite() || !factors.vectorD().allFinite() || !(factors.vectorD().minCoeff() > 1e-13))
    return std::nullopt;
  return scale.asDiagonal() * factors.solve(Matrix(scale.asDiagonal()));
}

Matrix root_of_covariance(const Matrix& covariance) {
  const Eigen::LDLT<Matrix> factors(covariance);
  const Matrix scaled = Matrix(factors.matrixL()) * factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal();
  return factors.transpositionsP().transpose() * scaled;
}

Axes eigen_axes(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Axes singular_axes(const Matrix& matrix) {
  const Eigen::JacobiSVD<Matrix, Eigen::ComputeFullV> svd(matrix);
  return {svd.singularValues(), svd.matrixV()};
}

}  // namespace conjugo
