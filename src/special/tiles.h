// Polynomials in (u, v), one to a tile of the plane. A tile's coefficients lie in lines, one for each power of v, and a
// line has the powers of u.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/block.h"

namespace conjugo {

inline constexpr std::size_t kLineTerms = 8;
inline constexpr std::size_t kTileLines = 6;

// Where the rows of a block lie.
struct TilePlaces {
  std::size_t rows = 0;
  std::uint32_t thin_from = 0;                  // from this line on, a tile has only the one
  std::array<std::uint32_t, kBlockRows> lines;  // the first of each row's tile
  BlockColumn u;
  BlockColumn v;
};

struct TileValues {
  const TilePlaces& places;
  std::span<const double* const> polynomials;
  std::span<double* const> columns;  // one for each of those
};
void evaluate_tiles(const TileValues&);

// Adds each row's powers of u and v, times its copies if there are any, to the sums of its tile.
struct TilePowers {
  const TilePlaces& places;
  const double* copies;
  double* sums;
};
void add_tile_powers(const TilePowers&);

}  // namespace conjugo
