#include "laws/shortest.h"

#include <cmath>

#include "core/constants.h"

namespace conjugo {
namespace {

// A place is the logit of the share of the outside probability that lies below the interval.
constexpr double kFarthestPlace = 30;

struct Placed {
  BlockColumn lower;
  BlockColumn upper;
  BlockColumn miss;  // the log density at the lower end, less that at the upper. It rises with the place

  Placed(const Law& law, Mixtures mixtures, double level, const BlockColumn& places) {
    const std::size_t rows = mixtures.block.rows;
    BlockColumn other;
    for (const bool above : {false, true}) {
      for (std::size_t i = 0; i < rows; ++i) other[i] = (1 - level) / (1 + std::exp(above ? places[i] : -places[i]));
      law.quantiles(mixtures, other.data(), above, above ? upper.data() : lower.data());
    }
    law.log_density(mixtures, lower.data(), miss.data());
    law.log_density(mixtures, upper.data(), other.data());
    for (std::size_t i = 0; i < rows; ++i) miss[i] -= other[i];
  }
};

// The secant method inside a bracket.
struct Search {
  double low = -kFarthestPlace;
  double high = kFarthestPlace;
  double last_place = kUndefined;
  double last_miss = kUndefined;
  bool done = false;

  double next(double place, double miss) {
    done = done || !(std::abs(miss) > 1e-10) || high - low < 1e-9;
    if (done) return place;
    (miss > 0 ? high : low) = place;
    const double slope = std::isfinite(last_miss) ? (miss - last_miss) / (place - last_place) : 1;
    last_place = place;
    last_miss = miss;
    const double secant = place - miss / slope;
    return secant > low && secant < high ? secant : (low + high) / 2;
  }
};

}  // namespace

void shortest_interval(const Law& law, Mixtures mixtures, double level, double* lower, double* upper) {
  const std::size_t rows = mixtures.block.rows;
  BlockColumn places;
  places.fill(-kFarthestPlace);
  const Placed lowest(law, mixtures, level, places);
  places.fill(kFarthestPlace);
  const Placed highest(law, mixtures, level, places);
  std::array<Search, kBlockRows> searches;
  for (std::size_t i = 0; i < rows; ++i) {
    const bool from_bottom = !(lowest.miss[i] < 0);
    const bool to_top = !(highest.miss[i] > 0);
    const bool bottom_is_shorter = lowest.upper[i] - lowest.lower[i] <= highest.upper[i] - highest.lower[i];
    searches[i].done = from_bottom || to_top;
    places[i] = !searches[i].done ? 0 : from_bottom && (!to_top || bottom_is_shorter) ? -kInfinity : kInfinity;
  }
  for (int steps = 0;; ++steps) {
    const Placed at(law, mixtures, level, places);
    for (std::size_t i = 0; i < rows; ++i) places[i] = searches[i].next(places[i], at.miss[i]);
    if (steps < 60 &&
        !std::all_of(searches.data(), searches.data() + rows, [](const Search& search) { return search.done; }))
      continue;
    if (lower != nullptr) std::copy_n(at.lower.begin(), rows, lower);
    if (upper != nullptr) std::copy_n(at.upper.begin(), rows, upper);
    return;
  }
}

void complete_shortest(const Law& law, Mixtures singles, double level, double* lower, double* upper) {
  std::array<double, (Mixtures::kColumns + 2) * kBlockRows> cells;
  std::array<std::size_t, kBlockRows> rows;
  Out missing{cells.data(), 0};
  for (std::size_t i = 0; i < singles.block.rows; ++i) {
    if (!std::isnan(lower[i]) && !std::isnan(upper[i])) continue;
    for (std::size_t j = 0; j < Mixtures::kColumns; ++j) missing[j][missing.rows] = singles.block[j][i];
    rows[missing.rows++] = i;
  }
  if (missing.rows == 0) return;
  const Out ends = missing.from(Mixtures::kColumns);
  shortest_interval(law, {missing}, level, ends[0], ends[1]);
  for (std::size_t k = 0; k < missing.rows; ++k) {
    lower[rows[k]] = ends[0][k];
    upper[rows[k]] = ends[1][k];
  }
}

}  // namespace conjugo
