// Laws of counts. A probability is a gamma or beta density, and a tail is one of theirs, so that counts of 1e12 keep
// their digits.
#include <cmath>

#include "core/constants.h"
#include "distributions/catalogue.h"
#include "distributions/sample.h"
#include "distributions/standard.h"
#include "numerics/density.h"

namespace conjugo {
namespace {

using enum Parameter::Kind;
using M = std::optional<MeanAndVariance>;

// `dual(parameters, count)` gives two shapes and a point. The count is exceeded when the law of those lies below it.
template <class Dual>
auto dual_tails(Standard which, Dual dual) {
  return [which, dual](Parameters laws, const double* x, double* lower, double* upper) {
    Singles singles(laws.rows());
    for (std::size_t i = 0; i < laws.rows(); ++i)
      std::apply([&](auto... cells) { singles.set(i, cells...); }, dual(laws[i], x[i]));
    kernel_of(which).tails(singles.laws(), singles.points(), upper, lower);
  };
}

LawDefinition poisson() {
  return {.name = "Poisson",
          .about = "counts of events",
          .parameters = {{"mean", kNonNegative}},
          .discrete = true,
          .support_of = [](Row p) { return Range{0, p[0] > 0 ? kInfinity : 0}; },
          .log_density =
              [](Parameters laws, In x, double* values) {
                Singles singles(x.rows);
                for (std::size_t i = 0; i < x.rows; ++i) singles.set(i, x[0][i] + 1, 1, laws[i][0]);
                std::copy_n(singles.log_density(Standard::kGamma), x.rows, values);
              },
          .tails = dual_tails(Standard::kGamma, [](Row p, double k) { return std::array{k + 1, 1.0, p[0]}; }),
          .moments = [](Row p, std::size_t /*coordinate*/) { return M({p[0], p[0]}); },
          .tilt = [](Row /*p*/) { return 1.0; },
          .draw = each_row([](Row p, Random& random) { return random.poisson(p[0]); }),
          .estimate = [](const Array& x, double /*given*/) { return column_means(x); },
          .estimate_is_exact = true};
}

LawDefinition binomial() {
  return {.name = "Binomial",
          .about = "successes in so many trials",
          .parameters = {{"trials", kCount, false, true}, {"p", kProbability}},
          .discrete = true,
          .support_of = [](Row p) { return Range{p[1] == 1 ? p[0] : 0, p[1] == 0 ? 0 : p[0]}; },
          .log_density =
              [](Parameters laws, In x, double* values) {
                Singles singles(x.rows);
                for (std::size_t i = 0; i < x.rows; ++i)
                  singles.set(i, x[0][i] + 1, laws[i][0] - x[0][i] + 1, laws[i][1]);
                const double* const found = singles.log_density(Standard::kBeta);
                LastLog log;
                for (std::size_t i = 0; i < x.rows; ++i) values[i] = std::min(found[i] - log(laws[i][0] + 1), 0.0);
              },
          .tails = dual_tails(Standard::kBeta, [](Row p, double k) { return std::array{k + 1, p[0] - k, p[1]}; }),
          .moments = [](Row p, std::size_t /*coordinate*/) { return M({p[0] * p[1], p[0] * p[1] * (1 - p[1])}); },
          .tilt = [](Row p) { return 1 - 2 * p[1]; },
          .draw = each_row([](Row p, Random& random) { return random.binomial(p[0], p[1]); }),
          .estimate = [](const Array& x, double trials) { return Point{trials, column_means(x)[0] / trials}; },
          .estimate_is_exact = true};
}

LawDefinition negative_binomial() {
  return {.name = "NegativeBinomial",
          .about = "counts with variance mean + mean^2 / shape, and new Poisson counts",
          .parameters = {{"mean", kNonNegative}, {"shape", kShape}},
          .discrete = true,
          .support_of = [](Row p) { return Range{0, p[0] > 0 ? kInfinity : 0}; },
          .log_density =
              [](Parameters laws, In x, double* values) {
                BlockColumn odds;
                for (std::size_t i = 0; i < x.rows; ++i) odds[i] = laws[i][0] / laws[i][1];
                log_negative_binomial(x.rows, x[0], laws.block[1], odds.data(), values);
              },
          .tails = dual_tails(Standard::kOdds, [](Row p, double k) { return std::array{k + 1, p[1], p[0] / p[1]}; }),
          .moments = [](Row p, std::size_t /*coordinate*/) { return M({p[0], p[0] * (1 + p[0] / p[1])}); },
          .tilt = [](Row p) { return p[0] * p[1] > 1 && p[1] > 1 ? 1 + 2 * p[0] / p[1] : 0; },
          .draw = each_row([](Row p, Random& random) { return random.poisson(p[0] / p[1] * random.gamma(p[1])); }),
          .hierarchy = "poisson"};
}

// P(X < Y) for two odds of beta laws: the narrower one's density, times a tail of the other.
double odds_are_less(std::array<double, 2> x, std::array<double, 2> y) {
  const auto peak_of = [](std::array<double, 2> law) { return standard_law(Standard::kOdds).peak(law[0], law[1]); };
  const bool x_is_narrower = 1 / x[0] + 1 / x[1] < 1 / y[0] + 1 / y[1];
  const auto log_integrand = [narrow = x_is_narrower ? x : y, wide = x_is_narrower ? y : x, x_is_narrower](
                                 auto odds, auto values) {
    Singles singles(odds.size());
    for (std::size_t i = 0; i < odds.size(); ++i) singles.set(i, narrow[0], narrow[1], odds[i]);
    std::copy_n(singles.log_density(Standard::kOdds), odds.size(), values.begin());
    for (std::size_t i = 0; i < odds.size(); ++i) singles.set(i, wide[0], wide[1], odds[i]);
    kernel_of(Standard::kOdds).tails(singles.laws(), singles.points(), singles.column(4), singles.column(5));
    for (std::size_t i = 0; i < odds.size(); ++i) values[i] += std::log(singles.column(x_is_narrower ? 5 : 4)[i]);
  };
  return std::min(std::exp(Density(log_integrand, {0}, {peak_of(x), peak_of(y)}).log_mass()), 1.0);
}

// A binomial or negative binomial count whose probability is Beta(a, b). The parameters are (trials or size, a, b).
template <bool kBounded>
struct BetaMixed {
  static double failures(Row p, double k) { return kBounded ? p[0] - k : p[0]; }

