// The positive numbers in pieces, eight to an octave, so that the bits of a number find its piece.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "numerics/chebyshev.h"

namespace conjugo {

struct OctavePiece {
  static constexpr std::size_t kTerms = 8;  // of a polynomial on one
  static constexpr int kShift = 52 - 3;

  static constexpr std::uint64_t number_of(double x) { return std::bit_cast<std::uint64_t>(x) >> kShift; }

  // From -1 to 1: the bits below the piece's number, as the mantissa of a number in [2, 4).
  static double place_of(double x) {
    const std::uint64_t mantissa = std::bit_cast<std::uint64_t>(x) << (64 - kShift) >> 12;
    return std::bit_cast<double>(mantissa | std::bit_cast<std::uint64_t>(2.0)) - 3;
  }

  // The j-th Chebyshev point of a piece.
  static double point(std::uint64_t number, std::size_t j) {
    return std::lerp(std::bit_cast<double>(number << kShift), std::bit_cast<double>((number + 1) << kShift),
                     (1 + Chebyshev<kTerms>::get().cosines[1][j]) / 2);
  }

  // The sum of c(k) u^k.
  template <class Coefficients>
  static double value_at(double u, Coefficients c) {
    const double uu = u * u;
    const double low = (c(0) + c(1) * u) + (c(2) + c(3) * u) * uu;
    const double high = (c(4) + c(5) * u) + (c(6) + c(7) * u) * uu;
    return low + high * (uu * uu);
  }
};

}  // namespace conjugo
