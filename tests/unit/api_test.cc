#include <algorithm>
#include <random>

#include "conjugo/conjugo.h"
#include "core/column.h"
#include "core/constants.h"
#include "support.h"

namespace conjugo {
namespace {

TEST(Api, FitsATableInMemory) {
  const Row effects{28, 8, -3, 7, -1, 1, 18, 12};
  const Row errors{15, 10, 16, 11, 9, 11, 10, 18};
  const Table table{{{"y", effects}, {"se", errors}}};
  on_each_target([&] {
    const Fit schools = fit(table.stream(), {.family = "normal", .value = {"y"}, .se = "se"});
    EXPECT_NEAR(schools.groups.numbers("estimate")[0], 13.616, 1e-3);
    EXPECT_NEAR(schools.groups.numbers("sd")[0], 9.699, 1e-3);
    EXPECT_NEAR(schools.groups.numbers("lower")[0], -2.873, 1e-3);
    EXPECT_NEAR(schools.groups.numbers("upper")[0], 35.684, 1e-3);
  });
}

// Long enough for several batches, each of several chunks.
struct LongTable {
  Row counts = Row(300'000);
  Row exposures = counts;

  LongTable() {
    std::mt19937_64 random(3);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      exposures[i] = std::uniform_real_distribution<>(1, 9)(random);
      counts[i] = std::poisson_distribution<>(exposures[i] * std::gamma_distribution<>(2)(random))(random);
    }
  }
  Fit fitted(int threads) const {
    return fit(Table{{{"y", counts}, {"e", exposures}}}.stream(122'880),
               {.family = "poisson", .value = {"y"}, .exposure = "e"}, {.results = {.threads = threads}});
  }
};

TEST(Api, SkippedRowsLeaveTheRestAsIfAlone) {
  LongTable holed;
  LongTable whole;
  for (const std::ptrdiff_t row : {299'999, 122'880, 5000, 4999, 0}) {
    holed.exposures[row] = kUndefined;
    whole.counts.erase(whole.counts.begin() + row);
    whole.exposures.erase(whole.exposures.begin() + row);
  }
  const Fit got = holed.fitted(0);
  const Fit expected = whole.fitted(1);
  EXPECT_EQ(got.model.rows_skipped, 5);
  EXPECT_EQ(got.model.log_marginal, expected.model.log_marginal);
  EXPECT_TRUE(std::ranges::equal(got.groups.numbers("upper"), expected.groups.numbers("upper")));
  const auto rows = std::get<Integers>(got.groups.columns[0].cells);
  EXPECT_EQ(rows[0], 2);
  EXPECT_EQ(rows[4998], 5002);
  EXPECT_EQ(rows.back(), 299'999);
}

// So many groups leave the prior all but known, and a normal mixture's posterior mean then has a closed form.
TEST(Api, ALargeMixtureHasTheMeansOfItsPrior) {
  Row values(100'000);
  Row errors = values;
  std::mt19937_64 random(4);
  for (std::size_t i = 0; i < values.size(); ++i) {
    errors[i] = std::uniform_real_distribution<>(0.3, 2)(random);
    values[i] = std::normal_distribution<>(0, std::hypot(i % 5 == 0 ? 6 : 1, errors[i]))(random);
  }
  const Table table{{{"y", values}, {"se", errors}}};
  on_each_target([&] {
    const Fit mixed = fit(table.stream(), {.family = "normal", .value = {"y"}, .se = "se"});
    ASSERT_EQ(mixed.model.components.size(), 2);
    const auto estimates = mixed.groups.numbers("estimate");
    double worst = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      double total = 0;
      double sum = 0;
      for (const Component& part : mixed.model.components) {
        const double variance = 1 / part.strength + errors[i] * errors[i];
        const double gap = values[i] - part.centre[0];
        const double weight = part.weight * std::exp(-gap * gap / (2 * variance)) / std::sqrt(variance);
        total += weight;
        sum += weight * (part.centre[0] + gap / (part.strength * variance));
      }
      worst = std::max(worst, std::abs(estimates[i] - sum / total) / errors[i]);
    }
    EXPECT_LT(worst, 1e-3);
  });
}

// In three dimensions the normaliser is 4 pi sinh(k) / k.
TEST(Api, ASpheresLikelihoodIsItsClosedFormOnEachTarget) {
  std::array<Row, 3> points;
  for (int i = 0; i < 9001; ++i) {
    points[0].push_back(1 + std::sin(i));
    points[1].push_back(std::sin(1.7 * i));
    points[2].push_back(0.3 * std::cos(2.9 * i));
  }
  const Row precisions(points[0].size(), 20);
  const auto log_z = [](double k) { return std::log(4 * kPi * std::sinh(k) / k); };
  on_each_target([&] {
    const Model model = fit(Table{{{"x", points[0]}, {"y", points[1]}, {"z", points[2]}, {"k", precisions}}}.stream(),
                            {.family = "von-mises-fisher", .value = {"x", "y", "z"}, .precision = "k"},
                            {.method = "ml", .components = "1"})
                            .model;
    const auto likelihood = [&](double strength) {
      double sum = 0;
      for (std::size_t i = 0; i < precisions.size(); ++i) {
        const double length = std::hypot(points[0][i], points[1][i], points[2][i]);
        const auto part = [&](int j) { return strength * model.components[0].centre[j] + 20 * points[j][i] / length; };
        sum += log_z(std::hypot(part(0), part(1), part(2))) - log_z(strength) - log_z(20);
      }
      return sum;
    };
    const double strength = model.components[0].strength;
    EXPECT_TRUE(is_close(model.log_marginal, likelihood(strength), 1e-8));
    EXPECT_LT(std::max(likelihood(0.999 * strength), likelihood(1.001 * strength)), likelihood(strength));
  });
}

TEST(Api, RisksAndLeftOutRowsSpanBlocks) {
  constexpr std::size_t kGroups = 3000;
  Row labels;
  Row counts;
  for (std::size_t i = 0; i < 2 * kGroups; ++i) {
    labels.push_back(static_cast<double>(i % kGroups));
    counts.push_back(static_cast<double>(i % 7));
  }
  const Summary summary = summarize(Table{{{"g", labels}, {"y", counts}}}.stream(),
                                    {.family = "poisson", .value = {"y"}, .by = {"g"}, .keep_rows = true});
  UpdateOptions options;
  options.prior = "shape=3,rate=2";
  const Table risks = risk(summary, options).table;
  options.leave_one_out = true;
  const Table lines = update(summary, options).groups;
  for (std::size_t i = 0; i < kGroups; ++i) {
    ASSERT_TRUE(is_close(lines.numbers("estimate")[i], (3 + counts[i + kGroups]) / 3, 1e-13)) << i;
    const double mode = (3 + counts[i] + counts[i + kGroups]) / 4;
    ASSERT_TRUE(is_close(risks.numbers("estimate")[i * risks.rows() / kGroups], mode, 1e-13)) << i;
  }
}

TEST(Api, TheFirstBadRowIsTheOneNamed) {
  LongTable table;
  table.counts[130'000] = table.counts[240'000] = -1;
  try {
    table.fitted(0);
    FAIL();
  } catch (const InputError& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with("row 130001, column 'y', value '-1'")) << error.what();
  }
}

TEST(Api, ColumnViewsHonourOffsetsAndNulls) {
  const std::array<std::int16_t, 5> cells{1, 2, 3, 4, 5};
  const std::uint8_t validity = 0b10111;
  std::array<const void*, 2> buffers{&validity, cells.data()};
  ArrowArray child{.length = 4, .null_count = -1, .offset = 1, .n_buffers = 2, .buffers = buffers.data()};
  ArrowArray* children = &child;
  const ColumnView view({.format = "s"}, {.length = 3, .offset = 1, .n_children = 1, .children = &children}, 0);
  std::array<double, 3> numbers{};
  EXPECT_TRUE(view.read_numbers(0, 3, numbers.data(), {}).any_missing);
  EXPECT_EQ(numbers[0], 3);
  EXPECT_TRUE(std::isnan(numbers[1]));
  std::string spelling;
  EXPECT_EQ(view.text(2, spelling), "5");
}

}  // namespace
}  // namespace conjugo
