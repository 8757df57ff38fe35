#include "core/constants.h"
#include "numerics/newton.h"
#include "numerics/octave_table.h"
#include "numerics/quadrature.h"
#include "support.h"

namespace conjugo {
namespace {

double moment(const Rule& rule, int power) {
  double sum = 0;
  for (std::size_t i = 0; i < rule.nodes.size(); ++i) sum += rule.weights[i] * std::pow(rule.nodes[i], power);
  return sum;
}

TEST(Quadrature, RulesAreExactToTheirDegree) {
  EXPECT_NEAR(moment(gauss_hermite(7), 12), 11 * 9 * 7 * 5 * 3, 1e-9);
  EXPECT_NEAR(moment(gauss_legendre(24), 47), 1.0 / 48, 47 * 2e-16);
  const Rule law{{0.1, 0.2, 0.35, 0.5, 0.9}, {0.1, 0.3, 0.2, 0.25, 0.15}};
  for (int power = 0; power <= 5; ++power) EXPECT_NEAR(moment(gauss_rule_of(law, 3), power), moment(law, power), 1e-15);
}

// cos(x / unit) - (y - x / unit)^2, whose peaks are at whole turns of x / unit.
Objective ridge_in(double unit) {
  return [unit](const Vector& point) {
    const double x = point[0] / unit;
    const double gap = point[1] - x;
    return Expansion{point, std::cos(x) - gap * gap, Vector{{(2 * gap - std::sin(x)) / unit, -2 * gap}},
                     Matrix{{(-2 - std::cos(x)) / (unit * unit), 2 / unit}, {2 / unit, -2}}};
  };
}

TEST(Newton, LeavesASaddleInAnyUnits) {
  for (const double unit : {1e-40, 1.0, 1e40}) {
    const Objective objective = ridge_in(unit);
    const Expansion peak = maximise(objective, objective(Vector{{kPi * unit, kPi}}), {0, Vector{{unit, 1}}, 1e-14});
    EXPECT_NEAR(std::remainder(peak.x[0] / unit, kTurn), 0, 1e-12);
    EXPECT_NEAR(ridge_along(peak, 0).sd / unit, 1, 1e-9);
  }
}

TEST(OctaveTable, RefusesWhatItCannotFit) {
  const OctaveTable table([](In x, Out values) {
    for (std::size_t i = 0; i < x.rows; ++i) {
      values[0][i] = 1 / std::sqrt(x[0][i]);
      values[1][i] = 1 + std::abs(x[0][i] - 3.1);
    }
  });
  Scratch scratch(3);
  const Out block = scratch.view(5);
  std::ranges::copy(Row{0.37, 3.05, 1e-9, 1e12, -1}, block[0]);
  table.evaluate(block, block.from(1));
  EXPECT_TRUE(is_close(block[1][0], 1 / std::sqrt(0.37), 1e-12));
  EXPECT_TRUE(is_close(block[2][0], 3.73, 1e-12));
  for (std::size_t i = 1; i < 5; ++i) EXPECT_TRUE(std::isnan(block[2][i])) << i;
}

}  // namespace
}  // namespace conjugo
