#include "fit/estimates.h"

#include <cmath>

#include "core/parallel.h"
#include "fit/grid_estimates.h"
#include "fit/posteriors.h"
#include "fit/state_grid.h"

namespace conjugo {
namespace {

constexpr std::size_t kBulkFrom = 8000;

void fill(double* column, std::size_t rows, double value) {
  if (column != nullptr) std::fill_n(column, rows, value);
}

void estimate_vectors(const VectorFamily& family, const Learned& learned, const Blocks& states,
                      const IntervalOptions& options, EstimateColumns out) {
  const VectorFamily::Estimator estimator = family.estimator(options);
  for_chunks(states.blocks(), 1, [&](std::size_t b, std::size_t /*end*/) {
    const In block = states.block(b);
    const EstimateColumns columns = out.from_row(b * kBlockRows);
    std::vector<Cells> of_components;
    if (!learned.mixture.empty()) shares_in(family, learned.mixture, block, of_components);
    Scratch scratch(learned.members.size());
    const Out shares = scratch.view(block.rows);
    fill(columns.shrinkage, block.rows, 0);
    for (std::size_t j = 0; j < learned.members.size(); ++j) {
      place_in(shares, j) = 1;
      if (!learned.component_of_member.empty()) place_in(shares, j) = of_components[learned.component_of_member[j]];
      for (const auto& [prior, weight] : learned.members[j]) {
        if (columns.shrinkage != nullptr)
          place_in({columns.shrinkage, block.rows}, 0) +=
              weight * cells_of(shares, j) * shrinkages(prior.strength, prior.precision * cells_of(block, 0));
      }
    }
    estimator(learned.members, shares, block, columns);
  });
}

// At infinite strength each group's estimate is its prior's centre.
void estimate_pooled(const Family& family, const Learned& learned, const Blocks& states, const Beside& beside,
                     EstimateColumns out) {
  const std::vector<double> centre =
      family.unlink(std::span(learned.mode.centre).first(family.scalar() == nullptr ? learned.mode.centre.size() : 1));
  for (std::size_t j = 0; j < centre.size(); ++j) {
    const EstimateColumns columns = out.from_row(j * out.stride);
    for (double* const column : {columns.estimate, columns.lower, columns.upper})
      fill(column, states.rows(), centre[j]);
    fill(columns.sd, states.rows(), 0);
  }
  fill(out.radius, states.rows(), 0);
  fill(out.shrinkage, states.rows(), 1);
  for (std::size_t b = 0; beside.design && b < states.blocks(); ++b) {
    BlockPriors priors(*family.scalar(), learned.structure);
    priors.set(learned.mode, beside.design->block(b));
    const In own = priors.of(0);
    for (std::size_t i = 0; i < own.rows; ++i) {
      const EstimateColumns cells = out.from_row(b * kBlockRows + i);
      const double value = family.unlink({own[RowPriors::kCentre] + i, 1})[0];
      for (double* const cell : {cells.estimate, cells.lower, cells.upper}) fill(cell, 1, value);
    }
  }
}

void estimate_each(const Family& family, const Learned& learned, const Blocks& states, const IntervalOptions& options,
                   EstimateColumns out, const Beside& beside) {
  const bool intervals = out.lower != nullptr || out.upper != nullptr;
  const std::unique_ptr<Law> law = family.info().posterior_law(options);
  for_chunks(states.blocks(), states.rows() < kBulkFrom ? 1 : kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    Posteriors posteriors(*family.scalar(), *law, learned, beside.spread_shapes != nullptr);
    for (std::size_t b = begin; b < end; ++b) {
      const EstimateColumns columns = out.from_row(b * kBlockRows);
      const In block = states.block(b);
      const Mixtures mixtures = posteriors.of(block, block_of(beside.design, b, block.rows),
                                              block_of(beside.spread_shapes, b, block.rows), columns.shrinkage);
      law->describe(mixtures, columns.estimate, columns.sd);
      if (intervals) law->interval(mixtures, columns.lower, columns.upper);
    }
  });
}

}  // namespace

void estimate(const Family& family, const Learned& learned, const Blocks& states, IntervalOptions options,
              EstimateColumns out, const Beside& beside) {
  if (learned.mode.strength == kInfinity) return estimate_pooled(family, learned, states, beside, out);

  const bool intervals = out.lower != nullptr || out.upper != nullptr || out.radius != nullptr;
  options.open_ends = !learned.plug_in;
  const double groups = std::max(beside.groups, static_cast<double>(states.rows()));
  const bool is_mixed = learned.members.size() > 1 || learned.structure.components > 1 || beside.spread_shapes;
  options.bulk = intervals && (states.rows() >= kBulkFrom || (is_mixed && groups >= kBulkFrom));
  if (family.vector() != nullptr) return estimate_vectors(*family.vector(), learned, states, options, out);
  const bool is_costly = is_mixed || learned.members[0].size() > 1 || (family.info().slow_tails && !learned.plug_in);
  if (is_costly && !beside.spread_shapes && StateGrid::suits(family, learned.structure, groups)) {
    const auto estimator = [&](const Groups& some, bool closely, EstimateColumns columns) {
      IntervalOptions own = options;
      own.bulk = own.bulk && !closely;
      estimate_each(family, learned, *some.states, own, columns, {some.design});
    };
    const GridEstimates on_grid{family, learned, estimator, 1 + StateGrid::halvings_for(groups)};
    on_grid.fill({.states = {std::shared_ptr<void>(), &states}, .design = beside.design}, out);
  } else {
    estimate_each(family, learned, states, options, out, beside);
  }

  // A maximum at the end of the range is every group's estimate, and the interval reaches it.
  if (learned.status == Status::kBoundary && std::isinf(learned.mode.centre[0])) {
    const std::vector<double> centre = family.unlink(learned.mode.centre);
    fill(out.estimate, states.rows(), centre[0]);
    fill(learned.mode.centre[0] < 0 ? out.lower : out.upper, states.rows(), centre[0]);
  }
}

}  // namespace conjugo
