// Two smooth functions of two shapes, as polynomials in their logs on tiles of an octave by an octave.
#if defined(CONJUGO_LAWS_SHAPE_TABLE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_SHAPE_TABLE_INL_H_
#undef CONJUGO_LAWS_SHAPE_TABLE_INL_H_
#else
#define CONJUGO_LAWS_SHAPE_TABLE_INL_H_
#endif

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "numerics/chebyshev.h"
#include "special/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// A tile is made when a row first falls on it. Outside [2^-6, 2^34), and on a tile that the polynomial does not fit to
// about 3e-11 of a beta law's width, both values are NaN.
class ShapeTable {
 public:
  // functions(shapes, values) fills two columns for two columns.
  explicit ShapeTable(std::function<void(In, Out)> functions)
      : functions_(std::move(functions)), slots_(kOctaves * kOctaves) {}

  void evaluate(In shapes, Out values) const {
    for (Cursor at(shapes.rows); at; ++at) {
      for (std::size_t k = 0; k < 2; ++k)
        at.store(values[k], log(max(at.load(shapes[k]), kTiny)) * std::numbers::log2e - kFirstOctave);
    }
    for (std::size_t row = 0; row < shapes.rows; ++row) {
      const double first = values[0][row];
      const double second = values[1][row];
      values[0][row] = values[1][row] = kUndefined;
      if (!(first >= 0 && first < kOctaves && second >= 0 && second < kOctaves)) continue;
      const int i = static_cast<int>(first);
      const int j = static_cast<int>(second);
      const Tile& tile = tile_at(i, j);
      const double u = 2 * (first - i) - 1;
      const double v = 2 * (second - j) - 1;
      Line line = tile.back();
#pragma GCC unroll 16
      for (std::size_t n = kTerms - 1; n-- > 0;) {
        for (std::size_t k = 0; k < line.size(); ++k) line[k] = line[k] * u + tile[n][k];
      }
      for (std::size_t f = 0; f < 2; ++f) {
        double even = 0;
        double odd = 0;
        for (std::size_t n = kTerms; n > 0; n -= 2) {
          even = even * (v * v) + line[2 * (n - 2) + f];
          odd = odd * (v * v) + line[2 * (n - 1) + f];
        }
        values[f][row] = even + v * odd;
      }
    }
  }

 private:
  static constexpr std::size_t kTerms = 10;
  static constexpr std::size_t kOctaves = 40;
  static constexpr double kFirstOctave = -6;

  using Line = std::array<double, 2 * kTerms>;  // by the power of v, then the function
  using Tile = std::array<Line, kTerms>;        // by the power of u

  struct Slot {
    std::once_flag made;
    std::atomic<const Tile*> ready = nullptr;
    std::unique_ptr<Tile> tile;
  };

  HWY_INLINE const Tile& tile_at(std::size_t i, std::size_t j) const {
    Slot& slot = slots_[i * kOctaves + j];
    if (HWY_UNLIKELY(slot.ready.load(std::memory_order_acquire) == nullptr)) {
      std::call_once(slot.made, [&] { slot.ready = (slot.tile = make_tile(i, j)).get(); });
    }
    return *slot.tile;
  }

  std::unique_ptr<Tile> make_tile(std::size_t i, std::size_t j) const {
    const auto& chebyshev = Chebyshev<kTerms>::get();
    Scratch scratch(4);
    const Out block = scratch.view(kTerms * kTerms);
    const auto shape = [&](std::size_t octave, std::size_t node) {
      return std::exp2(kFirstOctave + static_cast<double>(octave) + (1 + chebyshev.cosines[1][node]) / 2);
    };
    for (std::size_t row = 0; row < block.rows; ++row) {
      block[0][row] = shape(i, row / kTerms);
      block[1][row] = shape(j, row % kTerms);
    }
    functions_(block, block.from(2));
    auto tile = std::make_unique<Tile>();
    for (std::size_t f = 0; f < 2; ++f) {
      double left_out = 0;
      std::array<std::array<double, kTerms>, kTerms> across{};
      for (std::size_t node = 0; node < kTerms; ++node) {
        const auto [powers, last] =
            chebyshev.interpolate([&](std::size_t k) { return block[2 + f][node * kTerms + k]; });
        across[node] = powers;
        left_out = std::max(left_out, last);
      }
      for (std::size_t n = 0; n < kTerms; ++n) {
        const auto [powers, last] = chebyshev.interpolate([&](std::size_t node) { return across[node][n]; });
        for (std::size_t m = 0; m < kTerms; ++m) (*tile)[m][2 * n + f] = powers[m];
        left_out = std::max(left_out, last);
      }
      // The first term left out is about a thirtieth of the last one kept.
      const double width = std::sqrt(1 / block[0][0] + 1 / block[1][0]);
      if (!(left_out <= 8e-10 * std::min(width, 1.0))) (*tile)[0][f] = kUndefined;
    }
    return tile;
  }

  std::function<void(In, Out)> functions_;
  mutable std::vector<Slot> slots_;
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
