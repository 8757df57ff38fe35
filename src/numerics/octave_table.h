#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "core/block.h"

namespace conjugo {

// Two smooth functions of x > 0 as piecewise polynomials, eight pieces to an octave, so that the bits of x find its
// piece. Outside [2^-12, 2^28), and on a piece that the polynomial does not fit to 1e-11, both values are NaN.
class OctaveTable {
 public:
  // functions(x, values) fills two columns for one column of x. The error is relative; but if the first function is a
  // logarithm, which may pass through zero, its error is taken beside 1 at least.
  explicit OctaveTable(const std::function<void(In, Out)>& functions, bool first_is_log = false);

  void evaluate(In x, Out values) const;

 private:
  static constexpr std::size_t kTerms = 8;
  using Piece = std::array<std::array<double, 2>, kTerms>;  // coefficients of the powers of u in [-1, 1]

  static Piece interpolate(const Piece& values, bool first_is_log);

  std::vector<Piece> pieces_;  // the last one is NaN
};

}  // namespace conjugo
