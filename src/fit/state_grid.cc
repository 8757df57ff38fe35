#include "fit/state_grid.h"

#include <cmath>
#include <ranges>

#include "core/parallel.h"
#include "fit/extremes.h"
#include "numerics/chebyshev.h"

namespace conjugo {
namespace {

// A polynomial's error is about a fifth of its last terms.
constexpr double kLastTerms = 1e-4;

using TileMatrix = Eigen::Matrix<double, Eigen::Dynamic, kLineTerms, Eigen::RowMajor, kTileLines>;

// From the values at N Chebyshev points to the coefficients of the powers. The last Chebyshev term is the last of those
// over 2^(N - 2).
template <std::size_t N>
const Eigen::Matrix<double, N, N>& to_powers() {
  static const auto matrix = [] {
    Eigen::Matrix<double, N, N> columns;
    for (std::size_t j = 0; j < N; ++j) {
      const auto lagrange = Chebyshev<N>::get().interpolate([j](std::size_t i) { return i == j ? 1 : 0; });
      std::ranges::copy(lagrange.powers, columns.col(j).begin());
    }
    return columns;
  }();
  return matrix;
}

TileMatrix polynomial_through(const TileMatrix& values, double scale) {
  const double first = values(0, 0);
  const bool is_constant = (values.array() == first).all();  // and so may be infinite
  const TileMatrix rises = (values.array() - first).matrix();
  TileMatrix terms = rises.lazyProduct(to_powers<kLineTerms>().transpose());
  double last = terms.rightCols<1>().cwiseAbs().maxCoeff() / (1 << (kLineTerms - 2));
  if (values.rows() > 1) {
    last += to_powers<kTileLines>().bottomRows<1>().lazyProduct(rises).cwiseAbs().maxCoeff() / (1 << (kTileLines - 2));
    terms = to_powers<kTileLines>().lazyProduct(terms).eval();
  }
  if (is_constant) terms.setZero();
  terms(0, 0) += is_constant || (terms.allFinite() && last <= kLastTerms * scale) ? first : kUndefined;
  return terms;
}

std::optional<Prior> narrowest_of(const Learned* learned) {
  if (learned == nullptr) return std::nullopt;
  const std::vector<PriorNode> parts = learned->structure.components_of(learned->mode);
  return std::ranges::max_element(parts, {}, [](const PriorNode& part) { return part.prior.strength; })->prior;
}

const Covariate* trend_of(const Learned* learned) {
  return learned != nullptr && learned->structure.size_trend ? &learned->structure.covariates.columns.back() : nullptr;
}

// A size trend is level beyond its range, and no polynomial can follow the kink.
Range smooth_sizes(const Learned* learned) {
  const Covariate* const log_size = trend_of(learned);
  if (log_size == nullptr) return {};
  return {std::exp(log_size->range.lower - 1e-12), std::exp(log_size->range.upper + 1e-12)};
}

}  // namespace

bool StateGrid::suits(const Family& family, const Structure& structure, double groups) {
  return Tiling::suits(family) && structure.covariates.columns.size() == (structure.size_trend ? 1 : 0) &&
         groups >= 100'000;
}

StateGrid::StateGrid(const Family& family, const Groups& groups, const Learned* learned, int halvings)
    : tiling_(family, narrowest_of(learned), smooth_sizes(learned), halvings),
      groups_(groups),
      lines_(tiling_.count() + 1) {
  const Blocks& states = *groups.states;
  for_chunks(states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    TilePlaces places;
    for (std::size_t b = begin; b < end; ++b) {
      tiling_.locate(states.block(b), places);
      const auto tiles = std::span(places.lines).first(places.rows);
      if (const std::size_t untiled = std::ranges::count(tiles, tiling_.count()); untiled > 0) untiled_ += untiled;
      for (const std::uint32_t tile : tiles) {
        const std::atomic_ref has_group(lines_[tile]);
        if (has_group.load(std::memory_order_relaxed) == 0) has_group.store(1, std::memory_order_relaxed);
      }
    }
  });
  const auto points = std::make_shared<Blocks>(states.width());
  Scratch scratch(states.width());
  for (std::uint32_t tile = 0; tile + 1 < lines_.size(); ++tile) {
    if (lines_[tile] == 0) continue;
    tiles_.push_back(tile);
    const std::size_t first = points->rows();
    const Out own = scratch.view(tiling_.lines_of(tile) * kLineTerms);
    tiling_.points(tile, own);
    points->resize(first + own.rows);
    points->write(first, own);
    lines_[tile] = first / kLineTerms;
    if (tile < tiling_.broad()) thin_from_ = points->rows() / kLineTerms;
  }
  lines_.back() = points->rows() / kLineTerms;
  points_ = {points};
  if (const Covariate* const log_size = trend_of(learned)) {
    Covariate unbounded = *log_size;
    unbounded.range = {};
    points_ = with_trend(points_, unbounded);
  }
}

