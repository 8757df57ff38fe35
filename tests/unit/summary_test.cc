// Summaries and shards, on tables long enough that every loop is cut into chunks for several threads.
#include <algorithm>
#include <random>

#include "api/stored_summary.h"
#include "cluster/driver.h"
#include "cluster/shard.h"
#include "support.h"

namespace conjugo {
namespace {

constexpr std::size_t kGroups = 12'000;
constexpr std::size_t kTableRows = 5 * kGroups;

struct Visits {
  Row site, count, exposure, slope, level;

  Visits() {
    std::mt19937_64 random(5);
    for (std::size_t i = 0; i < kTableRows; ++i) site.push_back(static_cast<double>(i % kGroups));
    std::ranges::shuffle(site, random);
    Row rates(kGroups);
    for (double& rate : rates) rate = std::gamma_distribution<>(4, 0.5)(random);
    for (const double one : site) {
      slope.push_back(std::sin(one));
      level.push_back(std::fmod(one, 3));
      exposure.push_back(std::uniform_real_distribution<>(1, 9)(random));
      count.push_back(std::poisson_distribution<>(exposure.back() * rates[static_cast<std::size_t>(one)])(random));
    }
  }

  Summary summary(const DataOptions& options, std::size_t begin = 0, std::size_t end = kTableRows) const {
    const auto part = [&](const Row& cells) { return Numbers(cells).subspan(begin, end - begin); };
    const Table table{
        {{"site", part(site)}, {"y", part(count)}, {"e", part(exposure)}, {"z", part(slope)}, {"kind", part(level)}}};
    return summarize(table.stream(25'000), options);
  }

  // By site, with the first `old` rows weighted by `factor`.
  Row totals(const Row& cells, std::size_t old = 0, double factor = 1) const {
    Row sums(kGroups);
    for (std::size_t i = 0; i < kTableRows; ++i)
      sums[static_cast<std::size_t>(site[i])] += (i < old ? factor : 1) * cells[i];
    return sums;
  }
};

DataOptions rates() { return {.family = "poisson", .value = {"y"}, .by = {"site"}, .exposure = "e"}; }

DataOptions rates_with_covariates() {
  DataOptions options = rates();
  options.covariates = {"z"};
  options.factors = {"kind"};
  return options;
}

// From tables that share the sites between them.
Row by_site(const std::vector<Table>& tables, std::string_view column) {
  Row cells(kGroups, NAN);
  for (const Table& table : tables) {
    for (std::size_t i = 0; i < table.rows(); ++i)
      cells.at(std::stoul(std::string(std::get<Texts>(table.columns[0].cells)[i]))) = table.numbers(column)[i];
  }
  return cells;
}

void expect_close(const Row& got, const Row& expected, double tolerance) {
  for (std::size_t i = 0; i < kGroups; ++i) ASSERT_TRUE(is_close(got[i], expected[i], tolerance)) << "site " << i;
}

TEST(Summaries, MergeToTheTotalsOfAllRows) {
  const Visits visits;
  Summary merged = visits.summary(rates(), 0, 7);
  merged.merge(visits.summary(rates_with_covariates(), 40'000, kTableRows));
  merged.compact();
  merged.merge(visits.summary(rates(), 7, 40'000));
  const Table table = merged.stored().table;
  EXPECT_EQ(table.rows(), kGroups);
  EXPECT_EQ(by_site({table}, "state_1"), visits.totals(visits.count));
  expect_close(by_site({table}, "size"), visits.totals(visits.exposure), 1e-15);
}

TEST(Summaries, DecayWeighsTheEarlierRows) {
  const Visits visits;
  Summary summary = visits.summary(rates(), 0, 30'000);
  summary.decay(0.25);
  summary.merge(visits.summary(rates(), 30'000, kTableRows));
  const Table table = summary.stored().table;
  EXPECT_EQ(by_site({table}, "state_1"), visits.totals(visits.count, 30'000, 0.25));
  expect_close(by_site({table}, "size"), visits.totals(visits.exposure, 30'000, 0.25), 1e-15);
  for (const double factor : {0.0, 1.5, double{NAN}}) EXPECT_THROW(summary.decay(factor), InputError);
}

TEST(Summaries, ARefusedMergeAddsNothing) {
  const Visits visits;
  Summary summary = visits.summary(rates());
  const std::string before = packed(summary);
  EXPECT_THROW(summary.merge(visits.summary(rates())), InputError);
  EXPECT_THROW(summary.merge(visits.summary({.family = "poisson", .value = {"y"}, .by = {"site"}})), InputError);
  EXPECT_TRUE(packed(summary) == before);
}

TEST(Summaries, ComeBackFromBothStoredFormsToTheBit) {
  const Visits visits;
  const Summary summary = visits.summary(rates_with_covariates());
  const auto [table, metadata] = summary.stored();
  for (const Summary& copy : {Summary::from_stored(metadata, table.stream(5000)), unpacked(packed(summary))}) {
    const StoredSummary again = copy.stored();
    EXPECT_EQ(again.metadata, metadata);
    EXPECT_EQ(by_site({again.table}, "state_1"), visits.totals(visits.count));
    for (const char* column : {"z", "size", "log_base", "residual"})
      EXPECT_EQ(by_site({again.table}, column), by_site({table}, column));
  }
}

TEST(Summaries, DamageIsRefused) {
  const Summary summary = Visits().summary(rates(), 0, 3);
  const std::string bytes = packed(summary);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] ^= 1;
    EXPECT_THROW(unpacked(flipped), InputError) << i;
    EXPECT_THROW(unpacked(bytes.substr(0, i)), InputError) << i;
  }
  auto [table, metadata] = summary.stored();
  const Row other{1, 2, 3};
  std::ranges::find(table.columns, "size", &Column::name)->cells = other;
  EXPECT_THROW(Summary::from_stored(metadata, table.stream()), InputError);
  table.columns.pop_back();
  EXPECT_THROW(Summary::from_stored(metadata, table.stream()), InputError);
}

void expect_the_fit_of_one_machine(const DataOptions& data, const FitOptions& options) {
  constexpr std::size_t kShards = 2;
  const Visits visits;
  const auto early = split_summary(visits.summary(data, 0, 20'000), kShards);
  const auto late = split_summary(visits.summary(data, 20'000, kTableRows), kShards);
  std::vector<ShardBytes> shards(kShards);
  for (std::size_t j = 0; j < kShards; ++j)
    shards[j] = join_parts(Summary(data), std::array<std::string_view, 2>{early[j], late[j]});
  const SpreadFit spread = fit_shards(Summary(data), options, [&](const std::string& request) {
    std::vector<std::string> answers(kShards);
    for (std::size_t j = 0; j < kShards; ++j)
      answers[j] = answer_request(Summary(data), options, request, shards[j].numbers, j);
    return answers;
  });
  std::vector<Table> tables(kShards);
  for (std::size_t j = 0; j < kShards; ++j)
    tables[j] = shard_estimates(Summary(data), options, spread.conclusion, shards[j].numbers, shards[j].labels, j);

  const Fit whole = fit(visits.summary(data), options);
  EXPECT_EQ(spread.fit.model.rows, kTableRows);
  EXPECT_TRUE(is_close(spread.fit.model.log_marginal, whole.model.log_marginal, 1e-10));
  for (const char* column : {"estimate", "lower", "upper"})
    expect_close(by_site(tables, column), by_site({whole.groups}, column), 1e-8);
}

TEST(Shards, GiveTheDefaultFit) { expect_the_fit_of_one_machine(rates(), {.results = {.above = 2, .fdr = 0.1}}); }
TEST(Shards, GiveTheFitWithCovariates) { expect_the_fit_of_one_machine(rates_with_covariates(), {.plain = true}); }

TEST(Shards, GiveTheFitWithAnEstimatedPrecision) {
  expect_the_fit_of_one_machine({.family = "gamma", .value = {"e"}, .by = {"site"}}, {.plain = true});
}

}  // namespace
}  // namespace conjugo