  // The probability of k + 1 over that of k.
  static double ratio(Row p, double k) {
    return (k + p[1]) / (k + 1) *
           (kBounded ? (p[0] - k) / (p[0] - k - 1 + p[2]) : (k + p[0]) / (k + p[0] + p[1] + p[2]));
  }

  // By Bayes's rule at the posterior's odds: likelihood times prior over posterior.
  static void log_density(Parameters laws, In x, double* values) {
    Singles singles(x.rows);
    BlockColumn odds;
    BlockColumn shapes;
    for (std::size_t i = 0; i < x.rows; ++i) {
      const double rest = failures(laws[i], x[0][i]);
      odds[i] = (laws[i][1] + x[0][i]) / (laws[i][2] + rest);
      shapes[i] = kBounded ? rest + 1 : rest;
      singles.set(i, laws[i][1] + x[0][i], laws[i][2] + rest, odds[i]);
    }
    log_negative_binomial(x.rows, x[0], shapes.data(), odds.data(), values);
    const double* const found = singles.log_density(Standard::kOdds);
    for (std::size_t i = 0; i < x.rows; ++i) {
      values[i] += (kBounded ? std::log1p(odds[i]) : 0) - found[i];
      singles.set(i, laws[i][1], laws[i][2], odds[i]);
    }
    singles.log_density(Standard::kOdds);
    for (std::size_t i = 0; i < x.rows; ++i) values[i] = std::min(values[i] + found[i], 0.0);
  }

