#include "fit/replicates.h"

#include <cmath>

#include "core/parallel.h"
#include "families/registry.h"
#include "fit/elsewhere.h"
#include "fit/learn.h"
#include "summary/variances.h"

namespace conjugo {
namespace {

// Both tests are at about 1%.
constexpr double kRejectedZ = 2.33;
constexpr double kRejectedGain = 2.7;

enum Sum : std::size_t { kSeen, kExpected, kSeenSquared, kProduct, kExpectedSquared, kSums };

double dimension_of(const Family& family) { return static_cast<double>(family.maps().dimension); }

// The precision at which a row has a given mean deviance. That is dimension / (2 deviance) for a narrow law.
class PrecisionOfDeviance {
 public:
  explicit PrecisionOfDeviance(const Family& family) : half_(dimension_of(family) / 2) {
    for (int i = 80; i >= -24 && !family.info().quadratic(); --i) {
      const double precision = half_ * std::exp2(i / 4.0);
      deviances_.push_back(family.normaliser(precision).mean_deviance);
      precisions_.push_back(precision);
    }
  }

  double operator()(double deviance) const {
    const auto next = static_cast<std::size_t>(std::ranges::lower_bound(deviances_, deviance) - deviances_.begin());
    if (next == 0) return half_ / deviance;
    if (next == deviances_.size()) return precisions_.back();
    return 1 / std::lerp(1 / precisions_[next - 1], 1 / precisions_[next],
                         (deviance - deviances_[next - 1]) / (deviances_[next] - deviances_[next - 1]));
  }

 private:
  double half_;
  std::vector<double> deviances_;
  std::vector<double> precisions_;
};

// factors(block, cells) gives each group's factor.
template <class Factors>
std::shared_ptr<GroupTable> rescaled(const Family& family, const GroupTable& table, Factors factors) {
  auto result = table.alike();
  for_chunks(table.states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    for (std::size_t b = begin; b < end; ++b) {
      const Out ledger = result->ledger.block(b);
      for (std::size_t j = 0; j < table.ledger.width(); ++j) place_in(ledger, j) = cells_of(table.ledger.block(b), j);
      BlockColumn cells;
      factors(b, ledger, cells.data());
      family.rescale(table.states.block(b), cells.data(), result->states.block(b));
      if (table.ledger.width() == kLedgerWidth)
        place_in(ledger, kResidualColumn) *= cells_of({cells.data(), ledger.rows}, 0);
    }
  });
  return result;
}

}  // namespace

Point dispersion_sums(const Design& design, const GroupTable& table) {
  if (table.elsewhere) return table.elsewhere->sum({Question::kDispersion});
  const Family& family = *design.family;
  Point sums(kSums);
  add_chunks(table.states.blocks(), kChunkBlocks, sums,
             [&](std::size_t begin, std::size_t end, std::span<double> part) {
               for (std::size_t b = begin; b < end; ++b) {
                 const In states = table.states.block(b);
                 const In ledger = table.ledger.block(b);
                 BlockColumn raw;
                 family.raw(states, {raw.data(), states.rows});
                 for (std::size_t i = 0; i < states.rows; ++i) {
                   double expected = ledger[kRowsColumn][i] - 1;
                   if (expected == 0 || states[0][i] == 0) continue;
                   double seen = 2 * design.common_precision * ledger[kResidualColumn][i];
                   if (design.scatter() == Scatter::kPearson) {
                     const double size = design.common_precision * states[0][i];
                     seen = design.common_precision * table.extra.block(b)[0][i] * family.maps().metric(raw[i]);
                     expected *= size / (size + family.info().variance_bend);
                   }
                   if (!std::isfinite(seen + expected)) continue;  // all at one end of the range
                   const std::array terms{seen, expected, seen * seen, seen * expected, expected * expected};
                   for (std::size_t j = 0; j < kSums; ++j) part[j] += terms[j];
                 }
               }
             });
  return sums;
}

