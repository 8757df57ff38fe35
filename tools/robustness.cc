// Measures coverage where one conjugate prior is the wrong model, and prints the table of docs/coverage.md.
//
//   conjugo_robustness [PERCENT]     PERCENT of the full number of replicates; the default is 100
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "conjugo/conjugo.h"
#include "core/parallel.h"
#include "scenarios.h"

namespace simulation {
namespace {

enum class Fault { kNone, kHeavyTails, kOutliers, kSizeTrend, kDoubledVariance, kUnequalSpreads };

struct Case {
  std::string name;
  std::string watched;
  Fault fault;
  std::size_t groups;
  double share = 1;  // of the groups that are watched
  int rows = 1;
};

// At the typical size each is shrunk about halfway.
struct Kind {
  std::string family;
  double size;
  double centre;
  double strength;

  double variance() const { return family == "normal" ? 1 : family == "poisson" ? centre : centre * (1 - centre); }

  double conjugate(Random& random, double mean) const {
    if (family == "normal") return mean + normal(random, strength);
    return family == "poisson" ? mean * gamma(random, strength * centre) / (strength * centre)
                               : dirichlet(random, strength, {mean, 1 - mean})[0];
  }

  // So many prior standard deviations from the centre, on the link scale.
  double moved(double sds) const {
    const double step = sds / std::sqrt(strength * variance());
    if (family == "normal") return centre + step;
    return family == "poisson" ? centre * std::exp(std::min(step, 12.0)) : 1 / (1 + (1 / centre - 1) * std::exp(-step));
  }

