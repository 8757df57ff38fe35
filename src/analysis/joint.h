// Draws from the joint posterior of the groups. They share hyperparameters, and given those they are independent.
#pragma once

#include "distributions/random.h"
#include "fit/whole_fit.h"

namespace conjugo {

// One draw of the hyperparameters: a prior with its `Structure`'s terms, or for vectors one prior for each component.
struct HyperDraw {
  std::vector<PriorNode> parts;
  std::size_t copies = 1;  // how many of the draws have it
};

// At most `most_distinct` of them differ. The nodes are taken evenly by weight.
std::vector<HyperDraw> hyper_draws(const WholeFit& fit, std::size_t count, std::size_t most_distinct, Random& random);

class Joint {
 public:
  // Throws InputError for a fit that has no joint posterior.
  Joint(const WholeFit& fit, std::size_t draws, std::uint64_t seed);

  // Calls take(first, count, values) for runs of these groups, from any thread. Group first + i has coordinate j of its
  // draw s at values[(i * draws + s) * width + j]. An angle is in radians. A `stream` draws the groups anew, under the
  // same hyperparameters.
  using Take = std::function<void(std::size_t first, std::size_t count, std::span<double> values)>;
  void draw(std::span<const std::size_t> groups, std::uint64_t stream, const Take& take) const;

 private:
  void draw_scalars(std::span<const std::size_t> states, Random& random, double* values) const;
  void draw_vectors(std::span<const std::size_t> states, Random& random, double* values) const;

  const WholeFit& fit_;
  std::size_t draws_;
  std::uint64_t seed_;
  std::vector<HyperDraw> hyper_;
  std::vector<std::size_t> places_;  // a shuffle of the draws, which come in order of strength
};

}  // namespace conjugo