// Given a group's total, Pearson's chi-square has the mean (rows - 1) size / (size + variance_bend). With few events
// its variance is far above twice that, so the variance is taken from the groups.
double dispersion_of(const Design& design, const GroupTable& table) {
  if (design.scatter() == Scatter::kNothing) return 1;
  const Point sums = dispersion_sums(design, table);
  const double ratio = sums[kSeen] / sums[kExpected];
  const double among_groups = sums[kSeenSquared] - 2 * ratio * sums[kProduct] + ratio * ratio * sums[kExpectedSquared];
  // The cube root of the ratio is nearly normal, with a ninth of its variance.
  const double ninth = std::max(2 * sums[kExpected], among_groups / (ratio * ratio)) / std::pow(3 * sums[kExpected], 2);
  return ratio > 1.05 && std::cbrt(ratio) > 1 - std::min(ninth, 0.2) + kRejectedZ * std::sqrt(ninth) ? ratio : 1;
}

std::shared_ptr<const GroupTable> with_dispersion(const Family& family, const GroupTable& table, double dispersion) {
  const auto scaled = rescaled(family, table, [&](std::size_t /*block*/, Out ledger, double* factors) {
    std::fill_n(factors, ledger.rows, 1 / dispersion);
  });
  scaled->elsewhere = prepared(table.elsewhere, [&](Preparation& steps) { steps.dispersion = dispersion; });
  return scaled;
}

bool has_spreads(const Design& design) {
  const FamilyInfo& info = design.family->info();
  return design.has_replicates() && design.precision_mode == PrecisionMode::kEstimated &&
         (info.quadratic() || info.curved() || info.has_radius());
}

std::pair<Design, std::shared_ptr<const GroupTable>> as_variances(const Design& design, const GroupTable& table) {
  const Design of_variances{.family = make_family("variance"), .keyed = true, .log_marginal = false};
  const auto variances =
      std::make_shared<GroupTable>(variances_within(*of_variances.family, table, dimension_of(*design.family)));
  variances->elsewhere = prepared(table.elsewhere, [](Preparation& steps) { steps.variances = true; });
  return {of_variances, variances};
}

std::optional<Spreads> spreads_of(const Design& design, const GroupTable& table, bool forced, std::uint64_t seed) {
  precision_from_replicates(design, table, survey(table));
  const auto [of_variances, variances] = as_variances(design, table);
  const Family& family = *of_variances.family;
  const Problem problem(of_variances, variances, true, seed);
  if (problem.survey.groups < 3 && !forced) return std::nullopt;

  // The score test against a common variance spares most tables the fit. It is taken near that limit, since at it the
  // curvature is all rounding.
  const Point centre = family.pooled(pool(family, *variances)).centre;
  const auto likelihood_at = [&](double sizes) {
    const Prior prior{centre, sizes * problem.survey.greatest_size};
    return marginal_likelihood(problem.frame, problem.groups)(problem.frame.coordinates_of(prior));
  };
  if (!forced && problem.groups.terms() > kSmallTable) {
    const Expansion near_limit = to_variance_scale(likelihood_at(1e4));
    if (near_limit.gradient[0] < 2 * std::sqrt(std::abs(near_limit.hessian(0, 0)))) return std::nullopt;
  }
  const Learned learned = learn_bayes(problem);
  const Spreads spreads{{1, family.unlink(learned.mode.centre), learned.mode.strength},
                        learned.log_marginal - likelihood_at(1e12).value};
  // Under a strength of 100, the standard deviations differ by 5%.
  return forced || (spreads.gain > kRejectedGain && spreads.prior.strength < 100) ? std::optional(spreads)
                                                                                  : std::nullopt;
}

OwnSpreads with_spreads(const Design& design, const GroupTable& table, const Component& prior) {
  const Family& family = *design.family;
  const double half = dimension_of(family) / 2;
  const PrecisionOfDeviance precision_of(family);
  const auto shapes = std::make_shared<Blocks>(1, table.states.rows());
  const auto scaled = rescaled(family, table, [&](std::size_t b, Out ledger, double* factors) {
    for (std::size_t i = 0; i < ledger.rows; ++i) {
      const double shape = shapes->block(b)[0][i] = prior.strength + half * (ledger[kRowsColumn][i] - 1);
      const double variance = (prior.strength * prior.centre[0] + ledger[kResidualColumn][i]) / shape;
      factors[i] = precision_of(half * variance) * plug_in_share(shape);
      if (design.log_marginal)
        ledger[kLogBaseColumn][i] -= ledger[kRowsColumn][i] * family.normaliser(factors[i]).log_z;
    }
  });
  scaled->elsewhere = prepared(table.elsewhere, [&](Preparation& steps) { steps.spreads = prior; });
  return {scaled, shapes};
}

}  // namespace conjugo
