// Measures how often 95% intervals hold the truth, and prints the tables of docs/coverage.md.
//
//   conjugo_coverage [PERCENT [GROUPS...]]     PERCENT of the full number of replicates; the default is 100
//
// Truths are drawn afresh from the prior in each replicate. The draws use none of the library's code.
#include <fmt/ranges.h>

#include <cmath>
#include <functional>
#include <random>

#include "conjugo/conjugo.h"
#include "core/constants.h"
#include "core/parallel.h"

namespace {

using Random = std::mt19937_64;
using conjugo::kTurn;

double draw_normal(Random& random, double precision) {
  return std::normal_distribution<>()(random) / std::sqrt(precision);
}
double draw_gamma(Random& random, double shape) { return std::gamma_distribution<>(shape)(random); }
bool accept(Random& random, double log_ratio) { return std::exponential_distribution<>()(random) > -log_ratio; }

// Rejection from a normal law: 1 - cos t >= 0.2 t^2 within half a turn, and cosh t - 1 >= t^2 / 2.
double draw_von_mises(Random& random, double concentration) {
  for (;;) {
    const double t = draw_normal(random, 0.4 * concentration);
    if (std::abs(t) < kTurn / 2 && accept(random, concentration * (std::cos(t) - 1 + 0.2 * t * t))) return t;
  }
}

double draw_hyperbola(Random& random, double concentration) {
  for (;;) {
    const double t = draw_normal(random, concentration);
    if (accept(random, concentration * (1 + t * t / 2 - std::cosh(t)))) return t;
  }
}

enum class Layout {
  kTotals,         // one row a group, with its size as the precision
  kWholeTotals,    // the same, with a whole size
  kRows,           // as many rows as the size, with a known precision
  kRowsEstimated,  // the same, with the precision left to the fit
};

constexpr double kRowPrecision = 2;

struct Scenario {
  std::string name;
  std::string family;
  Layout layout;
  double typical_size;
  std::function<double(Random&, double strength)> truth;
  std::function<double(Random&, double truth, double precision)> value;
  std::vector<double> shrinkages{0.1, 0.5, 0.9, 0.99};

