#include "cluster/driver.h"

#include <bit>
#include <deque>

#include "api/choices.h"
#include "api/columns.h"
#include "api/fit.h"
#include "api/results.h"
#include "api/state.h"
#include "cluster/wire.h"

namespace conjugo {
namespace {

// A fit often asks again for what it has just had, and a pass is dear.
class Shards {
 public:
  explicit Shards(const AskShards& ask) : ask_(ask) {}

  template <class Reply>
  std::vector<Reply> answers(const Request& request) {
    constexpr std::size_t kRemembered = 16;
    const std::string bytes = Archive::write(request);
    auto known = std::ranges::find(recent_, bytes, &Pass::first);
    if (known == recent_.end()) {
      if (recent_.size() == kRemembered) recent_.pop_back();
      known = recent_.emplace(recent_.begin(), bytes, ask_(bytes));
    }
    std::vector<Reply> replies(known->second.size());
    std::ranges::transform(known->second, replies.begin(), Archive::read<Reply>);
    return replies;
  }

 private:
  using Pass = std::pair<std::string, std::vector<std::string>>;

  const AskShards& ask_;
  std::deque<Pass> recent_;
};

// Each shard has numbered a factor's levels in its own order.
void add_covariates(const Census& shard, const Design& design, CarriedReader& levels, std::vector<Tally>& tallies) {
  for (std::size_t j = 0; j < tallies.size(); ++j) {
    const Tally& own = shard.tallies[j];
    tallies[j].add(own);
    if (std::cmp_equal(own.missing, shard.groups)) continue;
    const Point codes = levels.recode(j, design.carried[j], shard.levels[j]);
    tallies[j].by_level.resize(levels.levels(j).size());
    for (std::size_t k = 0; k < codes.size(); ++k)
      tallies[j].by_level[static_cast<std::size_t>(codes[k])] += own.by_level[k];
  }
}

// Makes `data` stand for all the shards' groups.
Layout take_census(Accumulator& data, Shards& shards, std::vector<std::string>& notices) {
  Layout layout{{0}, {0}};
  Snapshot whole = data.snapshot();
  const auto elsewhere = std::make_shared<Elsewhere>();
  elsewhere->tallies.resize(data.design().covariates);
  CarriedReader levels(data.design().carried);
  for (const Census& shard : shards.answers<Census>({})) {
    whole.rows = {whole.rows.used + shard.rows.used, whole.rows.skipped + shard.rows.skipped,
                  whole.rows.left_out_total || shard.rows.left_out_total};
    layout.first_groups.push_back(elsewhere->groups += shard.groups);
    layout.first_rows.push_back(whole.rows.used + whole.rows.skipped);
    layout.least_residual = std::min(layout.least_residual, shard.least_residual);
    add_covariates(shard, data.design(), levels, elsewhere->tallies);
    for (const std::string& notice : shard.notices) {
      if (notices.size() < 4 && std::ranges::count(notices, notice) == 0) notices.push_back(notice);
    }
  }
  elsewhere->count = static_cast<double>(elsewhere->groups);
  elsewhere->shards = [&shards, layout](const Question& question) { return shards.answers<Point>({layout, question}); };
  const auto table = whole.table->alike();
  table->carried = Blocks(whole.levels.size());
  table->elsewhere = elsewhere;
  table->least_residual = layout.least_residual;
  whole.table = table;
  for (std::size_t j = 0; j < whole.levels.size(); ++j) whole.levels[j] = levels.levels(j);
  data.merge(whole);
  return layout;
}

// The most groups whose mean chance of error is within the rate. Each pass narrows the cut to the first bin that cannot
// be taken whole. Gives their number.
std::int64_t find_cut(Shards& shards, double rate, Conclusion& conclusion) {
  Histogram wanted{conclusion, 0, (std::uint64_t{1} << 62) / kBins};
  conclusion.ties.assign(conclusion.layout.first_groups.size(), 0);
  conclusion.cut = kInfinity;
  double taken = 0;
  double excess = 0;
  for (;; wanted.width = (wanted.width + kBins - 1) / kBins) {
    const std::vector<Point> parts = shards.answers<Point>({.layout = conclusion.layout, .histogram = wanted});
    std::size_t bin = 0;
    double count = 0;
    for (; bin < kBins; ++bin, taken += count) {
      double sum = count = 0;
      for (const Point& part : parts) {
        count += part[bin];
        sum += part[kBins + bin];
      }
      if (excess + sum - rate * count > 0) break;
      excess += sum - rate * count;
    }
    wanted.first += bin * wanted.width;
    conclusion.cut = std::bit_cast<double>(wanted.first);
    if (bin == kBins || count == 1) return static_cast<std::int64_t>(taken);
    if (wanted.width > 1) continue;
    double room = std::floor(-excess / (conclusion.cut - rate));
    taken += room;
    for (std::size_t shard = 0; shard < parts.size(); room -= std::min(room, parts[shard++][bin]))
      conclusion.ties[shard] = static_cast<std::int64_t>(std::min(room, parts[shard][bin]));
    return static_cast<std::int64_t>(taken);
  }
}

}  // namespace

SpreadFit fit_shards(Summary empty, const FitOptions& options, const AskShards& ask) {
  validate(options, empty);
  Accumulator& data = empty.state().accumulator;
  Shards shards(ask);
  std::vector<std::string> about_labels;
  const Layout layout = take_census(data, shards, about_labels);
  require_rows(data);
  const auto [fit, regressors] = learned_fit(data, options);
  Conclusion conclusion{
      layout,     fit.dispersion,        fit.spreads ? std::optional(fit.spreads->prior) : std::nullopt,
      fit.sphere, regressors.covariates, fit.learned,
      fit.survey};
  Table totals;
  if (const auto rate = options.results.fdr)
    totals.columns = {column_of("flagged", std::vector{find_cut(shards, *rate, conclusion)})};
  Fit result = described_fit(data, fit, options, totals);
  result.groups = {};
  add_row_notices(data, result);
  result.notices.insert(result.notices.end(), about_labels.begin(), about_labels.end());
  return {result, Archive::write(conclusion)};
}

}  // namespace conjugo
