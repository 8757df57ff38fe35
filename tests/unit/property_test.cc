// Seeded tables of every shape, most of them extreme. Each must get a sound answer or a reasoned refusal.
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "conjugo/conjugo.h"
#include "support.h"

namespace conjugo {
namespace {

struct WildTable {
  std::string family;
  Row group, value, precision;
  bool estimated = false;

  WildTable(std::string name, std::uint64_t seed) : family(std::move(name)) {
    std::mt19937_64 random(seed);
    const auto uniform = [&](double low, double high) { return std::uniform_real_distribution<>(low, high)(random); };
    const auto normal = [&] { return std::normal_distribution<>()(random); };
    const bool counts = family == "poisson" || family.ends_with("binomial");
    estimated = !counts && family != "tweedie" && family != "ghs" && seed % 2 == 0;
    const double typical = uniform(-2, 12);
    const double range = std::exp(uniform(-3, 2));
    const double between = std::exp(uniform(-8, 1.5));
    const double within = std::exp(uniform(-8, 1));
    const double centre = uniform(-6, 2);
    for (int g = 0, groups = static_cast<int>(std::exp(uniform(0, 4))); g < groups; ++g) {
      const double truth = centre + between * normal() + (uniform(0, 1) < 0.05 ? 6 : 0);
      for (int row = 0, rows = 1 + static_cast<int>(random() % 3) + (estimated && g == 0 ? 1 : 0); row < rows; ++row) {
        double size = std::exp(typical + range * uniform(-2, 2));
        double x = truth + (estimated ? within : std::min(1 / std::sqrt(size), 3.0)) * normal();
        if (family == "gamma" || family == "inverse-gaussian" || family == "tweedie" || family == "harmonic")
          x = std::exp(x);
        if (family == "tweedie" && uniform(0, size) < 0.5) x = 0;
        if (family == "binomial") size = std::ceil(size);
        if (counts) {
          const double mean = size * (family != "binomial" ? std::exp(truth) : 1 / (1 + std::exp(-truth)));
          x = std::clamp(std::round(mean + std::sqrt(mean) * normal()), 0.0, family != "binomial" ? 1e15 : size);
        }
        group.push_back(g);
        value.push_back(x);
        precision.push_back(size);
      }
    }
  }

  std::vector<std::string> covariates;
  std::string components = "auto";
  std::string size_trend = "auto";

  Fit fitted(const std::string& method, double level) const {
    std::vector<double> covariate(group.size());
    std::ranges::transform(group, covariate.begin(), [](double g) { return std::sin(g); });
    return fit(Table{{{"g", group}, {"x", value}, {"p", precision}, {"z", covariate}}}.stream(),
               {.family = family,
                .value = {"x"},
                .by = {"g"},
                .precision = estimated ? "" : "p",
                .units = family == "von-mises" ? "radians" : "",
                .covariates = covariates},
               {.method = method, .components = components, .size_trend = size_trend, .results = {.level = level}});
  }
};

void check_sound(const WildTable& table, const std::string& method) {
  const Fit fit = table.fitted(method, 0.95);
  const Fit narrow = table.fitted(method, 0.5);
  ASSERT_TRUE(std::isfinite(fit.model.log_marginal));
  for (std::size_t i = 0; i < fit.groups.rows(); ++i) {
    const auto cell = [i](const Fit& of, const char* column) { return of.groups.numbers(column)[i]; };
    const Row ends{cell(fit, "lower"), cell(narrow, "lower"), cell(narrow, "upper"), cell(fit, "upper")};
    const auto sound = [](double x) { return !std::isnan(x); };
    ASSERT_TRUE(std::ranges::all_of(ends, sound) && (table.family == "von-mises" || std::ranges::is_sorted(ends)))
        << fmt::format("{}", ends);
    ASSERT_TRUE(std::isfinite(cell(fit, "estimate")));
    ASSERT_GE(cell(fit, "sd"), 0);
    ASSERT_NEAR(cell(fit, "shrinkage"), 0.5, 0.5 + 1e-12);
  }
  // No other method's prior can be likelier than the maximum.
  if ((method == "bayes" || method == "adm") && fit.model.is_plain()) {
    ASSERT_LE(fit.model.log_marginal,
              table.fitted("ml", 0.95).model.log_marginal + 1e-6 + 1e-10 * std::abs(fit.model.log_marginal));
  }
}

class WildTables : public testing::TestWithParam<std::string> {};

TEST_P(WildTables, GetSoundAnswers) {
  const char* const wanted = std::getenv("CONJUGO_WILD_TABLES");
  for (std::uint64_t seed = 0; seed < (wanted == nullptr ? 60 : std::stoul(wanted)); ++seed) {
    const WildTable table(GetParam(), seed);
    for (const std::string method : {"bayes", "ml", "reml", "adm"}) {
      SCOPED_TRACE(fmt::format("seed {}, {}, {} groups", seed, method, table.group.back() + 1));
      try {
        check_sound(table, method);
      } catch (const InputError& error) {
        const std::string_view message = error.what();
        const bool has_no_mean = std::reduce(table.precision.begin(), table.precision.end()) <= 1;
        EXPECT_TRUE(message.starts_with("--method adm finds no mode") || (has_no_mean && message.contains("no mean")))
            << message;
      }
    }
  }
}

TEST_P(WildTables, GetSoundAnswersWithExtensions) {
  for (std::uint64_t seed = 0; seed < 90; ++seed) {
    WildTable table(GetParam(), seed);
    if (table.group.back() < 5) continue;
    if (seed % 3 == 0) table.covariates = {"z"};
    if (seed % 3 == 1) table.components = "2";
    if (seed % 3 == 2) table.size_trend = "on";
    SCOPED_TRACE(fmt::format("seed {}, {} groups", seed, table.group.back() + 1));
    try {
      check_sound(table, "bayes");
      if (seed % 3 == 0) check_sound(table, seed % 2 == 0 ? "ml" : "reml");
    } catch (const InputError& error) {
      const auto says = [&](const char* words) {
        return std::string_view(error.what()).find(words) != std::string_view::npos;
      };
      EXPECT_TRUE(says("cannot support") || says("differ in size") || says("--method bayes")) << error.what();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Families, WildTables,
                         testing::Values("normal", "poisson", "binomial", "gamma", "von-mises", "hyperbola",
                                         "negative-binomial", "inverse-gaussian", "ghs", "tweedie", "harmonic"));

}  // namespace
}  // namespace conjugo
