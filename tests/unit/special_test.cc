// Each special function beside mpmath, on every target. The same run writes the table of docs/accuracy.md.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "special_test.cc"
#include <hwy/foreach_target.h>

#include <string>
#include <vector>

#include "special/bessel-inl.h"
#include "special/complex_gamma-inl.h"
#include "special/dispatch.h"
#include "special/tails-inl.h"

#ifndef CONJUGO_SPECIAL_TEST_CALL
#define CONJUGO_SPECIAL_TEST_CALL
namespace conjugo {
struct Call {
  std::string table;
  std::vector<double> arguments;
  std::vector<double> neighbours;  // the arguments in the other lanes, which must not matter
};
}  // namespace conjugo
#endif

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

Real argument(const Call& call, std::size_t i) {
  return select(lane_numbers() == 0, call.arguments[i], call.neighbours[i]);
}

template <class... Reals>
std::vector<double> lanes(const Reals&... results) {
  return {first_lane(results)...};
}

// Empty for a function that is not written on vectors.
std::vector<double> evaluate_on_target(const Call& call) {
  const std::string& name = call.table;
  const Real x = argument(call, 0);
  const Real y = argument(call, 1);
  if (name == "exp") return lanes(exp(x));
  if (name == "expm1") return lanes(expm1(x));
  if (name == "sinh") return lanes(sinh(x));
  if (name == "log") return lanes(log(x));
  if (name == "log1p") return lanes(log1p(x));
  if (name == "log_add") return lanes(log_add(x, y));
  if (name == "sin") return lanes(sin(x));
  if (name == "cos") return lanes(cos(x));
  if (name == "wrap") return lanes(wrap(x));
  if (name == "asin") return lanes(asin(x));
  if (name == "asinh") return lanes(asinh(x));
  if (name == "atan2") return lanes(atan2(x, y));
  if (name == "mills_ratio") return lanes(mills_ratio(x));
  if (name == "normal_quantile") return lanes(normal_upper_quantile(x));
  if (name == "poisson_peak") return lanes(log_poisson_peak(x));
  if (name == "log_gap") {
    const LogWithGap both = log_with_gap(x - 1, x);
    return lanes(both.log, both.gap);
  }
  if (name.ends_with("tails")) {
    const TailValues tails = name == "normal_tails" ? normal_tails(x) : BetaTails(x, y)(argument(call, 2));
    return lanes(tails.lower, tails.upper);
  }
  if (name == "scaled_log_gamma") {
    const Smooth w = scaled_log_gamma(x);
    return lanes(w.value, w.first, w.second);
  }
  if (name == "complex_log_gamma") {
    const ComplexSmooth w = scaled_log_gamma(Complex{x, y});
    return lanes(w.value, w.first.re, w.first.im, w.second.re, w.second.im);
  }
  if (name == "secant_log_gamma") {
    const Jet f = secant_log_gamma(Jet{x, 1, 0, 0, 0, 0}, Jet{y, 0, 1, 0, 0, 0});
    return lanes(secant_log_gamma(x, y), f.x, f.y, f.xx, f.xy, f.yy);
  }
  if (name.starts_with("bessel")) {
    const Bessel b = name == "bessel_i" ? bessel_i(x) : bessel_k(x);
    return lanes(b.log_z.value, b.log_z.first, b.log_z.second, b.ratio);
  }
  return {};
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::vector<double>, evaluate, Call)

#if HWY_ONCE
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

#include "core/block.h"
#include "special/blocks.h"
#include "special/scalar.h"
#include "support.h"

