// The `check` verb.
#include <fmt/format.h>

#include <cmath>

#include "analysis/simulation.h"
#include "analysis/surprise.h"
#include "api/choices.h"
#include "api/columns.h"
#include "api/results.h"
#include "api/state.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/text_column.h"
#include "fit/extremes.h"

namespace conjugo {
namespace {

constexpr std::size_t kWorstShown = 10;

struct Lines {
  TextColumn measure;
  TextColumn subject;
  std::array<Point, 4> numbers;

  void add(std::string_view what, std::string_view whose, std::array<double, 4> cells) {
    measure.append(what);
    subject.append(whose);
    for (std::size_t j = 0; j < cells.size(); ++j) numbers[j].push_back(cells[j]);
  }

  Table finish() {
    Table table{{measure.finish("measure"), subject.finish("subject")}};
    for (std::size_t j = 0; j < numbers.size(); ++j)
      table.columns.push_back(
          column_of(std::array{"value", "plug_in", "expected", "groups"}[j], std::move(numbers[j])));
    return table;
  }
};

class Checker {
 public:
  Checker(const Accumulator& data, const CheckOptions& options)
      : choices_(choices_of(options.fit, data.design())),
        level_(options.fit.results.level),
        estimated_(data.design().precision_mode == PrecisionMode::kEstimated) {
    const std::shared_ptr<const GroupTable> table = data.groups();
    regressors_ = regressors_of(data, *table);
    fit_ = fit_whole(design_for(options.fit, data.design()), table, regressors_, choices_);
    if (!std::isfinite(fit_.learned.mode.centre[0] + fit_.learned.mode.strength) || fit_.learned.mode.strength == 0)
      throw InputError(
          "the likeliest prior is a limit, from which no table can be drawn. Check the default, --method bayes.");
    choices_.dispersion = false;
    for (std::size_t i = 0; i < table->states.rows(); ++i) {
      if (table->states.at(i, 0) > 0) all_.push_back(i);
    }
    sample_ = all_;
    if (all_.size() <= kSmallTable) return;
    sample_ = spread_rows(all_.size(), kSmallTable, choices_.seed);
    for (std::size_t& row : sample_) row = all_[row];
  }

  std::string add_coverage(int replicates, Lines& lines) const {
    const WholeFit truth = applied(fit_, sample_);
    const std::size_t count = replicates > 0 ? replicates : std::clamp<std::size_t>(10'000 / sample_.size(), 10, 400);
    enum Sum : std::size_t { kSeen, kSeenPlugIn, kOwn, kPlugIn, kSums };
    std::array<double, 3 * kSums> sums{};
    add_chunks(count, 1, sums, [&](std::size_t replicate, std::size_t /*end*/, std::span<double> part) {
      Random random(choices_.seed, replicate);
      const Simulated drawn = simulate(truth, estimated_, random);
      const Regressors regressors = fit_.sphere ? Regressors() : regressors_at(sample_);
      const std::array subjects = subjects_in(truth, drawn);
      const std::array methods{choices_, Choices{Method::kMl, {1, false}, false, false, choices_.seed}};
      for (std::size_t j = 0; j < methods.size(); ++j) {
        const std::vector<bool> holds = covered_if_fitted(drawn, regressors, methods[j]);
        for (std::size_t s = 0; s < subjects.size() && !holds.empty(); ++s) {
          part[s * kSums + kSeen + j] += static_cast<double>(subjects[s].size());
          for (const std::size_t i : subjects[s]) part[s * kSums + kOwn + j] += holds[i] ? 1 : 0;
        }
      }
    });
    for (std::size_t s = 0; s < 3; ++s) {
      const double* const own = &sums[s * kSums];
      lines.add("coverage", std::array{"all groups", "smallest fifth", "most extreme 2%"}[s],
                {own[kOwn] / own[kSeen], own[kPlugIn] / own[kSeenPlugIn], level_, own[kSeen]});
    }
    return fmt::format(
        "In {} like yours, drawn from the fitted model, {:g}% intervals held the truth {:.1f}% of the time. Plug-in "
        "intervals held it {:.1f}% of the time.\n",
        count_of(static_cast<std::int64_t>(count), "table"), 100 * level_, 100 * sums[kOwn] / sums[kSeen],
        100 * sums[kPlugIn] / sums[kSeenPlugIn]);
  }

  std::string add_left_out(const std::vector<Column>& labels, Lines& lines) const {
    Random random(choices_.seed, ~std::uint64_t{0});
    std::vector<std::size_t> rows = sample_;
    if (all_.size() > sample_.size()) std::ranges::copy(poorly_explained(), std::back_inserter(rows));
    const std::vector<Tails> tails =
        all_.size() > sample_.size() ? tails_of(applied(fit_, rows), random) : tails_left_out();

    // A count's own probability is shared out at random.
    Point places;
    for (const auto& [below, above] : std::span(tails).first(sample_.size())) {
      if (!std::isnan(below)) places.push_back(std::lerp(below, 1 - above, random.uniform()));
    }
    const bool one_sided = fit_.design.family->scalar() == nullptr;
    const auto count = static_cast<double>(places.size());
    double inside = 0;
    for (const double level : {0.5, 0.8, level_}) {
      inside = static_cast<double>(std::ranges::count_if(
                   places, [&](double p) { return (one_sided ? 1 - p : std::abs(2 * p - 1)) <= level; })) /
               count;
      lines.add("left out", fmt::format("inside the {:g}% prediction", 100 * level),
                {inside, kUndefined, level, count});
    }

    std::vector<std::pair<double, std::size_t>> chances;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      // Each of 1 - above and 1 - below is the other tail and the value's own probability.
      const double own = std::max(1 - tails[i].below - tails[i].above - 1e-9, 0.0);
      const double chance = one_sided ? tails[i].below + own : 2 * (std::min(tails[i].below, tails[i].above) + own);
      if (!std::isnan(chance)) chances.emplace_back(std::min(chance, 1.0), rows[i]);
    }
    std::ranges::sort(chances);
    for (std::size_t rank = 0; rank < std::min(kWorstShown, chances.size()); ++rank) {
      lines.add(
          "worst", label_of(labels, chances[rank].second),
          {chances[rank].first, kUndefined, static_cast<double>(rank + 1) / static_cast<double>(all_.size() + 1), 1});
    }
    return fmt::format(
        "Of {} left out of the fit, {:.1f}% lay inside their {:g}% prediction.\n"
        "A line marked worst has the chance of data as far out as that group's, beside the chance to expect at its "
        "rank.\n",
        count_of(std::ssize(places), "group"), 100 * inside, 100 * level_);
  }

