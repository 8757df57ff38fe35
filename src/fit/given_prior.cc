#include "fit/given_prior.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.h"
#include "fit/hyperprior.h"
#include "fit/learn.h"
#include "numerics/differences.h"

namespace conjugo {
namespace {

double total_log_marginal(const Design& design, const GroupTable& table, const Prior& prior) {
  Buffer<double> values(table.states.blocks() * kBlockRows);
  log_marginals(design, table, prior, values.data());
  return std::reduce(values.data(), values.data() + table.states.rows());
}

// Rows that lie far from the prior are explained better by a far lower precision than their own spread shows. That peak
// may lie beyond a dip, or a plain that rounding has flattened, so it is sought by steps that double.
std::vector<Expansion> precision_peaks(const std::function<double(double)>& log_density, double start) {
  const Objective objective = by_differences([&](const Vector& x) { return log_density(x[0]); }, 1e-3);
  const auto climb = [&](double from) {
    return maximise(objective, objective(Vector{{from}}), {0, Vector{{2}}, 1e-6});
  };
  std::vector peaks{climb(start)};
  double last = peaks[0].value;
  for (int doublings = 1; doublings < 10; ++doublings) {
    const double place = std::max(peaks[0].x[0] - std::ldexp(1, doublings), -300.0);
    const double value = log_density(place);
    if (value > std::exchange(last, value)) peaks.push_back(climb(place));
  }
  return peaks;
}

// The trapezoid rule on the log of the precision.
std::vector<MemberNodes> integrate_precision(const Design& design, const GroupTable& table, Prior& prior) {
  const auto at = [&](double log_precision) { return Prior{prior.centre, prior.strength, std::exp(log_precision)}; };
  const auto log_density = [&](double log_precision) {
    return total_log_marginal(design, table, at(log_precision)) +
           log_precision_prior(design.family->info(), std::exp(log_precision)).value;
  };
  const auto peaks = precision_peaks(log_density, std::log(precision_from_replicates(design, table, survey(table))));
  const Expansion& peak = *std::ranges::max_element(peaks, {}, &Expansion::value);
  prior = at(peak.x[0]);
  const double sd = ridge_along(peak, 0).sd;
  std::vector<MemberNodes> members{{{prior, 1}}};
  if (sd <= kPlugInSd) return members;

  double total = 1;
  for (const double step : {-0.7 * std::min(sd, 1.0), 0.7 * std::min(sd, 1.0)}) {
    for (int i = 1; i < 200; ++i) {
      const double place = peak.x[0] + i * step;
      const double weight = std::exp(log_density(place) - peak.value);
      const auto lies_ahead = [&](const Expansion& other) {
        return other.value > peak.value - 16 && (other.x[0] - place) * step > 0;
      };
      if (!(weight > 1e-7)) {
        if (std::ranges::none_of(peaks, lies_ahead)) break;
        continue;
      }
      members.push_back({{at(place), weight}});
      total += weight;
    }
  }
  if (!std::isfinite(total))
    throw InputError(
        "the prior lies too far from the rows for their precision to be estimated. Give it with --precision.");
  for (MemberNodes& member : members) member[0].weight /= total;
  return members;
}

}  // namespace

void add_ledger_terms(const Design& design, const GroupTable& table, double precision, double* values) {
  const double per_weight =
      design.precision_mode == PrecisionMode::kPerRow ? 0 : design.family->normaliser(precision).log_z;
  for (std::size_t b = 0; b < table.states.blocks(); ++b) {
    const In ledger = table.ledger.block(b);
    auto out = place_in({values + b * kBlockRows, ledger.rows}, 0);
    out += cells_of(ledger, kLogBaseColumn) - per_weight * cells_of(table.states.block(b), 0);
    if (table.ledger.width() == kLedgerWidth) out -= precision * cells_of(ledger, kResidualColumn);
  }
}

void log_marginals(const Design& design, const GroupTable& table, Prior prior, double* values) {
  if (std::isinf(prior.strength)) prior.strength = 1e30 * prior.precision * std::max(survey(table).total_size, 1.0);
  for_chunks(table.states.blocks(), table.states.blocks() < 8 * kChunkBlocks ? 1 : kChunkBlocks,
             [&](std::size_t begin, std::size_t end) {
               for (std::size_t b = begin; b < end; ++b)
                 design.family->log_marginals(prior, table.states.block(b), values + b * kBlockRows);
             });
  add_ledger_terms(design, table, prior.precision, values);
}

Learned with_precision(const Design& design, const GroupTable& table, Prior prior,
                       std::optional<double> known_precision) {
  prior.precision = known_precision.value_or(1);
  Learned learned{.mode = prior, .members = {{{prior, 1}}}, .plug_in = true};
  if (!known_precision) learned.members = integrate_precision(design, table, prior);
  return learned;
}

}  // namespace conjugo
