#include "numerics/octave_table.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/constants.h"
#include "core/parallel.h"
#include "numerics/octave_piece.h"

namespace conjugo {
namespace {

constexpr OctavePieces<8> kPieces(3, 0x1p-12, 0x1p28);

}  // namespace

OctaveTable::Piece OctaveTable::interpolate(const Piece& values, bool first_is_log) {
  const auto& chebyshev = Chebyshev<kTerms>::get();
  Piece piece{};
  for (std::size_t f = 0; f < 2; ++f) {
    const auto [powers, last] = chebyshev.interpolate([&](std::size_t j) { return values[j][f]; });
    for (std::size_t i = 0; i < kTerms; ++i) piece[i][f] = powers[i];
    // The first term left out is about a thirtieth of the last one kept.
    if (!(last <= 3e-10 * std::max(std::abs(powers[0]), first_is_log && f == 0 ? 1.0 : 0.0))) piece[0][f] = kUndefined;
  }
  return piece;
}

OctaveTable::OctaveTable(const std::function<void(In, Out)>& functions, bool first_is_log)
    : pieces_(kPieces.count() + 1) {
  static_assert(std::is_same_v<decltype(kPieces), const OctavePieces<kTerms>>);
  for_chunks(kPieces.count(), kBlockRows / kTerms, [&](std::size_t begin, std::size_t end) {
    Scratch scratch(3);
    const Out block = scratch.view((end - begin) * kTerms);
    for (std::size_t row = 0; row < block.rows; ++row)
      block[0][row] = kPieces.point(begin + row / kTerms, row % kTerms);
    functions(block, block.from(1));
    for (std::size_t row = 0; row < block.rows; ++row) {
      pieces_[begin + row / kTerms][row % kTerms] = {block[1][row], block[2][row]};
    }
    for (std::size_t piece = begin; piece < end; ++piece) pieces_[piece] = interpolate(pieces_[piece], first_is_log);
  });
  pieces_.back()[0] = {kUndefined, kUndefined};
}

void OctaveTable::evaluate(In x, Out values) const {
  for (std::size_t row = 0; row < x.rows; ++row) {
    const Piece& c = pieces_[kPieces.number_of(x[0][row])];
    const double u = kPieces.place_of(x[0][row]);
    const double uu = u * u;
    std::array<double, 2> both;  // in one vector
    for (std::size_t f = 0; f < 2; ++f) {
      const double low = (c[0][f] + c[1][f] * u) + (c[2][f] + c[3][f] * u) * uu;
      const double high = (c[4][f] + c[5][f] * u) + (c[6][f] + c[7][f] * u) * uu;
      both[f] = low + high * (uu * uu);
    }
    for (std::size_t f = 0; f < 2; ++f) values[f][row] = both[f];
  }
}

}  // namespace conjugo
