// The `check` verb.
#include <fmt/format.h>

#include <cmath>

#include "analysis/left_out.h"
#include "analysis/simulation.h"
#include "api/choices.h"
#include "api/columns.h"
#include "api/results.h"
#include "api/state.h"
#include "core/label.h"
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
  Checker(const LeftOut& left_out, const Choices& choices, double level, bool estimated)
      : left_out_(left_out),
        fit_(left_out.fit()),
        all_(left_out.all()),
        sample_(left_out.sample()),
        choices_(choices),
        level_(level),
        estimated_(estimated) {
    choices_.dispersion = false;
  }

  std::string add_coverage(int replicates, Lines& lines) const {
    const WholeFit truth = left_out_.applied(fit_, sample_);
    const std::size_t count = replicates > 0 ? replicates : std::clamp<std::size_t>(10'000 / sample_.size(), 10, 400);
    enum Sum : std::size_t { kSeen, kSeenPlugIn, kOwn, kPlugIn, kSums };
    std::array<double, 3 * kSums> sums{};
    add_chunks(count, 1, sums, [&](std::size_t replicate, std::size_t /*end*/, std::span<double> part) {
      Random random(choices_.seed, replicate);
      const Simulated drawn = simulate(truth, estimated_, random);
      const Regressors regressors = fit_.sphere ? Regressors() : left_out_.regressors_at(sample_);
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
    const std::vector<DataTails> tails = left_out_.tails(std::span(rows).subspan(sample_.size()), random);
    const Point places = left_out_.least_levels(tails, random);
    const auto count = static_cast<double>(places.size());
    double inside = 0;
    for (const double level : {0.5, 0.8, level_}) {
      inside = static_cast<double>(std::ranges::count_if(places, [&](double least) { return least <= level; })) / count;
      lines.add("left out", fmt::format("inside the {:g}% prediction", 100 * level),
                {inside, kUndefined, level, count});
    }

    std::vector<std::pair<double, std::size_t>> chances;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (const double chance = tails[i].as_far_out(*fit_.design.family); !std::isnan(chance))
        chances.emplace_back(chance, rows[i]);
    }
    std::ranges::sort(chances);
    for (std::size_t rank = 0; rank < std::min(kWorstShown, chances.size()); ++rank) {
      lines.add(
          "worst", label_text(labels, chances[rank].second),
          {chances[rank].first, kUndefined, static_cast<double>(rank + 1) / static_cast<double>(all_.size() + 1), 1});
    }
    return fmt::format(
        "Of {} left out of the fit, {:.1f}% lay inside their {:g}% prediction.\n"
        "A line marked worst has the chance of data as far out as that group's, beside the chance to expect at its "
        "rank.\n",
        count_of(std::ssize(places), "group"), 100 * inside, 100 * level_);
  }

 private:
  // Empty where the method refuses the table, as maximum likelihood does one that a covariate separates.
  std::vector<bool> covered_if_fitted(const Simulated& drawn, const Regressors& regressors,
                                      const Choices& choices) const {
    try {
      return covered(fit_whole(drawn.design, drawn.table, regressors, choices), drawn.truths, level_);
    } catch (const InputError&) {
      return {};
    }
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
    const Buffer<double> scores =
        log_marginals_under(*fit_.design.family, fit_.learned, left_out_.applied(fit_, all_).groups);
    std::vector<std::size_t> rows = lowest_rows({scores.data(), all_.size()}, kSmallTable / 4);
    for (std::size_t& row : rows) row = all_[row];
    std::erase_if(rows, [&](std::size_t row) { return std::ranges::binary_search(sample_, row); });
    return rows;
  }

  const LeftOut& left_out_;
  const WholeFit& fit_;
  const std::vector<std::size_t>& all_;
  const std::vector<std::size_t>& sample_;
  Choices choices_;
  double level_;
  bool estimated_;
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
    const Choices choices = choices_of(options.fit, data.design());
    const auto [fit, regressors] = learned_fit(data, options.fit);
    if (!LeftOut::is_possible(fit))
      throw InputError(
          "the likeliest prior is a limit, from which no table can be drawn. Check the default, --method bayes.");
    const LeftOut left_out(fit, regressors, choices);
    const Checker checker(left_out, choices, options.fit.results.level,
                          data.design().precision_mode == PrecisionMode::kEstimated);
    Lines lines;
    result.account = checker.add_coverage(options.replicates, lines);
    result.account += checker.add_left_out(data.labels(), lines);
    result.groups = lines.finish();
  });
  add_row_notices(data, result);
  return {result.groups, result.account, result.notices};
}

}  // namespace conjugo
