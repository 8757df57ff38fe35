// Measures how often 95% intervals hold the truth, and prints the tables of docs/coverage.md.
//
//   conjugo_coverage [PERCENT [GROUPS...]]     PERCENT of the full number of replicates; the default is 100
//
// Truths are drawn afresh from the prior in each replicate.
#include <fmt/ranges.h>

#include "conjugo/conjugo.h"
#include "core/parallel.h"
#include "scenarios.h"

namespace simulation {
namespace {

struct Sample {
  std::vector<Point> truths;
  std::vector<double> group, precision;
  std::vector<std::vector<double>> values;  // by coordinate
};

Sample draw_sample(const Scenario& scenario, std::size_t groups, double shrinkage, Random& random) {
  const double strength =
      scenario.typical_size * shrinkage / (1 - shrinkage) * (scenario.has_rows() ? scenario.row_precision : 1);
  Sample sample;
  for (std::size_t group = 0; group < groups; ++group) {
    double size = scenario.typical_size * std::pow(10, std::uniform_real_distribution<>(-0.5, 0.5)(random));
    if (scenario.layout != Layout::kTotals) size = std::round(size);
    sample.truths.push_back(scenario.truth(random, strength));
    for (int row = 0; row < (scenario.has_rows() ? size : 1); ++row) {
      sample.group.push_back(static_cast<double>(group));
      sample.precision.push_back(scenario.has_rows() ? scenario.row_precision : size);
      const Point value = scenario.value(random, sample.truths.back(), sample.precision.back());
      sample.values.resize(value.size());
      for (std::size_t j = 0; j < value.size(); ++j) sample.values[j].push_back(value[j]);
    }
  }
  return sample;
}

bool in_cap(const Scenario& scenario, const conjugo::Table& groups, std::size_t row, const Point& truth) {
  double dot = 0;
  double own = 1;
  double true_square = 1;
  for (std::size_t j = 0; j < truth.size(); ++j) {
    const double estimate = std::get<conjugo::Numbers>(groups.columns[1 + j].cells)[row];
    dot += estimate * truth[j];
    own += estimate * estimate;
    true_square += truth[j] * truth[j];
  }
  const double radius = groups.numbers("radius")[row];
  return scenario.family == "hyperboloid" ? std::sqrt(own * true_square) - dot <= std::cosh(radius)
                                          : dot >= std::cos(radius);
}

// For the multinomial, the first cell's.
bool in_interval(const Scenario& scenario, const conjugo::Table& groups, std::size_t row, const Point& truth) {
  const auto ahead = [&](double gap) {
    return scenario.period > 0 && gap < 0 ? gap - scenario.period * std::floor(gap / scenario.period) : gap;
  };
  const double lower = std::get<conjugo::Numbers>(groups.columns[1].cells)[row];
  const double upper = std::get<conjugo::Numbers>(groups.columns[1 + truth.size()].cells)[row];
  return ahead(truth[0] - lower) >= 0 && ahead(truth[0] - lower) <= ahead(upper - lower);
}

double share_covered(const Scenario& scenario, const Sample& sample, const std::string& method) {
  const bool has_cap = scenario.family == "von-mises-fisher" || scenario.family == "hyperboloid";
  const bool gives_precision = scenario.layout != Layout::kRowsEstimated && scenario.family != "multinomial";
  conjugo::Table table{{{"group", sample.group}, {"precision", sample.precision}}};
  conjugo::DataOptions data{.family = scenario.family,
                            .by = {"group"},
                            .precision = gives_precision ? "precision" : "",
                            .units = scenario.period > 0 ? "radians" : ""};
  for (const auto& column : sample.values)
    table.columns.push_back({data.value.emplace_back(fmt::format("x{}", data.value.size())), column});
  const conjugo::FitOptions options{
      .method = method,
      .plain = true,
      .results = {.columns = {has_cap ? "estimate" : "lower", has_cap ? "radius" : "upper"}, .threads = 1}};
  const conjugo::Table groups = conjugo::fit(table.stream(), data, options).groups;
  double covered = 0;
  for (std::size_t row = 0; row < groups.rows(); ++row) {
    covered += (has_cap ? in_cap : in_interval)(scenario, groups, row, sample.truths[row]) ? 1 : 0;
  }
  return covered / static_cast<double>(groups.rows());
}

// The percentage covered by the default method and by plug-in intervals.
std::array<double, 2> measure(const Scenario& scenario, std::size_t groups, double shrinkage, double percent) {
  // Near complete pooling coverage is far above the promise, and fewer replicates show it.
  const double intervals = (scenario.layout == Layout::kRowsEstimated ? 6000 : 8000) / (shrinkage > 0.5 ? 4.0 : 1.0);
  const auto replicates =
      static_cast<std::size_t>(std::ceil(intervals / std::min(static_cast<double>(groups), 60.0) * percent / 100));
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
  std::string plug_in = header;
  fmt::print("## The default method\n\n{}", header);
  for (const Scenario& scenario : scenarios()) {
    fmt::print("\n| {} |", scenario.name);
    plug_in += "\n| " + scenario.name + " |";
    for (const std::size_t groups : group_counts) {
      for (const double shrinkage : scenario.shrinkages) {
        const auto covered = measure(scenario, groups, shrinkage, percent);
        fmt::print(" {:.1f}", covered[0]);
        plug_in += fmt::format(" {:.1f}", covered[1]);
      }
      fmt::print(" |");
      plug_in += " |";
    }
    std::fflush(stdout);
  }
  fmt::print("\n\n## Plug-in intervals (`--method ml`)\n\n{}\n", plug_in);
}

}  // namespace
}  // namespace simulation

int main(int argc, char** argv) {
  try {
    simulation::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
