#include "fit/grid_estimates.h"

#include <cmath>
#include <ranges>

#include "core/parallel.h"
#include "fit/samples.h"
#include "fit/state_grid.h"

namespace conjugo {
namespace {

using Field = double* EstimateColumns::*;
constexpr std::array kFields{&EstimateColumns::estimate, &EstimateColumns::sd, &EstimateColumns::lower,
                             &EstimateColumns::upper, &EstimateColumns::shrinkage};

// Room for some columns.
struct OwnColumns : EstimateColumns {
  OwnColumns(std::span<const Field> columns, std::size_t rows) : cells_(kFields.size() * (rows + kBlockRows)) {
    for (const auto& [j, column] : std::views::enumerate(columns)) this->*column = &cells_[j * (rows + kBlockRows)];
  }

 private:
  Buffer<double> cells_;
};

// An error is measured by the posterior's sd, or by the distance to an end of the range if that is less. An interval's
// ends may have ten times as much, which is how closely they are solved in bulk.
std::vector<std::vector<double>> polynomials_for(const GridEstimates& task, const StateGrid& grid,
                                                 const std::vector<Field>& columns) {
  std::vector<Field> with_sd = columns;
  if (!std::ranges::contains(columns, &EstimateColumns::sd)) with_sd.push_back(&EstimateColumns::sd);
  const auto rows = static_cast<Index>(grid.points().rows());
  const OwnColumns at_points(with_sd, rows);
  task.solve(grid.points(), true, at_points);
  const auto sds = Eigen::ArrayXd::Map(at_points.sd, rows);
  const Range range = task.family.maps().range;
  std::vector<std::vector<double>> polynomials;
  for (const Field column : columns) {
    Eigen::ArrayXd scales = Eigen::ArrayXd::Map(at_points.*column, rows);
    if (column != &EstimateColumns::shrinkage) scales = sds.min(scales - range.lower).min(range.upper - scales).eval();
    if (column == &EstimateColumns::lower || column == &EstimateColumns::upper) scales *= 10;
    polynomials.push_back(grid.polynomials(at_points.*column, scales.data()));
  }
  return polynomials;
}

// The rows that are left: for each column, those of the tiles that no polynomial fits; and last, those in no tile.
using RowsLeft = std::array<std::vector<std::size_t>, kFields.size() + 1>;

RowsLeft interpolate(const StateGrid& grid, const std::vector<std::vector<double>>& polynomials, const Blocks& states,
                     std::span<const Field> columns, EstimateColumns out) {
  const auto terms = polynomials | std::views::transform(std::ranges::data) | std::ranges::to<std::vector>();
  const auto lacks = [&](std::size_t j, std::size_t line) { return std::isnan(terms[j][line * kLineTerms]); };
  std::vector<std::uint8_t> lacks_any(polynomials[0].size() / kLineTerms);
  for (std::size_t j = 0; j < terms.size(); ++j) {
    for (std::size_t line = 0; line < lacks_any.size(); ++line) lacks_any[line] |= lacks(j, line) ? 1 : 0;
  }
  std::vector<RowsLeft> left(states.blocks() / kChunkBlocks + 1);
  for_chunks(states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    TilePlaces places;
    std::vector<double*> cells(columns.size());
    for (std::size_t b = begin; b < end; ++b) {
      std::ranges::transform(columns, cells.begin(), [&](Field column) { return out.*column + b * kBlockRows; });
      grid.locate(states.block(b), places);
      evaluate_tiles({places, terms, cells});
      for (std::size_t i = 0; i < places.rows; ++i) {
        if (lacks_any[places.lines[i]] == 0) continue;
        const bool is_tiled = places.lines[i] + 1 < lacks_any.size();
        for (std::size_t j = 0; is_tiled && j < terms.size(); ++j) {
          if (lacks(j, places.lines[i])) left[begin / kChunkBlocks][j].push_back(b * kBlockRows + i);
        }
        if (!is_tiled) left[begin / kChunkBlocks].back().push_back(b * kBlockRows + i);
      }
    }
  });
  RowsLeft all;
  for (const RowsLeft& part : left) {
    for (std::size_t j = 0; j < all.size(); ++j) all[j].append_range(part[j]);
  }
  return all;
}

}  // namespace

void GridEstimates::fill(const Groups& groups, EstimateColumns out, int halvings) const {
  const auto columns = kFields | std::views::filter([&](Field column) { return out.*column != nullptr; }) |
                       std::ranges::to<std::vector>();
  if (columns.empty()) return;
  const StateGrid grid(family, groups, &learned, halvings);
  const RowsLeft left = interpolate(grid, polynomials_for(*this, grid, columns), *groups.states, columns, out);
  for (const auto& [j, rows] : std::views::enumerate(left)) {
    if (rows.empty()) continue;
    const bool is_tiled = j < std::ssize(columns);
    const auto wanted = is_tiled ? std::span(columns).subspan(j, 1) : std::span(columns);
    const Groups some = selected(groups, rows);
    const OwnColumns own(wanted, rows.size());
    if (is_tiled && halvings < most_halvings) {
      fill(some, own, halvings + 1);
    } else {
      solve(some, is_tiled, own);
    }
    for (const Field column : wanted) {
      for (std::size_t i = 0; i < rows.size(); ++i) (out.*column)[rows[i]] = (own.*column)[i];
    }
  }
}

}  // namespace conjugo