 private:
  static std::string label_of(const std::vector<Column>& labels, std::size_t row) {
    std::string text;
    for (const Column& column : labels) {
      const auto* const numbers = std::get_if<Integers>(&column.cells);
      text += (text.empty() ? "" : ", ") + (numbers != nullptr ? fmt::format("row {}", (*numbers)[row])
                                                               : std::string(std::get<Texts>(column.cells)[row]));
    }
    return text;
  }

  // Empty where the method refuses the table, as maximum likelihood does one that a covariate separates.
  std::vector<bool> covered_if_fitted(const Simulated& drawn, const Regressors& regressors,
                                      const Choices& choices) const {
    try {
      return covered(fit_whole(drawn.design, drawn.table, regressors, choices), drawn.truths, level_);
    } catch (const InputError&) {
      return {};
    }
  }

  Regressors regressors_at(std::span<const std::size_t> rows) const {
    return {regressors_.covariates,
            regressors_.design ? std::make_shared<Blocks>(regressors_.design->gathered(rows)) : nullptr};
  }

  // What a fit learned, for these of the table's groups. On a sphere they are turned to its one centre.
  WholeFit applied(WholeFit fit, std::span<const std::size_t> rows) const {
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

  static std::array<std::vector<std::size_t>, 3> subjects_in(const WholeFit& truth, const Simulated& drawn) {
    const std::size_t count = drawn.truths.rows();
    Point sizes(count);
    for (std::size_t i = 0; i < count; ++i) sizes[i] = truth.table->states.at(i, 0);
    Groups groups = truth.groups;
    groups.states = {drawn.table, &drawn.table->states};
    const Buffer<double> scores = log_marginals_under(*drawn.design.family, truth.learned, groups);
    return {lowest_rows(sizes, count), lowest_rows(sizes, count / 5), lowest_rows({scores.data(), count}, count / 50)};
  }

  std::vector<std::size_t> poorly_explained() const {
    const Buffer<double> scores = log_marginals_under(*fit_.design.family, fit_.learned, applied(fit_, all_).groups);
    std::vector<std::size_t> rows = lowest_rows({scores.data(), all_.size()}, kSmallTable / 4);
    for (std::size_t& row : rows) row = all_[row];
    std::erase_if(rows, [&](std::size_t row) { return std::ranges::binary_search(sample_, row); });
    return rows;
  }

  // Each group by itself, or among many a tenth at a time. The rows keep the precision that the whole fit gave them.
  std::vector<Tails> tails_left_out() const {
    const std::size_t folds = all_.size() <= 100 ? all_.size() : 10;
    std::vector<Tails> tails(all_.size(), {kUndefined, kUndefined});
    Choices choices = choices_;
    choices.unequal_spreads = false;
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
        Random random(choices.seed + 1, fold);
        const std::vector<Tails> own =
            tails_of(applied(fit_whole(fit_.design, others, regressors, choices), left_out), random);
        for (std::size_t i = 0; i < own.size(); ++i) tails[fold + i * folds] = own[i];
      } catch (const InputError&) {
        return;  // the others alone support no fit
      }
    });
    return tails;
  }

  Choices choices_;
  double level_;
  bool estimated_;
  Regressors regressors_;
  WholeFit fit_;
  std::vector<std::size_t> all_;  // the groups with data
  std::vector<std::size_t> sample_;
};

}  // namespace

void validate(const CheckOptions& options, const Summary& summary) {
  validate(options.fit, summary);
  const Design& design = summary.state().accumulator.design();
  if (!design.family->info().has_constants)
    throw InputError("the family file has no log_a, so no rows can be drawn from it.");
  if (!design.log_marginal) throw InputError("check needs a summary with DataOptions::log_marginal.");
  if (options.replicates < 0 || options.replicates > 100'000)
    throw InputError("--replicates must be from 1 to 100,000.");
}

Answer check(const Summary& summary, const CheckOptions& options) {
  validate(options, summary);
  const Accumulator& data = summary.state().accumulator;
  require_rows(data);
  Fit result;
  with_threads(options.fit.results.threads, [&] {
    const Checker checker(data, options);
    Lines lines;
    result.account = checker.add_coverage(options.replicates, lines);
    result.account += checker.add_left_out(data.labels(), lines);
    result.groups = lines.finish();
  });
  add_row_notices(data, result);
  return {result.groups, result.account, result.notices};
}

}  // namespace conjugo
