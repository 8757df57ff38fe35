#include "fit/size_grid.h"

#include <cmath>
#include <numeric>

#include "core/parallel.h"
#include "fit/samples.h"
#include "numerics/octave_piece.h"

namespace conjugo {
namespace {

// A conjugate prior's terms are then right to 1e-12. A mixture's bend more sharply, and the more so as counts grow.
constexpr std::size_t kPoints = OctavePiece::kTerms;
constexpr std::uint32_t kGridCounts = 256;
constexpr double kLastTerm = 1e-7;  // as a share of the first

constexpr std::uint64_t kFirstPiece = OctavePiece::number_of(0x1p-40);
constexpr std::uint64_t kGridPieces = OctavePiece::number_of(0x1p40) - kFirstPiece;
constexpr std::uint32_t kNoPiece = kGridCounts * kGridPieces;

std::uint32_t piece_of(double size, double count) {
  const std::uint64_t piece = OctavePiece::number_of(size) - kFirstPiece;
  const auto whole = static_cast<std::uint32_t>(std::min<double>(count, kGridCounts - 1));
  return piece < kGridPieces && whole == count ? piece * kGridCounts + whole : kNoPiece;
}

// Calls take(row, size) from one block to another.
template <class Take>
void for_sizes(const Blocks& states, std::size_t begin, std::size_t end, Take take) {
  for (std::size_t b = begin; b < end; ++b) {
    const In block = states.block(b);
    for (std::size_t i = 0; i < block.rows; ++i) take(b * kBlockRows + i, block[0][i]);
  }
}

}  // namespace

bool SizeGrid::suits(const Family& family, double groups) {
  const bool is_size_and_count = family.scalar() != nullptr && family.info().counts && family.shape().state == 2;
  return is_size_and_count && family.info().variance_bend == 0 && groups >= 100'000;
}

SizeGrid::SizeGrid(const Blocks& states)
    : groups_(states), places_(states.rows()), points_(std::make_shared<Blocks>(states.width())) {
  for_chunks(states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    for (std::size_t b = begin; b < end; ++b) {
      const In block = states.block(b);
      std::transform(block[0], block[0] + block.rows, block[1], &places_[b * kBlockRows], piece_of);
    }
  });
  const std::span places(places_.data(), places_.size());
  std::vector<std::uint32_t> starts(kNoPiece + 1);
  for (const std::uint32_t piece : places) starts[piece] = 1;
  for (std::uint32_t piece = 0; piece < kNoPiece; ++piece) {
    if (starts[piece] == 0) continue;
    starts[piece] = points_->rows();
    points_->resize(starts[piece] + kPoints);
    for (std::size_t j = 0; j < kPoints; ++j) {
      points_->at(starts[piece] + j, 0) = OctavePiece::point(kFirstPiece + piece / kGridCounts, j);
      points_->at(starts[piece] + j, 1) = piece % kGridCounts;
    }
  }
  starts[kNoPiece] = points_->rows();
  for (std::uint32_t& place : places) place = starts[place];
}

// A point's weight is the sum over the groups of its Lagrange polynomial, which follows from the sums of their powers.
std::shared_ptr<const Groups> SizeGrid::stand_in(const Blocks* copies) const {
  const std::size_t points = points_->rows();
  const auto copies_of = [copies](std::size_t row) { return copies == nullptr ? 1 : copies->at(row, 0); };
  std::vector<std::size_t> others;
  for (std::size_t row = 0; row < groups_.rows(); ++row) {
    if (places_[row] == points) others.push_back(row);
    if (2 * (points + others.size()) > groups_.rows()) return nullptr;
  }
  const auto states = std::make_shared<Blocks>(points_->width());
  states->append(*points_);
  states->append(groups_.gathered(others));
  const auto weights = std::make_shared<Blocks>(1, states->rows());
  for (std::size_t i = 0; i < others.size(); ++i) weights->at(points + i, 0) = copies_of(others[i]);

  std::vector<double> sums(points + kPoints);
  add_chunks(groups_.blocks(), groups_.blocks() / 8 + 1, sums,
             [&](std::size_t begin, std::size_t end, std::span<double> part) {
               for_sizes(groups_, begin, end, [&](std::size_t row, double size) {
                 const double count = copies_of(row);
                 const double u = OctavePiece::place_of(size);
                 double* const powers = &part[places_[row]];
                 std::array pair{count, count * u};
                 for (std::size_t k = 0; k < kPoints; k += 2, pair = {pair[0] * (u * u), pair[1] * (u * u)}) {
                   powers[k] += pair[0];
                   powers[k + 1] += pair[1];
                 }
               });
             });
  for (std::size_t j = 0; j < kPoints; ++j) {
    const auto lagrange = Chebyshev<kPoints>::get().interpolate([j](std::size_t i) { return i == j ? 1 : 0; }).powers;
    for (std::size_t first = 0; first < points; first += kPoints)
      weights->at(first + j, 0) = std::inner_product(lagrange.begin(), lagrange.end(), &sums[first], 0.0);
  }
  return std::make_shared<Groups>(states, weights);
}

void SizeGrid::interpolate(const double* values, double* of_groups) const {
  std::vector<std::array<double, kPoints>> pieces(points_->rows() / kPoints);
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    const auto [powers, last] =
        Chebyshev<kPoints>::get().interpolate([&](std::size_t j) { return values[piece * kPoints + j]; });
    pieces[piece] = powers;
    if (!(last <= kLastTerm * std::abs(powers[0]))) pieces[piece][0] = kUndefined;
  }
  pieces.push_back({kUndefined});
  for_chunks(groups_.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    for_sizes(groups_, begin, end, [&](std::size_t row, double size) {
      const auto& powers = pieces[places_[row] / kPoints];
      of_groups[row] = OctavePiece::value_at(OctavePiece::place_of(size), [&](std::size_t k) { return powers[k]; });
    });
  });
}

Groups with_stand_in(Groups groups) {
  groups.stand_in = SizeGrid(*groups.states).stand_in(groups.copies.get());
  if (groups.stand_in && groups.log_size)
    groups.stand_in = std::make_shared<Groups>(with_trend(*groups.stand_in, *groups.log_size));
  return groups;
}

}  // namespace conjugo
