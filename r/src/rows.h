// R's numbers as the library's arrays.
#pragma once

#include <cpp11.hpp>

#include "bridge/bridge.h"

namespace conjugo::r {

// In R's order, and not copied if they are doubles.
Array doubles_of(SEXP numbers);

// Of a matrix that is stored row by row.
Array transposed(const Array& matrix, std::size_t height, std::size_t width);

// A matrix, row by row.
Array rows_of(SEXP matrix);

// A law's values and parameters under R's recycling, each with one row or all of them; or nothing if any has none. A
// vector has a row of its matrix. The longest gives the rows, unless they are `wanted`.
List recycled(std::span<const SEXP> arguments, const int* is_vector, std::optional<std::size_t> wanted);

}  // namespace conjugo::r
