#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "special_test.cc"
#include <hwy/foreach_target.h>

#include <string>
#include <vector>

#include "special/bessel-inl.h"
#include "special/dispatch.h"
#include "special/tails-inl.h"

#ifndef CONJUGO_SPECIAL_TEST_CALL
#define CONJUGO_SPECIAL_TEST_CALL
namespace conjugo {
struct Call {
  std::string function;
  std::vector<double> arguments;
  std::vector<double> neighbours;  // the arguments in the other lanes, which must not matter
};
}  // namespace conjugo
#endif

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

Real argument(const Call& call, std::size_t i) {
  return select({hn::FirstN(Tag(), 1)}, call.arguments[i], call.neighbours[i]);
}

std::vector<double> evaluate_on_target(const Call& call) {
  const Real x = argument(call, 0);
  if (call.function == "log_gap") {
    const LogWithGap both = log_with_gap(x - 1, x);
    return {first_lane(both.log), first_lane(both.gap)};
  }
  if (call.function == "poisson_peak") return {first_lane(log_poisson_peak(x))};
  if (call.function.ends_with("tails")) {
    const TailValues tails =
        call.function == "normal_tails" ? normal_tails(x) : BetaTails(x, argument(call, 1))(argument(call, 2));
    return {first_lane(tails.lower), first_lane(tails.upper)};
  }
  if (call.function == "scaled_log_gamma") {
    const Smooth w = scaled_log_gamma(x);
    return {first_lane(w.value), first_lane(w.first), first_lane(w.second)};
  }
  const auto [log_z, ratio] = call.function == "bessel_i" ? bessel_i(x) : bessel_k(x);
  return {first_lane(log_z.value), first_lane(log_z.first), first_lane(log_z.second), first_lane(ratio)};
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::vector<double>, evaluate, Call)

#if HWY_ONCE
#include "support.h"

namespace conjugo {
namespace {

struct Bound {
  double relative;
  double absolute = 0;
};

// A table's first columns are the arguments, and it has one more for each bound.
void check(const std::string& function, const std::vector<Bound>& bounds) {
  const std::vector<Row> rows = read_table(function);
  on_each_target([&] {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Row got = evaluate({function, rows[i], rows[i]});
      for (std::size_t j = 0; j < bounds.size(); ++j) {
        const double expected = rows[i][rows[i].size() - bounds.size() + j];
        EXPECT_TRUE(is_close(got[j], expected, bounds[j].relative, bounds[j].absolute))
            << "line " << i + 1 << ", result " << j;
      }
      EXPECT_EQ(got, evaluate({function, rows[i], rows[rows.size() - 1 - i]})) << "line " << i + 1;
    }
  });
}

TEST(Special, LogWithGap) { check("log_gap", {{1e-15}, {2e-15}}); }
TEST(Special, ScaledLogGamma) { check("scaled_log_gamma", {{1e-15, 1e-14}, {3e-14}, {5e-14}}); }
TEST(Special, PoissonPeak) { check("poisson_peak", {{1e-15, 1e-14}}); }
TEST(Special, BesselI) { check("bessel_i", {{1e-15, 1e-14}, {5e-14}, {2e-12}, {1e-15}}); }
TEST(Special, BesselK) { check("bessel_k", {{1e-15, 1e-14}, {5e-14}, {2e-13}, {1e-14}}); }
TEST(Special, NormalTails) { check("normal_tails", {{2e-13}, {2e-13}}); }
TEST(Special, BetaTails) { check("beta_tails", {{1e-11, 1e-300}, {1e-11}}); }

}  // namespace
}  // namespace conjugo
#endif
