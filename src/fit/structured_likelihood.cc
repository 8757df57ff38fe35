// The chain rule from each group's (s, t, u) to the hyperparameters. With shares r_c and gradients G_c, the Hessian of
// a mixture is the sum of r_c H_c, and of r_c r_d (G_c - G_d)(G_c - G_d)' over the pairs.
#include "fit/structured_likelihood.h"

#include <cmath>

#include "core/parallel.h"
#include "special/blocks.h"

namespace conjugo {
namespace {

// What a hyperparameter moves in a group's prior. All the slopes move it through one shift.
enum Kind : std::size_t { kStrength, kPrecision, kCentre, kShift, kWeight };

struct Coordinate {
  Kind kind;
  std::size_t place;          // in `Sums`
  std::size_t component = 0;  // the only one that it moves; 0 for all
  bool by_size = false;

  bool moves(std::size_t c) const { return component == 0 || component == c; }
};

// In order of place.
std::vector<Coordinate> coordinates_of(const Frame& frame) {
  const Structure& structure = frame.structure;
  std::vector<Coordinate> all{{kStrength, Sums::kStrength}};
  if (!frame.known_precision) all.push_back({kPrecision, Sums::kPrecision});
  all.push_back({kCentre, Sums::kCentre});
  if (!structure.covariates.columns.empty()) all.push_back({kShift, Sums::kCentre + 1});
  if (structure.size_trend) all.push_back({kStrength, Sums::kCentre + structure.trend(), 0, true});
  for (std::size_t c = 1; c < structure.components; ++c) {
    const std::size_t first = Sums::kCentre + structure.offsets(c);
    all.insert(all.end(), {{kStrength, first + Structure::kLogStrength, c},
                           {kCentre, first + Structure::kCentre, c},
                           {kWeight, first + Structure::kLogWeight, c}});
  }
  return all;
}

class BlockSums {
 public:
  BlockSums(const Frame& frame, const Prior& prior, Sums sums)
      : frame_(frame),
        prior_(prior),
        sums_(sums),
        priors_(*frame.family->scalar(), frame.structure),
        coordinates_(coordinates_of(frame)),
        gradients_(frame.structure.components, std::vector<Cells>(coordinates_.size())) {}

  void add(In states, In design, const double* copies) {
    design_ = design;
    priors_.set(prior_, design);
    const Cells values = priors_.mix(states);
    const Cells counts =
        copies == nullptr ? Cells(Cells::Ones(values.size())) : Cells(cells_of({copies, states.rows}, 0));
    sums_.value() += (counts * values).sum();
    for (std::size_t c = 0; c < gradients_.size(); ++c) {
      const Cells weights = counts * priors_.share(c);
      add_component(c, weights);
      for (std::size_t d = 0; d < c; ++d) add_pair(c, d, weights * priors_.share(d));
    }
    add_normaliser(counts.sum());
  }

 private:
  void add_component(std::size_t c, const Cells& weights) {
    const In terms = priors_.terms(c);
    const auto first = [&](Kind kind) {
      return kind == kShift ? cells_of({shifted_[kWeight].data(), terms.rows}, 0)
                            : cells_of(terms, kS + std::size_t{kind});
    };
    const auto second = [&](Kind a, Kind b) {
      constexpr std::array<std::size_t, 3> kRows{kSS, kTT - 1, kUU - 2};
      const auto [low, high] = std::minmax(a, b);
      return high == kShift ? cells_of({shifted_[low].data(), terms.rows}, 0) : cells_of(terms, kRows[low] + high);
    };
    if (!frame_.structure.covariates.columns.empty()) {
      const double power = frame_.family->info().strength_power;
      const Cells slopes = priors_.link_slopes();
      shifted_[kWeight] = power * first(kStrength) + slopes * first(kCentre);
      for (const Kind kind : {kStrength, kPrecision, kCentre, kShift})
        shifted_[kind] = power * second(kind, kStrength) + slopes * second(kind, kCentre);
      if (frame_.structure.bends) shifted_[kShift] -= priors_.shifts() * slopes.square() * first(kCentre);
    }
    for (std::size_t j = 0; j < coordinates_.size(); ++j) {
      const Coordinate& a = coordinates_[j];
      Cells& gradient = gradients_[c][j];
      if (!a.moves(c)) continue;
      Cells by_size;
      if (a.by_size) by_size = weights * log_sizes();
      const Cells& factor = a.by_size ? by_size : weights;
      if (a.kind == kWeight) {
        gradient.setOnes(weights.size());
      } else {
        gradient = first(a.kind);
      }
      if (a.by_size) gradient *= log_sizes();
      add_to(a.kind == kShift, weights, gradient.data(), sums_.gradient(a.place), 1);
      for (const Coordinate& b : std::span(coordinates_).subspan(j)) {
        if (!b.moves(c) || a.kind == kWeight || b.kind == kWeight) continue;
        if (b.by_size) {
          add_second(a, b, factor * log_sizes(), second(a.kind, b.kind).data());
        } else {
          add_second(a, b, factor, second(a.kind, b.kind).data());
        }
      }
    }
  }

