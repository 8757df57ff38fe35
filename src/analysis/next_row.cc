#include "analysis/next_row.h"

#include "analysis/marginals.h"
#include "analysis/surprise.h"
#include "distributions/evaluate.h"
#include "distributions/numeric.h"

namespace conjugo {
namespace {

// A block of groups' laws: a mixture of the family's predictive law over the members of their posteriors.
class NextLaws {
 public:
  NextLaws(const RowLaw& rows, Mixtures mixtures, double tolerance)
      : rows_(rows), mixtures_(mixtures), count_(mixtures.block.rows), tolerance_(tolerance) {}

  void describe(double tail, const std::array<double*, 3>& results) const {
    if (mixtures_.members > 1 && !rows_.law().tails && !rows_.law().discrete) return by_quadrature(tail, results);
    for (std::size_t i = 0; i < count_; ++i) {
      results[0][i] = 0;
      for (std::size_t j = 0; j < mixtures_.members; ++j)
        results[0][i] += weight(j, i) > 0 ? weight(j, i) * moment(rows_.law(), member(j)[i], 1, 0) : 0;
    }
    by_halving(tail, false, results[1]);
    by_halving(tail, true, results[2]);
  }

 private:
  double weight(std::size_t j, std::size_t row) const { return mixtures_.block[Mixtures::kColumns * j][row]; }
  Parameters member(std::size_t j) const { return rows_.first(count_, j); }

  // A mixture's quantile lies between those of its members.
  void by_halving(double tail, bool upper, double* high) const {
    std::array<BlockColumn, 5> cells;
    auto& [low, x, below, above, beyond] = cells;
    beyond.fill(tail);
    for (std::size_t j = 0; j < mixtures_.members; ++j) {
      quantiles(rows_.law(), member(j), beyond.data(), upper, x.data());
      for (std::size_t i = 0; i < count_; ++i) {
        low[i] = j == 0 ? x[i] : std::min(low[i], x[i]);
        high[i] = j == 0 ? x[i] : std::max(high[i], x[i]);
      }
    }
    const bool discrete = rows_.law().discrete;
    for (int step = 0; mixtures_.members > 1 && step < 200; ++step) {
      for (std::size_t i = 0; i < count_; ++i) {
        x[i] = low[i] >= 0 && high[i] > 1e3 * (low[i] + (discrete ? 1 : 0))
                   ? std::sqrt(std::max(low[i], discrete ? 1 : 1e-12 * high[i]) * std::min(high[i], 1e200))
                   : (low[i] + high[i]) / 2;
        if (discrete) x[i] = std::floor(x[i]);
        beyond[i] = 0;
      }
      for (std::size_t j = 0; j < mixtures_.members; ++j) {
        tails(rows_.law(), member(j), x.data(), below.data(), above.data());
        for (std::size_t i = 0; i < count_; ++i) beyond[i] += weight(j, i) * (upper ? above[i] : below[i]);
      }
      bool all_settled = true;
      for (std::size_t i = 0; i < count_; ++i) {
        if (low[i] >= high[i]) continue;
        const bool is_near = !discrete && std::abs(beyond[i] / tail - 1) < tolerance_;
        const bool is_enough = upper ? beyond[i] <= tail : beyond[i] >= tail;
        if (is_enough || is_near) high[i] = x[i];
        if (!is_enough || is_near) low[i] = x[i] + (discrete ? 1 : 0);
        all_settled = all_settled && low[i] >= high[i];
      }
      if (all_settled) return;
    }
  }

  void by_quadrature(double tail, const std::array<double*, 3>& results) const {
    const LawDefinition& law = rows_.law();
    Scratch scratch(law.columns());
    const Out block = scratch.view(mixtures_.members);
    Point weights(block.rows);
    for (std::size_t i = 0; i < count_; ++i) {
      for (std::size_t j = 0; j < block.rows; ++j) {
        weights[j] = weight(j, i);
        for (std::size_t k = 0; k < law.columns(); ++k) block[k][j] = member(j)[i][k];
      }
      const NumericLaw mixture(law, {block}, weights);
      results[0][i] = mixture.mean(in_batches([](double x) { return x; }));
      results[1][i] = mixture.quantile(tail, false);
      results[2][i] = mixture.quantile(tail, true);
    }
  }