  // A doubled variance comes from events in pairs.
  double value(Random& random, double truth, double precision, double clump) const {
    if (family == "normal") return truth + normal(random, precision / clump);
    return clump * (family == "poisson" ? poisson(random, truth * precision / clump)
                                        : binomial(random, precision / clump, truth));
  }
};

struct Sample {
  Point truths;
  Point ranks;  // the highest are watched
  Point group, value, precision;
};

Sample draw_sample(const Kind& kind, const Case& test, Random& random) {
  Sample sample;
  for (std::size_t group = 0; group < test.groups; ++group) {
    const double place = std::uniform_real_distribution<>(-0.5, 0.5)(random);
    const double decades = test.fault == Fault::kSizeTrend ? 2 : 1;
    double size = kind.size * std::pow(10, decades * place) / test.rows;
    if (kind.family == "binomial") size = 2 * std::ceil(size / 2);
    if (test.fault == Fault::kUnequalSpreads) size = kind.size / test.rows * std::pow(100, -place);
    double truth = kind.conjugate(random, test.fault == Fault::kSizeTrend ? kind.moved(5 * place) : kind.centre);
    if (test.fault == Fault::kHeavyTails) truth = kind.moved(std::student_t_distribution<>(3)(random) / std::sqrt(3));
    if (test.fault == Fault::kOutliers && std::bernoulli_distribution(0.02)(random))
      truth = kind.moved(normal(random, 1) + (random() % 2 == 0 ? 6 : -6));
    sample.truths.push_back(truth);
    for (int row = 0; row < test.rows; ++row) {
      sample.group.push_back(static_cast<double>(group));
      sample.precision.push_back(size);
      sample.value.push_back(kind.value(random, truth, size, test.fault == Fault::kDoubledVariance ? 2 : 1));
    }
    const double raw = sample.value.back() / (kind.family == "normal" ? 1 : size);
    const double surprise = std::abs(raw - kind.centre) / std::sqrt(1 / size + 1 / kind.strength);
    sample.ranks.push_back(test.fault == Fault::kSizeTrend        ? -size
                           : test.fault == Fault::kUnequalSpreads ? place
                                                                  : surprise);
  }
  return sample;
}

enum Sum : std::size_t { kWatchedCovered, kAllCovered, kSquaredError, kSums };

void add_scores(const Kind& kind, const Case& test, const Sample& sample, bool plain, std::span<double> sums) {
  const conjugo::Table table{{{"group", sample.group}, {"x", sample.value}, {"precision", sample.precision}}};
  const conjugo::DataOptions data{.family = kind.family,
                                  .value = {"x"},
                                  .by = {"group"},
                                  .precision = test.fault == Fault::kUnequalSpreads ? "" : "precision"};
  const conjugo::Table groups = conjugo::fit(table.stream(), data, {.plain = plain, .results = {.threads = 1}}).groups;
  Point sorted = sample.ranks;
  std::ranges::sort(sorted, std::greater());
  const double least = sorted[static_cast<std::size_t>(test.share * static_cast<double>(test.groups)) - 1];
  const auto watched =
      static_cast<double>(std::ranges::count_if(sorted, [least](double rank) { return rank >= least; }));
  const std::array columns{groups.numbers("lower"), groups.numbers("upper"), groups.numbers("estimate")};
  for (std::size_t i = 0; i < test.groups; ++i) {
    const double covered = columns[0][i] <= sample.truths[i] && sample.truths[i] <= columns[1][i] ? 100 : 0;
    sums[kWatchedCovered] += sample.ranks[i] >= least ? covered / watched : 0;
    sums[kAllCovered] += covered / static_cast<double>(test.groups);
    sums[kSquaredError] += std::pow(columns[2][i] - sample.truths[i], 2);
  }
}

void measure(const Kind& kind, const Case& test, double percent) {
  const auto replicates =
      static_cast<std::size_t>(std::ceil(percent * std::max(0.6, 300 / static_cast<double>(test.groups))));
  std::array<double, 2 * kSums> sums{};
  conjugo::add_chunks(replicates, 1, sums, [&](std::size_t replicate, std::size_t, std::span<double> part) {
    std::seed_seq seed{replicate, test.groups, kind.family.size()};
    Random random(seed);
    const Sample sample = draw_sample(kind, test, random);
    add_scores(kind, test, sample, false, part);
    add_scores(kind, test, sample, true, part.subspan(kSums));
  });
  for (double& sum : sums) sum /= static_cast<double>(replicates);
  fmt::print("| {} | {} | {} | {} | {:.1f} | {:.1f} | {:.1f} | {:.3f} |\n", test.name, kind.family, test.groups,
             test.watched, sums[kWatchedCovered], sums[kSums + kWatchedCovered], sums[kAllCovered],
             std::sqrt(sums[kSquaredError] / sums[kSums + kSquaredError]));
  std::fflush(stdout);
}

void run(double percent) {
  const std::vector<Case> cases{{"Student t, 3 df", "most extreme 2%", Fault::kHeavyTails, 5000, 0.02},
                                {"Student t, 3 df", "most extreme 2%", Fault::kHeavyTails, 200, 0.02},
                                {"2% outliers at 6 sd", "most extreme 2%", Fault::kOutliers, 5000, 0.02},
                                {"Size trend", "smallest fifth", Fault::kSizeTrend, 1000, 0.2},
                                {"Doubled variance", "all", Fault::kDoubledVariance, 200, 1, 5},
                                {"Spreads differ tenfold", "noisiest fifth", Fault::kUnequalSpreads, 200, 0.2, 5},
                                {"One conjugate prior", "all", Fault::kNone, 50, 1, 5},
                                {"One conjugate prior", "all", Fault::kNone, 200, 1, 5},
                                {"One conjugate prior", "most extreme 2%", Fault::kNone, 5000, 0.02}};
  fmt::print(
      "| Truth | Family | Groups | Watched | Default | `--plain` | Default, all groups | RMSE over `--plain` "
      "|\n|---|---|---|---|---|---|---|---|\n");
  for (const Case& test : cases) {
    for (const Kind& kind : {Kind{"normal", 5, 0, 5}, Kind{"poisson", 10, 1, 10}, Kind{"binomial", 40, 0.25, 40}}) {
      if (test.fault != Fault::kUnequalSpreads || kind.family == "normal") measure(kind, test, percent);
    }
  }
}

}  // namespace
}  // namespace simulation

int main(int argc, char** argv) {
  try {
    simulation::run(argc > 1 ? std::stod(argv[1]) : 100);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
