#include "analysis/marginals.h"

#include "core/parallel.h"

namespace conjugo {

WholeFit with_finite_strength(WholeFit fit) {
  Prior& mode = fit.learned.mode;
  if (mode.strength != kInfinity) return fit;
  mode.strength = 1e25 * mode.precision * std::max(survey(*fit.table).total_size, 1.0);
  mode.spread.clear();
  fit.learned.members = {{{mode, 1}}};
  return fit;
}

void require_joint_posterior(const WholeFit& fit) {
  if (fit.learned.adm_information)
    throw InputError(
        "--method adm gives each group a posterior of its own, and none of them together. Use the default.");
  if (fit.learned.mode.strength == kInfinity)
    throw InputError(
        "the likeliest prior makes all groups equal, which is not certain. Use the default, --method bayes.");
  if (fit.sphere) throw InputError("on a sphere, this is only for a fit without covariates.");
}

void for_posteriors(const WholeFit& fit, const Law& law,
                    const std::function<void(std::size_t, const Posteriors&, Mixtures)>& take) {
  const Blocks& states = *fit.groups.states;
  for_chunks(states.blocks(), states.blocks() < 2 * kChunkBlocks ? 1 : kChunkBlocks,
             [&](std::size_t begin, std::size_t end) {
               Posteriors posteriors(*fit.design.family->scalar(), law, fit.learned, fit.spread_shapes != nullptr);
               for (std::size_t b = begin; b < end; ++b) {
                 const In block = states.block(b);
                 take(b, posteriors,
                      posteriors.of(block, block_of(fit.groups.design, b, block.rows),
                                    block_of(fit.spread_shapes, b, block.rows), nullptr));
               }
             });
}

WholeFit without_data(WholeFit fit) {
  const auto empty = std::make_shared<Blocks>(fit.groups.states->width(), fit.groups.rows());
  for (std::size_t b = 0; b < empty->blocks(); ++b) std::fill_n(empty->block(b)[0], empty->width() * kBlockRows, 0);
  fit.groups.states = empty;
  return fit;
}

void tails_anywhere(const Family& family, const Law& law, Mixtures mixtures, const double* x, double* lower,
                    double* upper) {
  const Range range = family.info().periodic() ? Range() : family.maps().range;
  const std::span points(x, mixtures.block.rows);
  if (std::ranges::all_of(points, [&](double point) { return range.contains(point); }))
    return law.tails(mixtures, x, lower, upper);
  BlockColumn inside;
  const double any = family.unlink(std::array{0.0})[0];
  std::ranges::transform(points, inside.begin(), [&](double point) { return range.contains(point) ? point : any; });
  law.tails(mixtures, inside.data(), lower, upper);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (range.contains(x[i])) continue;
    lower[i] = x[i] <= range.lower ? 0 : 1;
    upper[i] = 1 - lower[i];
  }
}

// At a given centre, the second parameter of every posterior law follows the strength, or for the normal its inverse.
void terms_of(const ScalarFamily& family, const Law& law, In laws, double* centres, double* strengths) {
  law.describe({laws}, centres, nullptr);
  Scratch scratch(RowPriors::kColumns + 2 + family.shape().state);
  const Out priors = scratch.view(laws.rows);
  const Out at_one = priors.from(RowPriors::kColumns);
  std::fill_n(priors[0], (RowPriors::kColumns + 2 + family.shape().state) * kBlockRows, 0);
  for (std::size_t i = 0; i < laws.rows; ++i) {
    if (std::isnan(centres[i])) centres[i] = family.unlink(std::array{0.0})[0];  // the law is uniform
    const double link = family.link({centres + i, 1})[0];
    priors[RowPriors::kCentre][i] = family.info().link == Link::kLog ? std::clamp(link, -200.0, 200.0) : link;
    priors[RowPriors::kPrecision][i] = 1;
  }
  family.row_posteriors({priors}, at_one.from(2), at_one);
  for (std::size_t i = 0; i < laws.rows; ++i)
    strengths[i] = family.info().quadratic() ? at_one[1][i] / laws[2][i] : laws[2][i] / at_one[1][i];
}

VectorPosteriors::VectorPosteriors(const Family& family, const std::vector<PriorNode>& parts, In states)
    : columns_(kMetMode + family.shape().value), met_(parts.size() * columns_, states.rows) {
  if (parts.size() > 1) shares_in(family, parts, states, shares_);
  for (std::size_t c = 0; c < parts.size(); ++c) {
    const Out met = met_.block(0).from(c * columns_);
    family.meet(parts[c].prior, states, met);
    const Point centre = family.unlink(parts[c].prior.centre);
    for (std::size_t i = 0; i < states.rows; ++i) {
      if (!std::isnan(met[kMetMode][i])) continue;
      for (std::size_t j = 0; j < centre.size(); ++j) met[kMetMode + j][i] = centre[j];  // the law is uniform
    }
  }
}

}  // namespace conjugo
