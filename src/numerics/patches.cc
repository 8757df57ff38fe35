#include "numerics/patches.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.h"
#include "numerics/chebyshev.h"

namespace conjugo {
namespace {

constexpr int kPatchTerms = 12;
// So that patches which fail cost at most half of what computing every place would.
constexpr std::size_t kLeastCrowd = std::size_t{4} * kPatchTerms * kPatchTerms;

using Grid = Eigen::Matrix<double, kPatchTerms, kPatchTerms>;
using GridLine = Eigen::Matrix<double, kPatchTerms, 1>;

GridLine chebyshev_terms(double u) {
  GridLine terms;
  terms.head(2) << 1, u;
  for (int n = 2; n < kPatchTerms; ++n) terms[n] = 2 * u * terms[n - 1] - terms[n - 2];
  return terms;
}

struct Patches {
  std::span<const std::array<double, 2>> places;
  std::size_t count;
  const std::function<Point(double, double)>& functions;
  double tolerance;
  Point values;

  // A patch that does not fit is halved along the variable in which it fits worse.
  void cover(std::span<std::size_t> rows) {
    if (rows.size() < kLeastCrowd) return;
    std::array<double, 2> middle;
    std::array<double, 2> reach;
    for (std::size_t k = 0; k < 2; ++k) {
      const auto [low, high] = std::ranges::minmax(rows, {}, [&](std::size_t row) { return places[row][k]; });
      middle[k] = std::midpoint(places[low][k], places[high][k]);
      reach[k] = std::max(places[high][k] - middle[k], kTiny);
    }
    const std::vector<Grid> terms = fitted(middle, reach);
    std::array<double, 2> misses{};
    for (const Grid& one : terms) {
      misses[0] += one.bottomRows(2).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
      misses[1] += one.rightCols(2).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
    }
    if (misses[0] + misses[1] < tolerance) {
      return for_chunks(rows.size(), 4096, [&](std::size_t begin, std::size_t end) {
        for (const std::size_t row : rows.subspan(begin, end - begin)) {
          const GridLine first = chebyshev_terms((places[row][0] - middle[0]) / reach[0]);
          const GridLine second = chebyshev_terms((places[row][1] - middle[1]) / reach[1]);
          for (std::size_t j = 0; j < count; ++j) values[row * count + j] = first.dot(terms[j].lazyProduct(second));
        }
      });
    }
    const std::size_t k = misses[1] > misses[0] ? 1 : 0;
    const std::size_t half = rows.size() / 2;
    std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](std::size_t row) { return places[row][k]; });
    cover(rows.first(half));
    cover(rows.subspan(half));
  }

  std::vector<Grid> fitted(std::array<double, 2> middle, std::array<double, 2> reach) const {
    const auto& cosines = Chebyshev<kPatchTerms>::get().cosines;
    std::vector<Grid> grids(count);
    for_chunks(kPatchTerms, 1, [&](std::size_t i, std::size_t /*end*/) {
      for (int j = 0; j < kPatchTerms; ++j) {
        const Point own = functions(middle[0] + reach[0] * cosines[1][i], middle[1] + reach[1] * cosines[1][j]);
        for (std::size_t k = 0; k < count; ++k) grids[k](static_cast<Eigen::Index>(i), j) = own[k];
      }
    });
    const Grid transform = Grid::NullaryExpr(
        [&](Eigen::Index n, Eigen::Index j) { return cosines[n][j] * (n > 0 ? 2 : 1) / kPatchTerms; });
    for (Grid& grid : grids) grid = Grid(transform.lazyProduct(grid)).lazyProduct(transform.transpose()).eval();
    return grids;
  }
};

}  // namespace

Point interpolated(std::span<const std::array<double, 2>> places, std::size_t count,
                   const std::function<Point(double, double)>& functions, double tolerance) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < places.size(); ++row) {
    if (std::isfinite(places[row][0] + places[row][1])) rows.push_back(row);
  }
  Patches patches{places, count, functions, tolerance, Point(places.size() * count, kUndefined)};
  patches.cover(rows);
  return std::move(patches.values);
}

}  // namespace conjugo
