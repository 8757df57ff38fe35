#include "special/tiles.h"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "special/tiles.cc"
#include <hwy/foreach_target.h>

#include "special/dispatch.h"
#include "special/real-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

// A vector holds terms of one row, and not one term of many rows, which would have to be gathered.
static_assert(kLineTerms % kLanes == 0);

// u^first, u^(first + 1) and so on.
HWY_INLINE Real powers_of(Real u, std::size_t first) {
  static constexpr std::array<double, kLineTerms> kOnes{0, 1, 0, 1, 0, 1, 0, 1};
  static constexpr std::array<double, kLineTerms> kTwos{0, 0, 1, 1, 0, 0, 1, 1};
  static constexpr std::array<double, kLineTerms> kFours{0, 0, 0, 0, 1, 1, 1, 1};
  return select(lanes_at(&kOnes[first]) > 0, u, 1) * select(lanes_at(&kTwos[first]) > 0, u * u, 1) *
         select(lanes_at(&kFours[first]) > 0, square(u * u), 1);
}

// Each row's terms, summed over the lines of its tile.
template <std::size_t Lines>
HWY_INLINE Real over_lines(const double* terms, Real v) {
  if constexpr (Lines == 1) {
    return lanes_at(terms);
  } else if constexpr (Lines == 2) {
    return lanes_at(terms) + v * lanes_at(terms + kLineTerms);
  } else {
    return over_lines<2>(terms, v) + v * v * over_lines<Lines - 2>(terms + 2 * kLineTerms, v);
  }
}

// In short loops, since one long chain for each row would leave the processor waiting.
void evaluate_tiles_on_target(const TileValues& task) {
  const TilePlaces& places = task.places;
  const std::size_t rows = places.rows;
  const Cursor whole(kLanes);
  std::array<std::array<double, kLineTerms>, kBlockRows> powers;
  std::array<std::array<double, kPartLanes>, kBlockRows> sums;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < kLineTerms; k += kLanes) whole.store(&powers[row][k], powers_of(places.u[row], k));
  }
  for (std::size_t j = 0; j < task.columns.size(); ++j) {
    const double* const polynomials = task.polynomials[j];
    for (std::size_t row = 0; row < rows; ++row) {
      const double* const terms = polynomials + places.lines[row] * kLineTerms;
      const bool is_thin = places.lines[row] >= places.thin_from;
      Real total = -0.0;
      for (std::size_t k = 0; k < kLineTerms; k += kLanes) {
        total += lanes_at(&powers[row][k]) *
                 (is_thin ? over_lines<1>(terms + k, 0) : over_lines<kTileLines>(terms + k, places.v[row]));
      }
      hn::StoreU(sum_of_parts(total), Tag(), sums[row].data());
    }
    double* const column = task.columns[j];
    for (std::size_t row = 0; row < rows; ++row) column[row] = std::reduce(sums[row].begin(), sums[row].end(), -0.0);
  }
}

void add_tile_powers_on_target(const TilePowers& task) {
  const auto& [places, copies, sums] = task;
  const Cursor whole(kLanes);
  for (std::size_t row = 0, rows = places.rows; row < rows; ++row) {
    const std::size_t lines = places.lines[row] < places.thin_from ? kTileLines : 1;
    for (std::size_t k = 0; k < kLineTerms; k += kLanes) {
      Real powers = powers_of(places.u[row], k) * (copies == nullptr ? 1 : copies[row]);
      double* terms = sums + places.lines[row] * kLineTerms + k;
      for (std::size_t line = 0; line < lines; ++line, terms += kLineTerms, powers *= places.v[row])
        whole.store(terms, lanes_at(terms) + powers);
    }
  }
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(void, evaluate_tiles, TileValues)
CONJUGO_DISPATCH(void, add_tile_powers, TilePowers)
