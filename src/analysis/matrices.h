// Between the public arrays and Eigen.
#pragma once

#include <fmt/format.h>

#include <optional>

#include "conjugo/array.h"
#include "conjugo/error.h"
#include "numerics/differences.h"
#include "numerics/factors.h"

namespace conjugo {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Eigen::Map<const RowMatrix> to_matrix(const Array& array) {
  return {array.cells().data(), static_cast<Index>(array.rows()), static_cast<Index>(array.width())};
}

// Throws InputError unless the cells are just so many.
inline Matrix to_matrix(std::span<const double> cells, Index rows, Index columns, std::string_view what) {
  if (std::ssize(cells) != rows * columns)
    throw InputError(fmt::format("{} must be {} by {}, and it has {} numbers.", what, rows, columns, cells.size()));
  return Eigen::Map<const RowMatrix>(cells.data(), rows, columns);
}

inline Array to_array(const RowMatrix& matrix) {
  return {Point(matrix.data(), matrix.data() + matrix.size()), static_cast<std::size_t>(matrix.cols())};
}

inline Matrix required_inverse(const Matrix& matrix, std::string_view what) {
  if (std::optional<Matrix> inverse = matrix.rows() == matrix.cols() ? positive_inverse(matrix) : std::nullopt)
    return *inverse;
  throw InputError(fmt::format("{} must be a positive definite matrix.", what));
}

// First steps for differences in a parameter whose scale is not known.
inline Vector steps_for(const Vector& theta) {
  return theta.unaryExpr([](double x) { return std::abs(x) > 1e-3 ? 0.05 * std::abs(x) : 0.05; });
}

}  // namespace conjugo