  bool has_rows() const { return layout == Layout::kRows || layout == Layout::kRowsEstimated; }
};

Scenario poisson(std::string name, double mean) {
  return {std::move(name),
          "poisson",
          Layout::kTotals,
          5,
          [mean](Random& random, double strength) { return draw_gamma(random, strength * mean) / strength; },
          [](Random& random, double rate, double exposure) {
            return std::poisson_distribution<>(rate * exposure + 1e-300)(random);
          }};
}

Scenario binomial(std::string name, double trials, double mean) {
  return {std::move(name),
          "binomial",
          Layout::kWholeTotals,
          trials,
          [mean](Random& random, double strength) {
            const double hit = draw_gamma(random, strength * mean);
            return hit / (hit + draw_gamma(random, strength * (1 - mean)));
          },
          [](Random& random, double p, double size) {
            return std::binomial_distribution<>(static_cast<int>(size), p)(random);
          }};
}

Scenario location(std::string name, std::string family, Layout layout, double (*draw)(Random&, double)) {
  return {std::move(name), std::move(family), layout, 5, draw, [draw](Random& random, double truth, double precision) {
            return truth + draw(random, precision);
          }};
}

Scenario gamma(std::string name, Layout layout) {
  return {std::move(name),
          "gamma",
          layout,
          5,
          [](Random& random, double strength) { return strength / draw_gamma(random, strength); },
          [](Random& random, double mean, double shape) { return mean * draw_gamma(random, shape) / shape; }};
}

std::vector<Scenario> scenarios() {
  Scenario diffuse = poisson("Poisson, prior shape 0.05", 1);
  diffuse.shrinkages = {0.01};
  return {location("Normal", "normal", Layout::kTotals, draw_normal),
          poisson("Poisson", 1),
          binomial("Binomial", 20, 0.25),
          gamma("Gamma", Layout::kTotals),
          location("von Mises", "von-mises", Layout::kRows, draw_von_mises),
          location("Hyperbola", "hyperbola", Layout::kRows, draw_hyperbola),
          location("Normal, variance estimated", "normal", Layout::kRowsEstimated, draw_normal),
          gamma("Gamma, shape estimated", Layout::kRowsEstimated),
          location("von Mises, concentration estimated", "von-mises", Layout::kRowsEstimated, draw_von_mises),
          location("Hyperbola, concentration estimated", "hyperbola", Layout::kRowsEstimated, draw_hyperbola),
          poisson("Sparse Poisson", 0.2),
          binomial("Sparse binomial", 5, 0.15),
          diffuse};
}

struct Sample {
  std::vector<double> truths;
  std::vector<double> group, value, precision;
};

Sample draw_sample(const Scenario& scenario, std::size_t groups, double shrinkage, Random& random) {
  const double strength =
      scenario.typical_size * shrinkage / (1 - shrinkage) * (scenario.has_rows() ? kRowPrecision : 1);
  Sample sample;
  for (std::size_t group = 0; group < groups; ++group) {
    double size = scenario.typical_size * std::pow(10, std::uniform_real_distribution<>(-0.5, 0.5)(random));
    if (scenario.layout != Layout::kTotals) size = std::round(size);
    sample.truths.push_back(scenario.truth(random, strength));
    for (int row = 0; row < (scenario.has_rows() ? size : 1); ++row) {
      sample.group.push_back(static_cast<double>(group));
      sample.precision.push_back(scenario.has_rows() ? kRowPrecision : size);
      sample.value.push_back(scenario.value(random, sample.truths.back(), sample.precision.back()));
    }
  }
  return sample;
}

double share_covered(const Scenario& scenario, const Sample& sample, const std::string& method) {
  const conjugo::Table table{{{"group", sample.group}, {"value", sample.value}, {"precision", sample.precision}}};
  const bool angular = scenario.family == "von-mises";
  const conjugo::Fit fit = conjugo::fit(table.stream(),
                                        {.family = scenario.family,
                                         .value = {"value"},
                                         .by = {"group"},
                                         .precision = scenario.layout == Layout::kRowsEstimated ? "" : "precision",
                                         .units = angular ? "radians" : ""},
                                        {.method = method, .columns = {"lower", "upper"}});
  const conjugo::Numbers lower = fit.groups.numbers("lower");
  const conjugo::Numbers upper = fit.groups.numbers("upper");
  const auto ahead = [&](double gap) { return angular && gap < 0 ? gap - kTurn * std::floor(gap / kTurn) : gap; };
  double covered = 0;
  for (std::size_t i = 0; i < lower.size(); ++i) {
    const double past_lower = ahead(sample.truths[i] - lower[i]);
    covered += past_lower >= 0 && past_lower <= ahead(upper[i] - lower[i]) ? 1 : 0;
  }
  return covered / static_cast<double>(lower.size());
}

// The percentage covered by the default method and by plug-in intervals.
std::array<double, 2> measure(const Scenario& scenario, std::size_t groups, double shrinkage, double percent) {
  const double full =
      (scenario.layout == Layout::kRowsEstimated ? 8000.0 : 16000.0) / std::min(static_cast<double>(groups), 80.0);
  const auto replicates = static_cast<std::size_t>(std::ceil(full * percent / 100));
  std::array<double, 2> sums{};
  conjugo::add_chunks(replicates, 1, sums, [&](std::size_t replicate, std::size_t, std::span<double> part) {
    std::seed_seq seed{replicate, groups, static_cast<std::size_t>(1000 * shrinkage), scenario.name.size()};
    Random random(seed);
    const Sample sample = draw_sample(scenario, groups, shrinkage, random);
    part[0] += 100 * share_covered(scenario, sample, "bayes") / static_cast<double>(replicates);
    part[1] += 100 * share_covered(scenario, sample, "ml") / static_cast<double>(replicates);
  });
  return sums;
}

void run(const std::vector<std::string>& arguments) {
  const double percent = arguments.empty() ? 100 : std::stod(arguments[0]);
  std::vector<std::size_t> group_counts;
  for (std::size_t i = 1; i < arguments.size(); ++i) group_counts.push_back(std::stoul(arguments[i]));
  if (group_counts.empty()) group_counts = {5, 10, 30, 200};

  std::string header = fmt::format("| Data | {} groups |\n|---|", fmt::join(group_counts, " groups | "));
  for (std::size_t i = 0; i < group_counts.size(); ++i) header += "---|";
  std::array<std::string, 2> tables{header, header};
  for (const Scenario& scenario : scenarios()) {
    for (std::string& table : tables) table += "\n| " + scenario.name + " |";
    for (const std::size_t groups : group_counts) {
      for (const double shrinkage : scenario.shrinkages) {
        const auto covered = measure(scenario, groups, shrinkage, percent);
        for (std::size_t i = 0; i < 2; ++i) tables[i] += fmt::format(" {:.1f}", covered[i]);
      }
      for (std::string& table : tables) table += " |";
    }
  }
  fmt::print("## The default method\n\n{}\n\n## Plug-in intervals (`--method ml`)\n\n{}\n", tables[0], tables[1]);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
