#include "fit/tiling.h"

#include <cmath>

#include "fit/structure.h"

namespace conjugo {
namespace {

// A value's reach is this, and its distance from the centre in sds.
constexpr double kLeastReach = 4;

// Groups with fewer have so few states that they are left off the grid.
constexpr double kFewTrials = 128;

bool is_bounded(const Family& family) { return family.maps().range.upper == 1; }

std::uint32_t thin_values(const Family& family) {
  if (Tiling::is_exact_on_counts(family)) return 256;
  if (is_bounded(family)) return kFewTrials / 2;
  return family.info().counts || family.info().has_atom ? 1 : 0;
}

bool is_thin(double value, double limit) { return value < limit && static_cast<std::int32_t>(value) == value; }

}  // namespace

bool Tiling::suits(const Family& family) {
  return family.scalar() != nullptr && family.shape().state == 2 && !family.info().own;
}

bool Tiling::is_exact_on_counts(const Family& family) {
  return family.info().counts && family.info().variance_bend == 0;
}

Tiling::Tiling(const Family& family, const std::optional<Prior>& about, Range sizes, int halvings)
    : family_(family),
      is_positive_(family.maps().range.lower == 0),
      counts_(thin_values(family)),
      sizes_{is_bounded(family) ? std::max(sizes.lower, kFewTrials) : sizes.lower, sizes.upper},
      thin_sizes_(3 + halvings / 2, 0x1p-40, 0x1p40),
      broad_sizes_(halvings, 0x1p-40, 0x1p40),
      reaches_(2 + halvings, kLeastReach, 0x1p14),
      inverse_sds_(broad_sizes_.count() + 1, kUndefined) {
  if (!about || !(about->strength > 0)) return;
  const double centre = family.unlink(about->centre)[0];
  centre_ = is_bounded(family) ? centre / (1 - centre) : centre;
  size_unit_ = about->precision / about->strength;
  // Where the link bends, a tile must not be wider than the bend.
  const double widest = family.info().quadratic() ? kInfinity : 0.5;
  const double variance = link_variance(family, about->centre[0], about->strength);
  const double slope = is_positive_ ? 1 : std::sqrt(1 / (about->strength * family.maps().metric(centre)) / variance);
  for (std::size_t piece = 0; piece < broad_sizes_.count(); ++piece) {
    const double sd = std::sqrt(variance * (1 + 1 / broad_sizes_.start(piece + 1)));
    inverse_sds_[piece] = 1 / (slope * std::min(sd, widest));
  }
}

void Tiling::locate(In states, TilePlaces& places) const {
  places.rows = states.rows;
  for (std::size_t cell = 0; cell < 2 * kBlockRows; cell += 8) prefetch_ahead(states.data + cell);
  if (counts_ == 0 || !locate_thin(states, places)) {
    locate_broad(states, places);
    if (counts_ > 0) locate_thin(states, places);
  }
  for (std::size_t i = 0; sizes_ != Range() && i < states.rows; ++i) {
    if (!sizes_.contains(states[0][i])) places.lines[i] = count();
  }
}

bool Tiling::locate_thin(In states, TilePlaces& places) const {
  const auto sizes = thin_sizes_;
  const std::uint32_t first = broad();
  const std::uint32_t none = count();
  const std::uint32_t counts = counts_;
  std::size_t thin = 0;
  for (std::size_t i = 0; i < states.rows; ++i) {
    if (!is_thin(states[1][i], counts)) continue;
    ++thin;
    const std::uint32_t piece = sizes.number_of(states[0][i]);
    places.lines[i] = std::min(first + piece * counts + static_cast<std::int32_t>(states[1][i]), none);
    places.u[i] = sizes.place_of(states[0][i]);
    places.v[i] = 0;
  }
  return thin == states.rows;
}

void Tiling::locate_broad(In states, TilePlaces& places) const {
  const Out gaps{places.v.data(), states.rows};
  family_.raw(states, gaps);
  if (is_bounded(family_)) place_in(gaps, 0) /= 1 - cells_of(gaps, 0);
  if (is_positive_) {
    place_in(gaps, 0) = (cells_of(gaps, 0) - centre_) / cells_of(gaps, 0).min(centre_);
  } else {
    place_in(gaps, 0) -= centre_;
  }
  const auto sizes = broad_sizes_;
  const auto reaches = reaches_;
  const std::uint32_t none = count();
  const double unit = size_unit_;
  // In short loops, which the processor overlaps.
  for (std::size_t i = 0; i < states.rows; ++i) {
    const std::uint64_t piece = sizes.number_of(states[0][i] * unit);
    places.lines[i] = (2 * piece + (std::signbit(places.v[i]) ? 1 : 0)) * reaches.count();
    places.v[i] = kLeastReach + std::abs(places.v[i]) * inverse_sds_[piece];
  }
  for (std::size_t i = 0; i < states.rows; ++i) {
    const std::uint64_t step = reaches.number_of(places.v[i]);
    places.lines[i] = step < reaches.count() ? places.lines[i] + step : none;
  }
  for (std::size_t i = 0; i < states.rows; ++i) {
    places.u[i] = sizes.place_of(states[0][i] * unit);
    places.v[i] = reaches.place_of(places.v[i]);
  }
}

void Tiling::points(std::uint32_t tile, Out states) const {
  if (tile >= broad()) {
    for (std::size_t k = 0; k < kLineTerms; ++k) {
      states[0][k] = thin_sizes_.point((tile - broad()) / counts_, k);
      states[1][k] = (tile - broad()) % counts_;
    }
    return;
  }
  const std::size_t piece = tile / reaches_.count() / 2;
  const bool is_below = tile / reaches_.count() % 2 == 1;
  BlockColumn sizes;
  BlockColumn values;
  for (std::size_t i = 0; i < states.rows; ++i) {
    sizes[i] = broad_sizes_.point(piece, i % kLineTerms) / size_unit_;
    const double reach = reaches_.point(tile % reaches_.count(), i / kLineTerms);
    const double distance = (reach - kLeastReach) / inverse_sds_[piece];
    if (is_positive_) {
      values[i] = is_below ? centre_ / (1 + distance) : centre_ * (1 + distance);
    } else {
      values[i] = is_below ? centre_ - distance : centre_ + distance;
    }
    if (is_bounded(family_)) values[i] /= 1 + values[i];
  }
  family_.lift_points({values.data(), states.rows}, sizes.data(), states);
}

}  // namespace conjugo
