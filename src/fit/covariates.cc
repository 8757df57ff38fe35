// Products with the vector z, which is never formed.
#include "fit/covariates.h"

#include <cmath>

namespace conjugo {
namespace {

// A covariate's column of a design, and the place of its first slope.
struct Placed {
  const double* cells;
  std::size_t first;
  bool is_factor;

  double value(std::size_t row) const { return is_factor ? std::min(cells[row], 1.0) : cells[row]; }
  std::size_t slope(std::size_t row) const {
    return first + (is_factor && cells[row] > 0 ? static_cast<std::size_t>(cells[row]) - 1 : 0);
  }
};

std::vector<Placed> placed(const std::vector<Covariate>& columns, In design) {
  std::vector<Placed> result;
  for (std::size_t j = 0, first = 0; j < columns.size(); first += columns[j++].slopes())
    result.push_back({design[j], first, columns[j].is_factor()});
  return result;
}

}  // namespace

std::size_t Covariates::slopes() const {
  std::size_t count = 0;
  for (const Covariate& column : columns) count += column.slopes();
  return count;
}

const Covariate& Covariates::of_slope(std::size_t slope) const {
  auto column = columns.begin();
  for (; slope >= column->slopes(); ++column) slope -= column->slopes();
  return *column;
}

Cells Covariates::times(In design, const double* slopes) const {
  Cells sums = Cells::Zero(static_cast<Index>(design.rows));
  for (const Placed& a : placed(columns, design)) {
    if (!a.is_factor) sums += slopes[a.first] * cells_of({a.cells, design.rows}, 0);
    for (std::size_t i = 0; a.is_factor && i < design.rows; ++i) sums.data()[i] += a.value(i) * slopes[a.slope(i)];
  }
  return sums;
}

Cells Covariates::form(In design, const double* matrix, std::size_t stride) const {
  Cells sums = Cells::Zero(static_cast<Index>(design.rows));
  const std::vector<Placed> all = placed(columns, design);
  for (std::size_t j = 0; j < all.size(); ++j) {
    for (std::size_t k = j; k < all.size(); ++k) {
      const double twice = j == k ? 1 : 2;
      if (!all[j].is_factor && !all[k].is_factor) {
        sums += twice * matrix[all[j].first * stride + all[k].first] * cells_of(design, j) * cells_of(design, k);
        continue;
      }
      for (std::size_t i = 0; i < design.rows; ++i)
        sums.data()[i] +=
            twice * all[j].value(i) * all[k].value(i) * matrix[all[j].slope(i) * stride + all[k].slope(i)];
    }
  }
  return sums;
}

void Covariates::add_sums(In design, const Cells& weights, double* cells, std::size_t stride) const {
  for (const Placed& a : placed(columns, design)) {
    if (!a.is_factor) cells[a.first * stride] += (weights * cells_of({a.cells, design.rows}, 0)).sum();
    for (std::size_t i = 0; a.is_factor && i < design.rows; ++i)
      cells[a.slope(i) * stride] += weights.data()[i] * a.value(i);
  }
}

void Covariates::add_products(In design, const Cells& weights, double* cells, std::size_t stride) const {
  const std::vector<Placed> all = placed(columns, design);
  for (std::size_t j = 0; j < all.size(); ++j) {
    for (std::size_t k = j; k < all.size(); ++k) {
      if (!all[j].is_factor && !all[k].is_factor) {
        cells[all[j].first * stride + all[k].first] += (weights * cells_of(design, j) * cells_of(design, k)).sum();
        continue;
      }
      for (std::size_t i = 0; i < design.rows; ++i)
        cells[all[j].slope(i) * stride + all[k].slope(i)] += weights.data()[i] * all[j].value(i) * all[k].value(i);
    }
  }
}

void Covariates::add_gram(In design, const Cells& weights, Matrix& gram) const {
  gram(0, 0) += weights.sum();
  add_sums(design, weights, &gram(1, 0), 1);
  add_products(design, weights, &gram(1, 1), gram.rows());
}

Matrix Covariates::gram_of(const Blocks& design, const Blocks& states) const {
  const auto size = static_cast<Index>(1 + slopes());
  Matrix gram = Matrix::Zero(size, size);
  for (std::size_t b = 0; b < design.blocks(); ++b)
    add_gram(design.block(b), (cells_of(states.block(b), 0) > 0).cast<double>(), gram);
  return gram;
}

// Cholesky's factorisation without pivoting, so that the blame falls on the later column.
const Covariate* Covariates::first_redundant(Matrix gram) const {
  const Index size = gram.rows();
  for (Index j = 0; j < size && gram(0, 0) > 0; ++j) {
    const double whole = gram(j, j);
    gram.col(j).tail(size - j) -= gram.bottomLeftCorner(size - j, j) * gram.row(j).head(j).transpose();
    if (!(gram(j, j) > 1e-9 * whole)) return &of_slope(j - 1);
    gram.col(j).tail(size - j) /= std::sqrt(gram(j, j));
  }
  return nullptr;
}

}  // namespace conjugo
