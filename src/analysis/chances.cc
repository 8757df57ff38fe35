#include "analysis/chances.h"

#include <boost/math/special_functions/beta.hpp>
#include <numeric>

#include "analysis/joint.h"
#include "analysis/marginals.h"
#include "core/parallel.h"
#include "numerics/quadrature.h"

namespace conjugo {
namespace {

Buffer<double> column_for(const WholeFit& fit) { return Buffer<double>(fit.groups.states->blocks() * kBlockRows); }

// Averages chances(met, values) over the components, and over draws of the hyperparameters. Those are fewer where the
// groups are many, and the hyperparameters well known.
Buffer<double> over_vectors(const WholeFit& fit, std::uint64_t seed, const std::function<void(In, double*)>& chances) {
  if (fit.sphere) require_joint_posterior(fit);
  const Blocks& states = *fit.groups.states;
  const std::size_t count = std::clamp<std::size_t>(50'000 / states.rows(), 2, 2000);
  Random random(seed);
  const std::vector<HyperDraw> draws = hyper_draws(fit, count, count, random);
  Buffer<double> sums = column_for(fit);
  for_chunks(states.blocks(), 1, [&](std::size_t b, std::size_t /*end*/) {
    const std::span own(&sums[b * kBlockRows], states.block(b).rows);
    std::ranges::fill(own, 0);
    for (const auto& [parts, copies] : draws) {
      const VectorPosteriors posteriors(*fit.design.family, parts, states.block(b));
      for (std::size_t c = 0; c < parts.size(); ++c) {
        BlockColumn values;
        chances(posteriors.met(c), values.data());
        for (std::size_t i = 0; i < own.size(); ++i)
          own[i] += static_cast<double>(copies) / static_cast<double>(count) * posteriors.share(c, i) * values[i];
      }
    }
  });
  return sums;
}

// The mass within `radius` of a point at `offset` from a law's centre. It is the mean, over the distance t from that
// centre, of the share of the ring at t that lies inside. The share has kinks where the ring meets the cap.
class CapMass {
 public:
  CapMass(bool is_sphere, std::size_t dimension, double radius)
      : is_sphere_(is_sphere), power_(static_cast<double>(dimension) - 1), radius_(radius) {}

  double operator()(double concentration, double offset) const {
    // The density of t has nearly all its mass within these.
    const double bulk = std::sqrt(power_ / 2 + 0.5);
    const auto at_deviance = [&](double total) {
      const double half = std::sqrt(total / (2 * concentration));
      return 2 * (is_sphere_ ? std::asin(std::min(half, 1.0)) : std::asinh(half));
    };
    const double last = at_deviance((is_sphere_ ? 1 : 2) * std::pow(bulk + 4.5, 2));
    const double first = is_sphere_ && last == kPi ? 0 : at_deviance(std::pow(std::max(bulk - 5, 0.0), 2));
    const double reach = offset + radius_;
    std::vector<double> cuts{std::abs(radius_ - offset), is_sphere_ ? std::min(reach, kTurn - reach) : reach};
    const int pieces = 2 + static_cast<int>(bulk);
    for (int j = 0; j <= pieces; ++j) cuts.push_back(std::lerp(first, last, static_cast<double>(j) / pieces));
    for (double& cut : cuts) cut = std::clamp(cut, first, last);
    std::ranges::sort(cuts);

    std::vector<std::array<double, 2>> nodes;  // each distance, and its log weight
    for (std::size_t j = 1; j < cuts.size(); ++j) {
      for (std::size_t k = 0; cuts[j] > cuts[j - 1] && k < rule_.nodes.size(); ++k) {
        // This change of variable smooths the roots at both ends.
        const double turned = kPi * (rule_.nodes[k] - 0.5);
        const double t = std::lerp(cuts[j - 1], cuts[j], (1 + std::sin(turned)) / 2);
        nodes.push_back({t, std::log(rule_.weights[k] * std::cos(turned) * (cuts[j] - cuts[j - 1])) +
                                power_ * std::log(sine(t)) - 2 * concentration * std::pow(sine(t / 2), 2)});
      }
    }
    const double top = std::ranges::max(nodes, {}, [](const auto& node) { return node[1]; })[1];
    double total = 0;
    double inside = 0;
    for (const auto& [t, log_weight] : nodes) {
      total += std::exp(log_weight - top);
      inside += std::exp(log_weight - top) * ring_share(t, offset);
    }
    return inside / total;
  }

 private:
  double sine(double t) const { return is_sphere_ ? std::sin(t) : std::sinh(t); }

  // By the law of haversines. The haversine of the angle round the ring is Beta(power / 2, power / 2).
  double ring_share(double t, double offset) const {
    const double limit = (std::pow(sine(radius_ / 2), 2) - std::pow(sine((t - offset) / 2), 2)) /
                         std::max(sine(t) * sine(offset), kTiny);
    if (limit <= 0 || limit >= 1) return limit <= 0 ? 0 : 1;
    return power_ == 0   ? 0.5
           : power_ == 1 ? 2 / kPi * std::asin(std::sqrt(limit))
                         : boost::math::ibeta(power_ / 2, power_ / 2, limit, Policy());
  }

  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

  bool is_sphere_;
  double power_;
  double radius_;
  Rule rule_ = gauss_legendre(14);
};

}  // namespace

Sides sides_of(const WholeFit& fit, double x, std::size_t coordinate, std::uint64_t seed) {
  const Family& family = *fit.design.family;
  BlockColumn points;
  if (family.scalar() == nullptr) {
    points.fill(std::clamp(x, kTiny, 1 - 1e-16));
    const std::unique_ptr<Law> beta = beta_law({});
    const auto side = [&](std::size_t which) {
      return over_vectors(fit, seed, [&](In met, double* values) {
        Scratch scratch(Mixtures::kColumns + 2);
        const Out laws = scratch.view(met.rows);
        place_in(laws, 0) = 1;
        place_in(laws, 1) = cells_of(met, kMetStrength) * cells_of(met, kMetMode + coordinate);
        place_in(laws, 2) = cells_of(met, kMetStrength) - cells_of(laws, 1);
        beta->tails({laws}, points.data(), laws[3], laws[4]);
        if (x <= 0 || x >= 1) place_in(laws, 3 + which) = (x <= 0) == (which == 1) ? 1 : 0;
        std::copy_n(laws[3 + which], met.rows, values);
      });
    };
    return {side(0), side(1)};
  }
  points.fill(x);
  Sides sides{column_for(fit), column_for(fit)};
  const std::unique_ptr<Law> law = family.info().posterior_law({});
  for_posteriors(fit, *law, [&](std::size_t b, const Posteriors& /*posteriors*/, Mixtures mixtures) {
    tails_anywhere(family, *law, mixtures, points.data(), &sides.below[b * kBlockRows], &sides.above[b * kBlockRows]);
  });
  return sides;
}

// Each group's circle is cut opposite its own mean direction, so an arc may run through the cut.
Buffer<double> in_arc(const WholeFit& fit, double from, double to) {
  Buffer<double> chances = column_for(fit);
  const std::unique_ptr<Law> law = fit.design.family->info().posterior_law({});
  for_posteriors(fit, *law, [&](std::size_t b, const Posteriors& /*posteriors*/, Mixtures mixtures) {
    enum End : std::size_t { kPoint, kBelow, kAbove, kColumns };
    Scratch scratch(2 * kColumns);
    const Out start = scratch.view(mixtures.block.rows);
    const Out end = start.from(kColumns);
    BlockColumn centres;
    law->describe(mixtures, centres.data(), nullptr);
    for (const auto& [cells, angle] : {std::pair(start, from), std::pair(end, to)}) {
      for (std::size_t i = 0; i < cells.rows; ++i) {
        const double centre = std::isnan(centres[i]) ? mixtures.block[1][i] : centres[i];  // of a uniform law
        cells[kPoint][i] = centre + std::remainder(angle - centre, kTurn);
      }
      law->tails(mixtures, cells[kPoint], cells[kBelow], cells[kAbove]);
    }
    for (std::size_t i = 0; i < start.rows; ++i) {
      const double between =
          end[kBelow][i] < 0.5 ? end[kBelow][i] - start[kBelow][i] : start[kAbove][i] - end[kAbove][i];
      chances[b * kBlockRows + i] =
          std::clamp(end[kPoint][i] < start[kPoint][i] ? start[kAbove][i] + end[kBelow][i] : between, 0.0, 1.0);
    }
  });
  return chances;
}

double distance_at(const Family& family, double deviance) {
  const double half = std::sqrt(std::max(deviance, 0.0) / 2);
  return 2 * (family.info().link == Link::kHyperboloid ? std::asinh(half) : std::asin(std::min(half, 1.0)));
}

Buffer<double> in_cap(const WholeFit& fit, const Point& centre, double radius, std::uint64_t seed) {
  const Family& family = *fit.design.family;
  const bool is_sphere = family.info().link == Link::kSphere;
  const CapMass mass(is_sphere, fit.learned.mode.centre.size() - (is_sphere ? 1 : 0),
                     is_sphere ? std::min(radius, kPi) : radius);
  Blocks centres(centre.size(), kBlockRows);
  for (std::size_t j = 0; j < centre.size(); ++j) std::fill_n(centres.block(0)[j], kBlockRows, centre[j]);
  return over_vectors(fit, seed, [&](In met, double* values) {
    family.deviances(met.from(kMetMode), centres.block(0), values);
    for (std::size_t i = 0; i < met.rows; ++i)
      values[i] = mass(std::max(met[kMetStrength][i], 1e-10), distance_at(family, values[i]));
  });
}

// The mean error rises with the set, so its size can be found by halving, with no whole sort.
std::vector<std::int64_t> flagged_within(std::span<const double> errors, double rate) {
  Point sorted(errors.begin(), errors.end());
  auto taken = sorted.begin();
  auto refused = sorted.end();
  double excess = 0;
  double greatest = -1;
  while (taken < refused) {
    const auto middle = taken + (refused - taken) / 2;
    std::nth_element(taken, middle, refused);
    const double more =
        std::transform_reduce(taken, middle + 1, 0.0, std::plus(), [rate](double error) { return error - rate; });
    if (excess + more <= 0) {
      excess += more;
      greatest = *middle;
      taken = middle + 1;
    } else {
      refused = middle;
    }
  }
  std::ptrdiff_t equals = std::count(sorted.begin(), taken, greatest);
  std::vector<std::int64_t> flags(errors.size());
  for (std::size_t i = 0; i < flags.size(); ++i)
    flags[i] = errors[i] < greatest || (errors[i] == greatest && equals-- > 0) ? 1 : 0;
  return flags;
}

}  // namespace conjugo
