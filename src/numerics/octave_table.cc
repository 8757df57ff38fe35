#include "numerics/octave_table.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/constants.h"
#include "core/parallel.h"
#include "numerics/chebyshev.h"

namespace conjugo {
namespace {

constexpr int kShift = 52 - 3;  // what is left of a double's bits numbers its piece
constexpr std::uint64_t kFirst = std::bit_cast<std::uint64_t>(0x1p-12) >> kShift;
constexpr std::uint64_t kPieces = (std::bit_cast<std::uint64_t>(0x1p28) >> kShift) - kFirst;

double start_of(std::uint64_t piece) { return std::bit_cast<double>((kFirst + piece) << kShift); }

}  // namespace

OctaveTable::Piece OctaveTable::interpolate(const Piece& values) {
  const auto& chebyshev = Chebyshev<kTerms>::get();
  Piece piece{};
  for (std::size_t f = 0; f < 2; ++f) {
    const auto [powers, last] = chebyshev.interpolate([&](std::size_t j) { return values[j][f]; });
    for (std::size_t i = 0; i < kTerms; ++i) piece[i][f] = powers[i];
    // The first term left out is about a thirtieth of the last one kept.
    if (!(last <= 3e-10 * std::abs(powers[0]))) piece[0][f] = kUndefined;
  }
  return piece;
}

OctaveTable::OctaveTable(const std::function<void(In, Out)>& functions) : pieces_(kPieces + 1) {
  const auto& points = Chebyshev<kTerms>::get().cosines[1];
  for_chunks(kPieces, kBlockRows / kTerms, [&](std::size_t begin, std::size_t end) {
    Scratch scratch(3);
    const Out block = scratch.view((end - begin) * kTerms);
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::size_t piece = begin + row / kTerms;
      block[0][row] = std::lerp(start_of(piece), start_of(piece + 1), (1 + points[row % kTerms]) / 2);
    }
    functions(block, block.from(1));
    for (std::size_t row = 0; row < block.rows; ++row) {
      pieces_[begin + row / kTerms][row % kTerms] = {block[1][row], block[2][row]};
    }
    for (std::size_t piece = begin; piece < end; ++piece) pieces_[piece] = interpolate(pieces_[piece]);
  });
  pieces_.back()[0] = {kUndefined, kUndefined};
}

void OctaveTable::evaluate(In x, Out values) const {
  for (std::size_t row = 0; row < x.rows; ++row) {
    const auto bits = std::bit_cast<std::uint64_t>(x[0][row]);
    const Piece& c = pieces_[std::min((bits >> kShift) - kFirst, kPieces)];
    // The bits below the piece's number, as the mantissa of a number in [2, 4).
    const double u = std::bit_cast<double>((bits << (64 - kShift) >> 12) | std::bit_cast<std::uint64_t>(2.0)) - 3;
    const double uu = u * u;
    for (std::size_t f = 0; f < 2; ++f) {
      const double low = (c[0][f] + c[1][f] * u) + (c[2][f] + c[3][f] * u) * uu;
      const double high = (c[4][f] + c[5][f] * u) + (c[6][f] + c[7][f] * u) * uu;
      values[f][row] = low + high * (uu * uu);
    }
  }
}

}  // namespace conjugo
