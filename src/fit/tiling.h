// Cuts the plane of the states (size, value) into tiles. They depend on the family and the prior, and on no table.
#pragma once

#include <optional>

#include "core/constants.h"
#include "families/family.h"
#include "numerics/octave_piece.h"
#include "special/tiles.h"

namespace conjugo {

// A thin tile is one whole count, or the value 0, over an eighth of an octave of sizes. A broad one spans an octave of
// sizes, and values that are one marginal sd wide near the prior's centre and wider further out.
class Tiling {
 public:
  static bool suits(const Family& family);
  static bool is_exact_on_counts(const Family& family);  // so that thin tiles serve any conjugate prior, to 1e-12

  // With no prior there are only thin tiles, and there are none outside `sizes`. A broad tile is halved both ways so
  // many times, and a thin one half as often.
  Tiling(const Family& family, const std::optional<Prior>& about, Range sizes, int halvings);

  // The broad tiles come first.
  std::uint32_t broad() const { return broad_sizes_.count() * 2 * reaches_.count(); }
  std::uint32_t count() const { return broad() + thin_sizes_.count() * counts_; }
  std::size_t lines_of(std::uint32_t tile) const { return tile < broad() ? kTileLines : 1; }

  // Leaves each row's tile in the place of its line; or `count`, if it has none.
  void locate(In states, TilePlaces& places) const;

  // The states at a tile's Chebyshev points, line by line.
  void points(std::uint32_t tile, Out states) const;

 private:
  bool locate_thin(In states, TilePlaces& places) const;  // whether every row has such a value
  void locate_broad(In states, TilePlaces& places) const;

  const Family& family_;
  bool is_positive_;      // and so measured by its ratio to the centre; a rate, by that of its odds
  std::uint32_t counts_;  // the values below it have thin tiles, if they are whole
  Range sizes_;
  OctavePieces<kLineTerms> thin_sizes_;
  OctavePieces<kLineTerms> broad_sizes_;  // over the prior's strength
  OctavePieces<kTileLines> reaches_;
  double centre_ = kUndefined;
  double size_unit_ = kUndefined;
  std::vector<double> inverse_sds_;  // by broad size
};

}  // namespace conjugo
