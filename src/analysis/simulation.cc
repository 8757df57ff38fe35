#include "analysis/simulation.h"

#include <cmath>

namespace conjugo {
namespace {

// More rows than this add nothing to what a group says about the precision.
constexpr double kMostRows = 400;

}  // namespace

std::shared_ptr<const GroupTable> gathered(const GroupTable& table, std::span<const std::size_t> rows) {
  return std::make_shared<GroupTable>(table.states.gathered(rows), table.ledger.gathered(rows));
}

// Rows with a known precision add up to one, but on a curved family their resultant's length is random.
Simulated simulate(const WholeFit& fit, bool estimated, Random& random) {
  const GroupTable& table = *fit.table;
  const double precision = fit.learned.mode.precision;
  Simulated drawn = draw_table(
      fit,
      [&](std::size_t i) -> Plan {
        const double size = table.states.at(i, 0);
        const double rows = table.ledger.width() == kLedgerWidth ? table.ledger.at(i, kRowsColumn) : 1;
        if (estimated) return {std::min(rows, kMostRows), precision * size / rows, 1};
        const double parts = has_length(fit.design.family->info()) ? std::min(rows, kMostRows) : 1;
        const double each = size / parts;
        return {parts, precision * each, each};
      },
      random);
  drawn.design.log_marginal = false;
  if (estimated) drawn.design.precision_mode = PrecisionMode::kEstimated;
  return drawn;
}

std::vector<bool> covered(const WholeFit& fit, const Blocks& truths, double level) {
  const Family& family = *fit.design.family;
  const std::size_t width = truths.width();
  const std::size_t stride = fit.groups.states->blocks() * kBlockRows;
  Buffer<double> first(stride * width);
  Buffer<double> second(stride * width);
  const bool has_cap = family.info().has_radius();
  fit.estimate({.level = level},
               has_cap ? EstimateColumns{.estimate = first.data(), .radius = second.data(), .stride = stride}
                       : EstimateColumns{.lower = first.data(), .upper = second.data(), .stride = stride});
  const double period = family.info().angular() ? kTurn : family.maps().range.upper - family.maps().range.lower;
  const auto ahead = [&](double gap) {
    return family.info().periodic() && gap < 0 && std::isfinite(gap) ? gap - period * std::floor(gap / period) : gap;
  };
  const double unit = fit.design.units.empty() ? 1 : fit.design.turn / kTurn;
  std::vector<bool> holds(truths.rows());
  Scratch scratch(2 * width + 1);
  for (std::size_t i = 0; i < holds.size(); ++i) {
    const std::size_t row = fit.state_of(i);
    if (!has_cap) {
      const double beyond = family.info().periodic() && std::isfinite(first[row])
                                ? ahead(std::fmod(truths.at(i, 0) - first[row], period))
                                : truths.at(i, 0) - first[row];
      holds[i] = beyond >= 0 && (family.info().periodic() ? beyond <= ahead(second[row] - first[row])
                                                          : truths.at(i, 0) <= second[row]);
      continue;
    }
    const Out pair = scratch.view(1);
    for (std::size_t j = 0; j < width; ++j) {
      pair[j][0] = truths.at(i, j);
      pair[width + j][0] = first[j * stride + row];
    }
    family.deviances(pair, pair.from(width), pair[2 * width]);
    const double half = second[row] / unit / 2;
    holds[i] =
        !(pair[2 * width][0] > 2 * std::pow(family.info().link == Link::kSphere ? std::sin(half) : std::sinh(half), 2));
  }
  return holds;
}

}  // namespace conjugo