namespace conjugo {
namespace {

Row results_of(const Call& call) {
  const double x = call.arguments[0];
  if (call.table == "log_gamma") return {log_gamma(x)};
  if (call.table == "digamma_gap") return {digamma_gap(x)};
  if (call.table == "exponential_integral") return {scaled_exponential_integral(x)};
  if (call.table == "any_bessel_i") return {bessel_i(x, call.arguments[1])};
  if (call.table == "any_bessel_k") return {bessel_k(x, call.arguments[1])};
  return evaluate(call);
}

// An error is measured against the larger of the true value's size and a floor.
constexpr double kRelative = 1e-289;
constexpr double kMixed = 1;

struct Result {
  std::string name;
  double floor;
  Row bounds;  // by region. Targets round differently, so each leaves a factor of about two or more
  std::size_t columns = 1;
};

struct Special {
  std::string table;  // its columns are the arguments and then the results
  std::string function;
  std::string variable;
  Row edges;  // of the variable's regions
  std::vector<Result> results;
  double (*variable_in)(const Row&) = [](const Row& row) { return std::abs(row[0]); };
};

std::vector<Special> specials() {
  return {
      {"exp", "`exp`", "abs(x)", {0, 706}, {{"", kRelative, {1e-15}}}},
      {"expm1", "`expm1`", "abs(x)", {0, 706}, {{"", kRelative, {1e-15}}}},
      {"sinh", "`sinh`", "abs(x)", {0, 706}, {{"", kRelative, {1e-15}}}},
      {"log", "`log`", "x", {1e-280, 1e21}, {{"", kRelative, {1e-15}}}},
      {"log1p", "`log1p`", "abs(x)", {0, 1e21}, {{"", kRelative, {1e-15}}}},
      {"log_gap",
       "`log_with_gap`",
       "1 + u",
       {1e-280, 0.707, 1.41, 1e31},
       {{"log(1 + u)", kRelative, {1e-15, 1e-15, 1e-15}}, {"u - log(1 + u)", kRelative, {1e-15, 1e-15, 1e-15}}}},
      {"log_add", "`log_add`", "abs(a)", {0, 700}, {{"log(eᵃ + eᵇ)", kMixed, {1e-15}}}},
      {"sin", "`sin`", "abs(x)", {0, 10, 39000}, {{"", kMixed, {1e-15, 1e-15}}}},
      {"cos", "`cos`", "abs(x)", {0, 10, 39000}, {{"", kMixed, {1e-15, 1e-15}}}},
      {"wrap", "`wrap`", "abs(x)", {0, 10, 39000}, {{"the angle in [-π, π]", kMixed, {1e-15, 5e-12}}}},
      {"asin", "`asin`", "abs(x)", {0, 1}, {{"", kRelative, {1e-15}}}},
      {"asinh", "`asinh`", "abs(x)", {0, 1e21}, {{"", kRelative, {1e-15}}}},
      {"atan2", "`atan2`", "abs(y)", {0, 1e21}, {{"", kRelative, {1e-15}}}},
      {"scaled_log_gamma",
       "`scaled_log_gamma`",
       "x",
       {1e-280, 10, 1e21},
       {{"f = log Γ(x) - x log x + x", kMixed, {5e-15, 1e-15}},
        {"x f′", kRelative, {1e-14, 2e-15}},
        {"x² f″", kRelative, {5e-14, 3e-14}}}},
      {"complex_log_gamma",
       "The same, complex",
       "abs(z)",
       {1e-140, 10, 1e15},
       {{"Re f", kMixed, {1e-14, 1e-15}}, {"z f′", kMixed, {1e-14, 1e-15}, 2}, {"z² f″", kMixed, {5e-15, 2e-14}, 2}},
       [](const Row& row) { return std::hypot(row[0], row[1]); }},
      {"secant_log_gamma",
       "`secant_log_gamma`",
       "size",
       {0.1, 1e7},
       {{"Re f at size (1 + i slope)/2", kMixed, {5e-15}},
        {"gradient", kMixed, {2e-15}, 2},
        {"Hessian", kMixed, {1e-14}, 3}}},
      {"log_gamma", "`log_gamma`", "x", {1e-280, 1e21}, {{"", kMixed, {1e-15}}}},
      {"digamma_gap", "`digamma_gap`", "x", {1e-280, 10, 1e21}, {{"log x - ψ(x)", kRelative, {1e-14, 2e-15}}}},
      {"poisson_peak", "`log_poisson_peak`", "k", {0, 1024, 1e16}, {{"log(kᵏ e⁻ᵏ/k!)", kMixed, {1e-15, 1e-15}}}},
      {"bessel_i",
       "`bessel_i`",
       "x",
       {1e-100, 20, 1e15},
       {{"f = log(2π e⁻ˣ I₀)", kMixed, {5e-15, 1e-15}},
        {"x f′", kRelative, {2e-14, 1e-14}},
        {"x² f″", kRelative, {5e-13, 3e-13}},
        {"I₁/I₀", kRelative, {1e-15, 1e-15}}}},
      {"bessel_k",
       "`bessel_k`",
       "x",
       {1e-280, 2, 1e15},
       {{"f = log(2 eˣ K₀)", kMixed, {5e-15, 1e-15}},
        {"x f′", kRelative, {3e-14, 2e-15}},
        {"x² f″", kRelative, {2e-13, 5e-14}},
        {"K₁/K₀", kRelative, {1e-14, 1e-15}}}},
      {"any_bessel_i",
       "`besseli` of formulas",
       "order",
       {0, 3, 60},
       {{"for x from 0.01 to 500", kRelative, {2e-15, 2e-15}}}},
      {"any_bessel_k",
       "`besselk` of formulas",
       "order",
       {0, 3, 60},
       {{"for x from 0.01 to 500", kRelative, {1e-10, 5e-15}}}},
      {"exponential_integral",
       "`scaled_exponential_integral`",
       "x",
       {1e-280, 600, 1e21},
       {{"eˣ E₁(x)", kRelative, {1e-15, 1e-15}}}},
      {"mills_ratio", "`mills_ratio`", "z", {0, 1e9}, {{"upper tail over density", kRelative, {2e-15}}}},
      {"normal_tails", "`normal_tails`", "abs(z)", {0, 5, 31}, {{"both tails", kRelative, {2e-15, 1e-13}, 2}}},
      {"normal_quantile", "`normal_upper_quantile`", "tail", {1e-300, 0.01, 0.5}, {{"", kMixed, {1e-15, 1e-15}}}},
      {"beta_tails",
       "`BetaTails`",
       "min(a, b)",
       {0.01, 1, 300, 1e13},
       {{"both tails", kRelative, {5e-13, 1e-13, 2e-13}, 2}},
       [](const Row& row) { return std::min(row[0], row[1]); }},
  };
}

// By result and region.
std::vector<Row> worst_errors(const Special& special) {
  const std::vector<Row> rows = read_table("special/" + special.table);
  std::vector<Row> worst(special.results.size(), Row(special.edges.size() - 1, -1));
  on_each_target([&] {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Row got = results_of({special.table, rows[i], rows[i]});
      ASSERT_EQ(got, results_of({special.table, rows[i], rows[rows.size() - 1 - i]})) << "line " << i + 1;
      const auto region = std::ranges::upper_bound(special.edges, special.variable_in(rows[i])) - special.edges.begin();
      const auto expected = std::span(rows[i]).last(got.size());
      for (std::size_t r = 0, j = 0; r < worst.size(); ++r) {
        double& so_far = worst[r].at(region - 1);
        for (const std::size_t end = j + special.results[r].columns; j < end; ++j) {
          const double scale = std::max(std::abs(expected[j]), special.results[r].floor);
          so_far = std::max(so_far, std::abs(got.at(j) - expected[j]) / scale);
        }
      }
    }
  });
  return worst;
}

std::string short_number(double x) {
  return std::regex_replace(fmt::format("{:.5g}", x), std::regex("e\\+?(-?)0*"), "e$1");
}

std::string checked_lines(const Special& special) {
  SCOPED_TRACE(special.table);
  const std::vector<Row> worst = worst_errors(special);
  std::string lines;
  for (std::size_t r = 0; r < worst.size(); ++r) {
    const Result& result = special.results[r];
    for (std::size_t k = 0; k < worst[r].size(); ++k) {
      EXPECT_GE(worst[r][k], 0) << "no point lies in region " << k;
      EXPECT_LE(worst[r][k], result.bounds.at(k)) << result.name << " in region " << k;
      lines += fmt::format("| {} | {} | {} ≤ {} < {} | {} | {:.0e} | {:.1e} |\n", lines.empty() ? special.function : "",
                           k == 0 ? result.name : "", short_number(special.edges[k]), special.variable,
                           short_number(special.edges[k + 1]), result.floor == kMixed ? "mixed" : "relative",
                           result.bounds[k], worst[r][k]);
    }
  }
  return lines;
}

// The last cell of a line differs between CPUs.
std::string without_measurements(const std::string& page) {
  return std::regex_replace(page, std::regex("[-+.e0-9]+ \\|\n"), "\n");
}

TEST(Special, KeepTheBoundsThatTheManualGives) {
  const std::string path = CONJUGO_SOURCE "/docs/accuracy.md";
  const std::string page = text_of(path);
  std::string written = page.substr(0, page.find("| Function |")) +
                        "| Function | Result | Region | Error | Bound | Worst |\n|---|---|---|---|---|---|\n";
  for (const Special& special : specials()) written += checked_lines(special);
  if (std::getenv("CONJUGO_WRITE_ACCURACY") != nullptr) std::ofstream(path) << written;
  EXPECT_EQ(without_measurements(text_of(path)), without_measurements(written)) << "the page says how to rewrite it";
}

// Every length up to two of the widest vectors and one more, with a value past the end that would spoil the result.
TEST(Special, BlocksAgreeWithLongDoubleLoops) {
  on_each_target([] {
    for (std::size_t rows = 1; rows <= 17; ++rows) {
      BlockColumn column;
      column.fill(NAN);
      long double gaps = 0;
      long double logs = 0;
      long double sum = 0;
      for (std::size_t i = 0; i < rows; ++i) {
        const long double x = column[i] = std::exp(5 * std::sin(static_cast<double>(i + 1)));
        gaps += x / 3 - 1 - std::log(x / 3);
        logs += std::log(x);
        sum += x;
      }
      const std::span values(column.data(), rows);
      const auto [least, greatest] = std::ranges::minmax(values);
      const Sizes sizes = sizes_of(values);
      EXPECT_TRUE(is_close(sum_of_log_gaps({values, 3}), static_cast<double>(gaps), 2e-15));
      EXPECT_TRUE(is_close(sizes.sum, static_cast<double>(sum), 2e-15));
      EXPECT_NEAR(sizes.sum_of_logs, static_cast<double>(logs), 1e-14);
      EXPECT_EQ((Row{sizes.count, sizes.least, sizes.greatest}), (Row{static_cast<double>(rows), least, greatest}));
      EXPECT_EQ((Row{extremes_of(values).least, extremes_of(values).greatest}), (Row{least, greatest}));
      EXPECT_TRUE(std::isnan(extremes_of({column.data(), rows + 1}).least));
      const double last = values.back();
      exponentiate(values);
      EXPECT_TRUE(is_close(values.back(), std::exp(last), 1e-15));
    }
  });
}

}  // namespace
}  // namespace conjugo
#endif
