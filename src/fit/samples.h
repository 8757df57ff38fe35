// Some of the groups, standing for all.
#pragma once

#include "fit/groups.h"

namespace conjugo {

// `size` of these rows, one at random from each stretch.
std::vector<std::size_t> spread_rows(std::size_t rows, std::size_t size, std::uint64_t seed);

// These rows, with their copies multiplied by any `factors`, and with a fair share of the residual.
Groups selected(const Groups& groups, std::span<const std::size_t> rows, std::span<const double> factors = {});

// About `size` groups, drawn by their lots, or else by their places.
Groups subsample(const Groups& groups, std::size_t size, std::uint64_t seed);

// Those of that subsample which lie in a shard that starts at row `first` of `total`.
std::vector<std::size_t> rows_drawn(const Groups& shard, std::size_t first, std::size_t total, std::size_t size,
                                    std::uint64_t seed);

// All of them, fetched if they are elsewhere.
Groups at_hand(const Groups& groups);

// As numbers, for a shard's answer; and several of those as one part of `whole`.
Point flattened(const Groups& groups);
Groups joined(std::span<const Point> parts, const Groups& whole);

// With this covariate as the last of the design.
Groups with_trend(Groups groups, const Covariate& log_size);

}  // namespace conjugo