  const RowLaw& rows_;
  Mixtures mixtures_;
  std::size_t count_;
  double tolerance_;
};

// A new row's law depends on the precision itself, so nodes that differ in it may not be merged. And a mixture may have
// no more members than a block has rows.
WholeFit with_nodes_apart(WholeFit fit, bool needs_precision) {
  const std::size_t most = kBlockRows / (fit.learned.structure.components * (fit.spread_shapes ? 3 : 1));
  const auto is_merged = [](const MemberNodes& nodes) {
    return nodes.front().prior.precision != nodes.back().prior.precision;
  };
  if (fit.learned.members.size() <= most && !(needs_precision && std::ranges::any_of(fit.learned.members, is_merged)))
    return fit;
  const std::vector<PriorNode> nodes = thinned(fit.learned, std::min<std::size_t>(most, 100));
  fit.learned.members.clear();
  for (const PriorNode& node : nodes) fit.learned.members.push_back({node});
  return fit;
}

}  // namespace

std::array<Point, 3> next_rows(const WholeFit& given, std::span<const double> sizes, double level) {
  const WholeFit fit = with_nodes_apart(with_finite_strength(given), sizes.empty());
  const ScalarFamily& family = *fit.design.family->scalar();
  const FamilyInfo& info = family.info();
  const std::unique_ptr<Law> law = info.posterior_law({});
  std::array<Point, 3> results;
  results.fill(Point(fit.groups.states->blocks() * kBlockRows));
  for_posteriors(fit, *law, [&](std::size_t b, const Posteriors& posteriors, Mixtures mixtures) {
    const std::size_t first = b * kBlockRows;
    const std::size_t count = mixtures.block.rows;
    RowLaw rows(fit.design.family, mixtures.members);
    // Over-dispersed counts are taken as so many times those of a smaller size.
    const auto asked = [&](std::size_t i) { return sizes[sizes.size() == 1 ? 0 : first + i]; };
    const auto used = [&](std::size_t i) {
      return std::max(rows.whole(asked(i) / fit.dispersion), rows.whole(0.6) == 1 ? 1 : kTiny);
    };
    for (std::size_t j = 0; j < mixtures.members; ++j) {
      BlockColumn centres;
      BlockColumn strengths;
      terms_of(family, *law, mixtures.block.from(Mixtures::kColumns * j), centres.data(), strengths.data());
      for (std::size_t i = 0; i < count; ++i) {
        const double own =
            fit.spread_shapes ? fit.table->states.at(first + i, 0) / fit.table->ledger.at(first + i, kRowsColumn) : 1;
        rows.set(i, centres[i], std::clamp(strengths[i], 1 / kLargestNumber, kLimitShape),
                 sizes.empty() ? own * posteriors.precision_of(j, i) : used(i), j);
      }
    }
    NextLaws(rows, mixtures, fit.groups.rows() > kSmallTable ? 1e-3 : 1e-9)
        .describe((1 - level) / 2, {&results[0][first], &results[1][first], &results[2][first]});
    for (Point& column : results) {
      for (std::size_t i = 0; i < count; ++i) {
        double& x = column[first + i];
        if (info.counts && fit.dispersion != 1 && !sizes.empty())
          x = &column == results.data() ? x * asked(i) / used(i) : std::round(x * asked(i) / used(i));
        x = info.angular() ? fit.design.from_radians(x / info.period) : family.maps().wrapped(x);
      }
    }
  });
  for (Point& column : results) column.resize(fit.groups.rows());
  return results;
}

}  // namespace conjugo
