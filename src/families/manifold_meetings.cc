#include "families/manifold_meetings.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/manifold_meetings.cc"
#include <hwy/foreach_target.h>

#include "families/manifold-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

using manifold::Meetings;

// A sphere may have thousands of coordinates, so they are read in the order in which they lie.
void find_deviances(const ManifoldBlock& block, BlockColumn& deviances) {
  const In points = block.states.from(manifold::kCentre);
  const std::span<const double> centre = block.prior.centre;
  if (block.manifold.is_sphere) {
    deviances.fill(0);
    for (std::size_t j = 0; j < centre.size(); ++j) {
      for (Cursor at(points.rows); at; ++at)
        at.store(deviances.data(), at.load(deviances.data()) + 0.5 * square(at.load(points[j]) - centre[j]));
    }
    return;
  }
  for (Cursor at(points.rows); at; ++at) {
    const auto coordinate = [&](std::size_t j) HWY_ATTR { return at.load(points[j]); };
    at.store(deviances.data(), on_manifold::hyperbolic_deviance<Real>(coordinate, centre));
  }
}

void add_sums(const ManifoldBlock& block, const Meetings& met) {
  using enum manifold::Sum;
  const In states = block.states;
  const double strength = block.prior.strength;
  BlockColumn weights;
  Real value = 0;
  Real strength_slope = 0;
  Real precision_slope = 0;
  Real weighted_deviance = 0;
  Real total_weight = 0;
  for (Cursor at(states.rows); at; ++at) {
    const Real own = block.prior.precision * at.load(states[manifold::kLength]);
    const Real length = at.load(met.posterior(RadialLaw::kLength));
    const Real gap = at.load(met.posterior(RadialLaw::kGap));
    const Real inverse = 1 / at.load(met.total.data());
    const Real deviance = at.load(met.deviance.data());
    const Real cosine = 1 - block.manifold.sign() * deviance;
    // The deviance from the posterior's centre of the term of length `from`, which the term of length `by` pulls away.
    const auto pulled = [&](Real from, Real by) HWY_ATTR {
      const Real turned = (from + by * cosine) * inverse;
      return select(turned > 0, square(by * inverse) * deviance * (1 + cosine) / (1 + turned), 1 - turned);
    };
    const Real count = at.or_else(block.copies == nullptr ? 1 : at.load(block.copies), 0);
    const Real weight = count * length * strength * own * inverse;
    value += count * at.load(met.log_marginal.data());
    strength_slope += count * (block.prior_law.gap - gap - length * pulled(strength, own));
    precision_slope -= count * own * (gap + length * pulled(own, strength));
    total_weight += weight;
    weighted_deviance += weight * at.load(met.apart.data());
    at.store(weights.data(), weight);
  }
  block.sums[kValue] += sum_of_lanes(value);
  block.sums[kStrengthSlope] += strength * sum_of_lanes(strength_slope);
  block.sums[kPrecisionSlope] += sum_of_lanes(precision_slope);
  block.sums[kWeight] += sum_of_lanes(total_weight);
  block.sums[kWeightedDeviance] += sum_of_lanes(weighted_deviance);
  for (std::size_t j = 0; j < block.prior.centre.size(); ++j) {
    Real pull = 0;
    for (Cursor at(states.rows); at; ++at)
      pull += lanes_at(&weights[at.row]) * (at.load(states[manifold::kCentre + j]) - block.prior.centre[j]);
    block.sums[kPull + j] += sum_of_lanes(pull);
  }
}

Meetings meet_on_manifold_on_target(const ManifoldBlock& block) {
  const In states = block.states;
  const double strength = block.prior.strength;
  const double precision = block.prior.precision;
  Meetings met;
  find_deviances(block, met.apart);
  for (Cursor at(states.rows); at; ++at) {
    const Real deviance = block.centre_law.gap + block.centre_law.length * at.load(met.apart.data());
    const Real own = precision * at.load(states[manifold::kLength]);
    at.store(met.deviance.data(), deviance);
    at.store(met.total.data(), max(on_manifold::combined(block.manifold.sign(), strength, own, deviance), 1e-100));
  }
  block.law.normalise({met.total.data(), states.rows}, {met.of_total.data(), states.rows});
  for (Cursor at(states.rows); at; ++at) {
    const Real residual = on_manifold::residual_of(strength, precision * at.load(states[manifold::kLength]),
                                                   at.load(met.deviance.data()), at.load(met.total.data()));
    at.store(met.log_marginal.data(), at.load(met.posterior(RadialLaw::kLogZ)) - block.prior_law.log_z - residual);
  }
  if (!block.sums.empty()) add_sums(block, met);
  return met;
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(manifold::Meetings, meet_on_manifold, ManifoldBlock)
