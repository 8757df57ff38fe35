#include "laws/law.h"

#include <array>
#include <map>

#include "core/constants.h"
#include "support.h"

namespace conjugo {
namespace {

constexpr std::array kLaws{normal_law, gamma_law, inverse_gamma_law, beta_law, von_mises_law, hyperbola_law};

struct Described {
  double estimate, sd, lower, upper;
};

// `members` holds a weight and two parameters for each.
Described describe(const Law& law, std::span<const double> members) {
  Scratch scratch(members.size() + 4);
  const Out block = scratch.view(1);
  for (std::size_t j = 0; j < members.size(); ++j) block[4 + j][0] = members[j];
  const Mixtures mixtures{block.from(4), members.size() / Mixtures::kColumns};
  law.describe(mixtures, block[0], block[1]);
  law.interval(mixtures, block[2], block[3]);
  return {block[0][0], block[1][0], block[2][0], block[3][0]};
}

// A row is the law's number, the level, the two ends, and the members.
void check_intervals(const std::string& table, bool bulk, double relative, double of_width) {
  const std::vector<Row> rows = read_table(table);
  on_each_target([&] {
    std::map<std::pair<double, double>, std::unique_ptr<Law>> laws;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Row& row = rows[i];
      auto& law = laws[{row[0], row[1]}];
      if (!law) law = kLaws.at(static_cast<std::size_t>(row[0]))({.level = row[1], .bulk = bulk});
      const Described got = describe(*law, std::span(row).subspan(4));
      const double turns = row[0] == 4 ? kTurn * std::round((got.lower - row[2]) / kTurn) : 0;
      const double slack = of_width * (row[3] - row[2]) + 1e-300;
      EXPECT_TRUE(is_close(got.lower - turns, row[2], relative, slack)) << "line " << i + 1;
      EXPECT_TRUE(is_close(got.upper - turns, row[3], relative, slack)) << "line " << i + 1;
    }
  });
}

TEST(Laws, SolvedQuantiles) { check_intervals("intervals", false, 1e-10, 0); }
TEST(Laws, TabulatedQuantiles) { check_intervals("intervals", true, 1e-10, 0); }
TEST(Laws, MixtureQuantiles) { check_intervals("mixture_intervals", false, 0, 1e-6); }

TEST(Laws, MixtureQuantilesInBulk) { check_intervals("mixture_intervals", true, 0, 2.5e-4); }

TEST(Laws, OpenEndsOnlyWhereAShapeIsTiny) {
  const auto gamma = gamma_law({.open_ends = true});
  const auto beta = beta_law({.open_ends = true});
  EXPECT_EQ(describe(*gamma, Row{1, 0.19, 1}).lower, 0);
  EXPECT_GT(describe(*gamma, Row{1, 0.21, 1}).lower, 0);
  EXPECT_EQ(describe(*gamma, Row{1, 0.19, 1}).upper, describe(*gamma_law({}), Row{1, 0.19, 1}).upper);
  EXPECT_EQ(describe(*beta, Row{1, 0.19, 5}).lower, 0);
  EXPECT_EQ(describe(*beta, Row{1, 5, 0.19}).upper, 1);
  EXPECT_LT(describe(*beta, Row{1, 5, 0.21}).upper, 1);
}

TEST(Laws, MixtureMoments) {
  on_each_target([] {
    // Gamma(2, 1) and Gamma(12, 2) have means 2 and 6, and variances 2 and 3.
    const Row members{0.5, 2, 1, 0.5, 12, 2};
    EXPECT_DOUBLE_EQ(describe(*gamma_law({}), members).estimate, 4);
    EXPECT_DOUBLE_EQ(describe(*gamma_law({}), members).sd, std::sqrt(2.5 + 4));
    EXPECT_DOUBLE_EQ(describe(*inverse_gamma_law({}), members).estimate, 0.25);
    EXPECT_EQ(describe(*inverse_gamma_law({}), members).sd, kInfinity);
    EXPECT_DOUBLE_EQ(describe(*inverse_gamma_law({}), Row{1, 6, 10}).sd, 1);
    EXPECT_DOUBLE_EQ(describe(*normal_law({}), Row{0.5, 1e9 - 3, 16, 0.5, 1e9 + 3, 16}).sd, 5);
    const double length = std::cyl_bessel_i(1, 3.0) / std::cyl_bessel_i(0, 3.0) * std::cos(0.5);
    const Described circle = describe(*von_mises_law({}), Row{0.5, 2.5, 3, 0.5, 3.5 - kTurn, 3});
    EXPECT_NEAR(circle.estimate, 3, 1e-14);
    EXPECT_NEAR(circle.sd, std::sqrt(-2 * std::log(length)), 1e-9);
  });
}

}  // namespace
}  // namespace conjugo