  // A coordinate that moves neither component adds nothing.
  void add_pair(std::size_t c, std::size_t d, const Cells& weights) {
    const auto moves_either = [&](std::size_t j) { return coordinates_[j].moves(c) || coordinates_[j].moves(d); };
    gaps_.resize(coordinates_.size());
    for (std::size_t j = 0; j < gaps_.size(); ++j) {
      if (coordinates_[j].moves(c) && coordinates_[j].moves(d)) {
        gaps_[j] = gradients_[c][j] - gradients_[d][j];
      } else if (coordinates_[j].moves(c)) {
        gaps_[j] = gradients_[c][j];
      } else if (coordinates_[j].moves(d)) {
        gaps_[j] = -gradients_[d][j];
      }
    }
    for (std::size_t j = 0; j < gaps_.size(); ++j) {
      if (!moves_either(j)) continue;
      const Cells weighted = weights * gaps_[j];
      for (std::size_t k = j; k < gaps_.size(); ++k) {
        if (moves_either(k)) add_second(coordinates_[j], coordinates_[k], weighted, gaps_[k].data());
      }
    }
  }

  // The weights sum to one.
  void add_normaliser(double count) const {
    for (const Coordinate& a : coordinates_) {
      if (a.kind != kWeight) continue;
      sums_.add({0, -count * priors_.weight(a.component), -count * priors_.weight(a.component)}, a.place);
      for (const Coordinate& b : coordinates_) {
        if (b.kind == kWeight && b.place >= a.place)
          sums_.hessian(a.place, b.place) += count * priors_.weight(a.component) * priors_.weight(b.component);
      }
    }
  }

  // Each of these adds the sum of weights times values.
  void add_to(bool by_slope, const Cells& weights, const double* values, double& cell, std::size_t stride) const {
    if (by_slope)
      return frame_.structure.covariates.add_sums(design_, weights * cells_of({values, design_.rows}, 0), &cell,
                                                  stride);
    cell += dot({weights.data(), values, design_.rows});
  }

  void add_second(const Coordinate& a, const Coordinate& b, const Cells& weights, const double* values) const {
    double& cell = sums_.hessian(a.place, b.place);
    if (a.kind == kShift && b.kind == kShift)
      return frame_.structure.covariates.add_products(design_, weights * cells_of({values, design_.rows}, 0), &cell,
                                                      sums_.coordinates);
    add_to(a.kind == kShift || b.kind == kShift, weights, values, cell, a.kind == kShift ? sums_.coordinates : 1);
  }

  Eigen::Map<const Eigen::ArrayXd> log_sizes() const {
    return cells_of(design_, frame_.structure.covariates.columns.size() - 1);
  }

  const Frame& frame_;
  const Prior& prior_;
  Sums sums_;
  BlockPriors priors_;
  std::vector<Coordinate> coordinates_;
  std::vector<std::vector<Cells>> gradients_;  // by component and coordinate
  std::vector<Cells> gaps_;
  std::array<Cells, kWeight + 1> shifted_;  // the second derivatives in the shift and each kind, then the first
  In design_;
};

}  // namespace

void add_structured_terms(const Frame& frame, const Groups& groups, const Prior& prior, Sums sums) {
  // Each chunk has a Hessian of its own, so with many slopes the chunks are few.
  const std::size_t blocks = groups.states->blocks();
  const std::size_t chunk =
      std::max({std::min(blocks / 2, kChunkBlocks), sums.coordinates > 30 ? blocks / 16 : 0, std::size_t{4}});
  add_chunks(blocks, chunk, sums.cells, [&](std::size_t begin, std::size_t end, std::span<double> part) {
    BlockSums block_sums(frame, prior, {part, sums.coordinates});
    for (std::size_t b = begin; b < end; ++b) {
      const In states = groups.states->block(b);
      block_sums.add(states, block_of(groups.design, b, states.rows), groups.copies_in(b));
    }
  });
}

}  // namespace conjugo
