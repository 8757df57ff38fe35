#include "api/diagnostics.h"

#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

#include "analysis/marginals.h"

namespace conjugo {
namespace {

// With covariates, the mean of the priors of a sample of the groups.
std::function<Point(const Point&)> prior_density_of(WholeFit fit) {
  const std::size_t groups = fit.table->states.rows();
  std::vector<std::size_t> rows = spread_rows(groups, fit.groups.design ? std::min<std::size_t>(groups, 64) : 1, 1);
  for (std::size_t& row : rows) row = fit.state_of(row);
  fit.groups = selected(fit.groups, rows);
  fit.spread_shapes = nullptr;
  return [fit = without_data(std::move(fit))](const Point& points) {
    const Family& family = *fit.design.family;
    const std::unique_ptr<Law> law = family.info().posterior_law({});
    Point density(points.size());
    for_posteriors(fit, *law, [&](std::size_t /*block*/, const Posteriors& /*posteriors*/, Mixtures mixtures) {
      for (std::size_t j = 0; j < points.size(); ++j) {
        std::array<BlockColumn, 2> cells;
        cells[0].fill(fit.design.to_radians({points[j]})[0]);
        if (!family.info().periodic() && !family.maps().range.contains(cells[0][0])) continue;
        law->log_density(mixtures, cells[0].data(), cells[1].data());
        density[j] = cells_of({cells[1].data(), mixtures.block.rows}, 0).exp().mean() / fit.design.unit();
      }
    });
    return density;
  };
}

}  // namespace

Diagnostics diagnostics_of(const WholeFit& fit) {
  const Design& design = fit.design;
  const FamilyInfo& info = design.family->info();
  Diagnostics diagnostics{.value = fmt::format("{}{}", fmt::join(design.value | std::views::take(3), ", "),
                                               design.value.size() > 3 ? ", ..." : ""),
                          .data = info.data,
                          .turn = design.turn / info.period,
                          .period = info.angular() ? design.turn : 0,
                          .on_sphere = info.link == Link::kSphere};
  if (info.counts && !design.row_precision.column.empty()) diagnostics.value += " over " + design.row_precision.column;
  const Prior& mode = fit.learned.mode;
  if (design.family->scalar() != nullptr && std::isfinite(mode.centre[0] + mode.strength) && mode.strength > 0)
    diagnostics.prior_density = prior_density_of(fit);
  return diagnostics;
}

void add_calibration(const WholeFit& fit, const Regressors& regressors, const Choices& choices,
                     Diagnostics& diagnostics) {
  if (!LeftOut::is_possible(fit)) return;
  const LeftOut left_out(fit, regressors, choices);
  Random random(choices.seed, ~std::uint64_t{0});
  diagnostics.least_levels = left_out.least_levels(left_out.tails({}, random), random);
}

}  // namespace conjugo
