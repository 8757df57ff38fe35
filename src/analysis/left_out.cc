#include "analysis/left_out.h"

#include "analysis/simulation.h"
#include "core/parallel.h"

namespace conjugo {

LeftOut::LeftOut(WholeFit fit, Regressors regressors, const Choices& choices)
    : fit_(std::move(fit)), regressors_(std::move(regressors)), choices_(choices) {
  choices_.dispersion = false;
  choices_.unequal_spreads = false;
  for (std::size_t i = 0; i < fit_.table->states.rows(); ++i) {
    if (fit_.table->states.at(i, 0) > 0) all_.push_back(i);
  }
  sample_ = all_;
  if (all_.size() <= kSmallTable) return;
  sample_ = spread_rows(all_.size(), kSmallTable, choices_.seed);
  for (std::size_t& row : sample_) row = all_[row];
}

bool LeftOut::is_possible(const WholeFit& fit) {
  const Prior& mode = fit.learned.mode;
  return fit.design.family->info().has_constants && std::isfinite(mode.centre[0] + mode.strength) && mode.strength > 0;
}

Regressors LeftOut::regressors_at(std::span<const std::size_t> rows) const {
  return {regressors_.covariates,
          regressors_.design ? std::make_shared<Blocks>(regressors_.design->gathered(rows)) : nullptr};
}

WholeFit LeftOut::applied(WholeFit fit, std::span<const std::size_t> rows) const {
  fit.table = gathered(*fit_.table, rows);
  fit.state_of_group.reset();
  if (fit.sphere) {
    fit.sphere->regressors = regressors_at(rows);
    fit.table = fit.sphere->turned(*fit.table);
  }
  fit.groups = {{fit.table, &fit.table->states}};
  fit.describe_groups(regressors_at(rows));
  return fit;
}

std::vector<DataTails> LeftOut::tails(std::span<const std::size_t> more, Random& random) const {
  if (all_.size() == sample_.size()) return tails_by_folds();
  std::vector<std::size_t> rows = sample_;
  rows.insert(rows.end(), more.begin(), more.end());
  return tails_of(applied(fit_, rows), random);
}

Point LeftOut::least_levels(std::span<const DataTails> tails, Random& random) const {
  Point levels;
  for (const auto& [below, above] : tails.first(sample_.size())) {
    if (std::isnan(below)) continue;
    const double place = std::lerp(below, 1 - above, random.uniform());
    levels.push_back(fit_.design.family->scalar() == nullptr ? 1 - place : std::abs(2 * place - 1));
  }
  return levels;
}

// Each group by itself, or among many a tenth at a time. The rows keep the precision that the whole fit gave them.
std::vector<DataTails> LeftOut::tails_by_folds() const {
  const std::size_t folds = all_.size() <= 100 ? all_.size() : 10;
  std::vector<DataTails> tails(all_.size(), {kUndefined, kUndefined});
  for_chunks(folds, 1, [&](std::size_t fold, std::size_t /*end*/) {
    std::vector<std::size_t> kept;
    std::vector<std::size_t> left_out;
    for (std::size_t i = 0; i < all_.size(); ++i) (i % folds == fold ? left_out : kept).push_back(all_[i]);
    const Regressors regressors = regressors_at(kept);
    const std::shared_ptr<const GroupTable> others = gathered(*fit_.table, kept);
    if (kept.empty() ||
        (regressors.design && regressors.covariates.first_redundant(*regressors.design, others->states) != nullptr))
      return;
    try {
      Random random(choices_.seed + 1, fold);
      const std::vector<DataTails> own =
          tails_of(applied(fit_whole(fit_.design, others, regressors, choices_), left_out), random);
      for (std::size_t i = 0; i < own.size(); ++i) tails[fold + i * folds] = own[i];
    } catch (const InputError&) {
      return;  // the others alone support no fit
    }
  });
  return tails;
}

}  // namespace conjugo