std::vector<double> StateGrid::polynomials(const double* values, const double* scales) const {
  std::vector<double> terms(points_.rows() + kLineTerms, kUndefined);
  for (const std::uint32_t tile : tiles_) {
    const std::size_t first = lines_[tile] * kLineTerms;
    const auto lines = static_cast<Index>(tiling_.lines_of(tile));
    const auto of_tile = [&](const double* cells) { return TileMatrix::Map(cells + first, lines, kLineTerms); };
    TileMatrix::Map(&terms[first], lines, kLineTerms) =
        polynomial_through(of_tile(values), scales == nullptr ? 1 : of_tile(scales).minCoeff());
  }
  return terms;
}

void StateGrid::locate(In states, TilePlaces& places) const {
  tiling_.locate(states, places);
  places.thin_from = thin_from_;
  for (std::uint32_t& line : std::span(places.lines).first(places.rows)) line = lines_[line];
}

// A point's weight is the sum over the groups of its Lagrange polynomial, which follows from the sums of their powers.
std::shared_ptr<const Groups> StateGrid::stand_in(std::span<const double> checked) const {
  const Blocks& states = *groups_.states;
  if (2 * (points_.rows() + untiled_) > states.rows()) return nullptr;
  const std::size_t chunk = states.blocks() / 8 + 1;
  std::vector<double> sums(checked.size());
  std::vector<std::vector<std::size_t>> left(states.blocks() / chunk + 1);
  add_chunks(states.blocks(), chunk, sums, [&](std::size_t begin, std::size_t end, std::span<double> part) {
    TilePlaces places;
    for (std::size_t b = begin; b < end; ++b) {
      locate(states.block(b), places);
      add_tile_powers({places, groups_.copies_in(b), part.data()});
      for (std::size_t i = 0; i < places.rows; ++i) {
        if (std::isnan(checked[places.lines[i] * kLineTerms])) left[begin / chunk].push_back(b * kBlockRows + i);
      }
    }
  });
  std::vector<std::size_t> points;
  std::vector<double> weights;
  for (const std::uint32_t tile : tiles_) {
    const std::size_t first = lines_[tile] * kLineTerms;
    if (std::isnan(checked[first])) continue;
    const auto lines = static_cast<Index>(tiling_.lines_of(tile));
    TileMatrix own = TileMatrix::Map(&sums[first], lines, kLineTerms).lazyProduct(to_powers<kLineTerms>());
    if (lines > 1) own = to_powers<kTileLines>().transpose().lazyProduct(own).eval();
    weights.append_range(std::span(own.data(), own.size()));
    points.append_range(std::views::iota(first, first + own.size()));
  }
  const auto others = left | std::views::join | std::ranges::to<std::vector>();
  if (2 * (points.size() + others.size()) > states.rows()) return nullptr;
  const auto joined = [&](const Blocks& of_points, const Blocks& of_groups) {
    const auto both = std::make_shared<Blocks>(of_points.gathered(points));
    both->append(of_groups.gathered(others));
    return both;
  };
  for (const std::size_t row : others) weights.push_back(groups_.copies ? groups_.copies->at(row, 0) : 1);
  const auto copies = std::make_shared<Blocks>(1, weights.size());
  copies->write(0, {weights.data(), weights.size()});
  return std::make_shared<Groups>(
      Groups{.states = joined(*points_.states, states),
             .copies = copies,
             .design = points_.design ? joined(*points_.design, *groups_.design) : nullptr});
}

Groups with_stand_in(const Family& family, Groups groups, const Learned* learned) {
  if (groups.stand_in || groups.elsewhere) return groups;
  const StateGrid grid(family, groups, learned,
                       learned == nullptr ? 0 : StateGrid::halvings_for(static_cast<double>(groups.rows())));
  const std::vector<double> checked =
      learned == nullptr ? grid.polynomials(std::vector<double>(grid.points().rows()).data(), nullptr)
                         : grid.polynomials(log_marginals_under(family, *learned, grid.points()).data(), nullptr);
  groups.stand_in = grid.stand_in(checked);
  return groups;
}

}  // namespace conjugo