  // A short tail is added up. A long one is the chance that one beta variable exceeds another.
  static std::pair<double, double> tails_at(Row p, double k, double log_probability) {
    constexpr double kMostTerms = 4000;
    constexpr double kLeavesDigits = 0.999;
    for (const bool upper : {false, true}) {
      const double terms = upper ? (kBounded ? p[0] - k : kInfinity) : k;
      if (terms > kMostTerms) continue;
      double term = 1;
      double sum = upper ? 0 : 1;
      for (int j = 0; j < terms; ++j) sum += term = upper ? term * ratio(p, k + j) : term / ratio(p, k - 1 - j);
      const double tail = std::exp(log_probability + std::log(sum));
      if (tail < kLeavesDigits) return upper ? std::pair(1 - tail, tail) : std::pair(tail, 1 - tail);
    }
    const std::array dual{k + 1, failures(p, k)};
    const bool upper = dual[0] / dual[1] > p[1] / p[2];
    const double tail = upper ? odds_are_less(dual, {p[1], p[2]}) : odds_are_less({p[1], p[2]}, dual);
    return upper ? std::pair(1 - tail, tail) : std::pair(tail, 1 - tail);
  }

  static M moments(Row p, std::size_t /*coordinate*/) {
    const double total = p[1] + p[2];
    if (kBounded) return M({p[0] * p[1] / total, p[0] * p[1] / total * p[2] / total * (total + p[0]) / (total + 1)});
    const double odds = p[2] > 1 ? p[1] / (p[2] - 1) : kInfinity;
    return M({p[0] * odds, p[2] > 2 ? p[0] * odds * (1 + odds) * (p[0] + p[2] - 1) / (p[2] - 2) : kInfinity});
  }

  static LawDefinition complete(LawDefinition law) {
    law.discrete = true;
    law.support_of = [](Row p) { return Range{0, kBounded ? p[0] : kInfinity}; };
    law.log_density = log_density;
    law.tails = [](Parameters laws, const double* x, double* lower, double* upper) {
      log_density(laws, {x, laws.rows()}, lower);
      for (std::size_t i = 0; i < laws.rows(); ++i) std::tie(lower[i], upper[i]) = tails_at(laws[i], x[i], lower[i]);
    };
    law.moments = moments;
    law.draw = each_row([](Row p, Random& random) {
      const double odds = random.odds(p[1], p[2]);
      return kBounded ? random.binomial(p[0], 1 / (1 + 1 / odds)) : random.poisson(odds * random.gamma(p[0]));
    });
    return law;
  }
};

}  // namespace

void log_negative_binomial(std::size_t rows, const double* counts, const double* shapes, const double* odds,
                           double* values) {
  Singles singles(rows);
  for (std::size_t i = 0; i < rows; ++i) singles.set(i, counts[i] + 1, shapes[i], odds[i]);
  const double* const found = singles.log_density(Standard::kOdds);
  for (std::size_t i = 0; i < rows; ++i)
    values[i] = std::min(found[i] + std::log((1 + odds[i]) / (shapes[i] + counts[i])), 0.0);
}

void add_count_laws(Catalogue& laws) {
  laws.push_back(poisson());
  laws.push_back(binomial());
  laws.push_back(negative_binomial());
  laws.push_back(BetaMixed<true>::complete({.name = "BetaBinomial",
                                            .about = "new binomial counts",
                                            .parameters = {{"trials", kCount, false, true}, {"a"}, {"b"}},
                                            .hierarchy = "binomial"}));
  laws.push_back(BetaMixed<false>::complete({.name = "BetaNegativeBinomial",
                                             .about = "new negative binomial counts, with mean size a / (b - 1)",
                                             .parameters = {{"size", kPositive, false, true}, {"a"}, {"b"}},
                                             .hierarchy = "negative-binomial"}));
}

}  // namespace conjugo
