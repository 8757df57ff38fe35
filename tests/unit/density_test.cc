// Quadrature of a density, against closed forms.
#include "numerics/density.h"

#include "core/constants.h"
#include "numerics/differences.h"
#include "support.h"

namespace conjugo {
namespace {

Density of(const Function& log_density, Range range = {}) { return {in_batches(log_density), range}; }

TEST(Density, FindsANormalAtAnyPlaceAndScale) {
  for (const auto& [mean, sd] : {std::pair(0.0, 1.0), {1e6, 1.0}, {-3e-9, 1e-12}, {5.0, 1e30}}) {
    const Density law = of([=](double x) { return -std::pow((x - mean) / sd, 2) / 2; });
    EXPECT_NEAR(law.log_mass(), std::log(sd) + kLogTurn / 2, 1e-9);
    EXPECT_NEAR((law.quantile(0.025, true) - mean) / sd, 1.959963984540054, 1e-9);
    EXPECT_NEAR(law.log_tail(mean - 30 * sd, false), std::log(std::erfc(30 / std::sqrt(2)) / 2), 1e-7);
  }
}

TEST(Density, PolesAtBothEnds) {
  const Density law = of([](double x) { return -0.99 * std::log(x) - 0.5 * std::log1p(-x); }, {0, 1});
  EXPECT_NEAR(law.log_mass(), std::log(std::beta(0.01, 0.5)), 1e-10);
  EXPECT_NEAR(law.mean([](double x) { return x; }), 0.01 / 0.51, 1e-10);
  EXPECT_NEAR(std::log(law.quantile(0.01, false)), 100 * std::log(0.01 * 0.01 * std::beta(0.01, 0.5)), 1e-6);
}

TEST(Density, HeavyTailsAndMomentsThatDiverge) {
  const Density cauchy = of([](double x) { return -std::log1p(x * x); });
  EXPECT_TRUE(is_close(cauchy.quantile(1e-30, true), 1e30 / kPi, 1e-10));
  EXPECT_NEAR(cauchy.mean([](double x) { return std::pow(std::abs(x), 0.9); }), 1 / std::cos(0.45 * kPi), 1e-10);
  EXPECT_EQ(cauchy.mean([](double x) { return std::abs(x); }), kInfinity);
  EXPECT_EQ(of([](double x) { return -std::log(x); }, {0}).log_mass(), kInfinity);
  EXPECT_EQ(of([](double /*x*/) { return kUndefined; }).log_mass(), -kInfinity);
}

TEST(Density, JumpsKinksAndSeveralModes) {
  EXPECT_NEAR(of([](double x) { return x > 0.3 && x < 2.5 ? 0 : -kInfinity; }).log_mass(), std::log(2.2), 1e-9);
  EXPECT_NEAR(of([](double x) { return -std::abs(x - 1); }).log_tail(4, true), -3 - std::log(2), 1e-9);
  const Density two =
      of([](double x) { return std::log(std::exp(-x * x / 2) + 300 * std::exp(-std::pow((x - 9) / 0.01, 2) / 2)); });
  EXPECT_NEAR(std::exp(two.log_tail(8.5, false)), 0.25, 1e-10);
}

TEST(Differences, PassOverStepsThatLeaveTheDomain) {
  const Function logarithm = [](double x) { return std::log(x); };
  EXPECT_TRUE(is_close(derivative(logarithm, 1e-6, 0.1), 1e6, 1e-11));
  EXPECT_TRUE(is_close(derivative(logarithm, 3, 1, 2), -1.0 / 9, 1e-10));
}

}  // namespace
}  // namespace conjugo
