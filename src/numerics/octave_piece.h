// The positive numbers in pieces, 2^bits to an octave, so that the bits of a number find its piece.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "numerics/chebyshev.h"

namespace conjugo {

template <std::size_t Terms>  // of a polynomial on one
class OctavePieces {
 public:
  // Both ends are powers of two.
  constexpr OctavePieces(int bits, double least, double end)
      : shift_(52 - bits),
        first_(std::bit_cast<std::uint64_t>(least) >> shift_),
        count_((std::bit_cast<std::uint64_t>(end) >> shift_) - first_) {}

  constexpr std::uint64_t count() const { return count_; }

  // `count` for what is outside them all.
  std::uint64_t number_of(double x) const {
    return std::min((std::bit_cast<std::uint64_t>(x) >> shift_) - first_, count_);
  }

  // From -1 to 1: the bits below the piece's number, as the mantissa of a number in [2, 4).
  double place_of(double x) const {
    const std::uint64_t mantissa = std::bit_cast<std::uint64_t>(x) << (64 - shift_) >> 12;
    return std::bit_cast<double>(mantissa | std::bit_cast<std::uint64_t>(2.0)) - 3;
  }

  double start(std::uint64_t number) const { return std::bit_cast<double>((first_ + number) << shift_); }

  // The j-th Chebyshev point of a piece.
  double point(std::uint64_t number, std::size_t j) const {
    return std::lerp(start(number), start(number + 1), (1 + Chebyshev<Terms>::get().cosines[1][j]) / 2);
  }

 private:
  int shift_;
  std::uint64_t first_;
  std::uint64_t count_;
};

}  // namespace conjugo
