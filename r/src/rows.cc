#include "rows.h"

#include <algorithm>

#include "conjugo/error.h"
#include "core/buffer.h"
#include "core/parallel.h"

namespace conjugo::r {
namespace {

Array rows_of_argument(SEXP argument, bool is_vector) {
  if (Rf_inherits(argument, "data.frame") == TRUE)
    return rows_of_argument(cpp11::sexp(cpp11::package("base")["as.matrix"](argument)), is_vector);
  if (Rf_xlength(argument) == 0) return std::vector<double>();
  if (Rf_isNumeric(argument) == FALSE) throw InputError("a law's values and parameters must be numbers.");
  if (is_vector && Rf_isMatrix(argument) == TRUE) return rows_of(argument);
  const Array cells = doubles_of(argument);
  return {cells.cells(), is_vector ? cells.size() : 1, cells.owner()};
}

}  // namespace

// Guarding against a jump takes longer than a small call's work, and plain doubles need none.
Array doubles_of(SEXP numbers) {
  const bool is_plain = TYPEOF(numbers) == REALSXP && ALTREP(numbers) == 0;
  const auto doubles =
      std::make_shared<cpp11::sexp>(is_plain ? numbers : cpp11::safe[Rf_coerceVector](numbers, REALSXP));
  const double* const cells = is_plain ? REAL_RO(numbers) : cpp11::safe[REAL_RO](*doubles);
  return {{cells, static_cast<std::size_t>(Rf_xlength(numbers))}, 1, doubles};
}

Array transposed(const Array& matrix, std::size_t height, std::size_t width) {
  const auto cells = std::make_shared<Buffer<double>>(matrix.size());
  for_chunks(width, 1 + (1 << 16) / (height + 1), [&](std::size_t begin, std::size_t end) {
    for (std::size_t j = begin; j < end; ++j) {
      for (std::size_t i = 0; i < height; ++i) (*cells)[j * height + i] = matrix[i * width + j];
    }
  });
  return {{cells->data(), matrix.size()}, height, cells};
}

Array rows_of(SEXP matrix) { return transposed(doubles_of(matrix), Rf_ncols(matrix), Rf_nrows(matrix)); }

List recycled(std::span<const SEXP> arguments, const int* is_vector, std::optional<std::size_t> wanted) {
  std::vector<Array> arrays;
  arrays.reserve(arguments.size());
  for (std::size_t j = 0; j < arguments.size(); ++j)
    arrays.push_back(rows_of_argument(arguments[j], is_vector[j] != 0));
  const std::size_t rows = wanted.value_or(std::ranges::max_element(arrays, {}, &Array::rows)->rows());
  if (rows == 0 || std::ranges::contains(arrays, 0, &Array::size)) return {};
  List values;
  for (Array& array : arrays) {
    if (array.rows() != 1 && array.rows() != rows) {
      std::vector<double> again(rows * array.width());
      for (std::size_t i = 0; i < again.size(); ++i) again[i] = array[i % array.size()];
      array = {std::move(again), array.width()};
    }
    values.emplace_back(Matrix{array});
  }
  return values;
}

}  // namespace conjugo::r
