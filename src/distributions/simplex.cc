// The Dirichlet, multinomial and Dirichlet-multinomial laws: independent gamma, Poisson and negative binomial cells,
// given their total.
#include <cmath>
#include <numeric>

#include "core/constants.h"
#include "distributions/catalogue.h"
#include "distributions/evaluate.h"
#include "distributions/sample.h"
#include "distributions/standard.h"
#include "special/scalar.h"

namespace conjugo {
namespace {

using enum Parameter::Kind;
using M = std::optional<MeanAndVariance>;

double total_of(Row row, std::size_t first, std::size_t cells) {
  double total = 0;
  for (std::size_t j = first; j < first + cells; ++j) total += row[j];
  return total;
}

BlockColumn totals_of(In block, std::size_t cells) {
  BlockColumn totals{};
  for (std::size_t j = 0; j < cells; ++j)
    std::transform(block[j], block[j] + block.rows, totals.begin(), totals.begin(), std::plus());
  return totals;
}

// The cells' log densities, less that of their total. `cell(points, weights, out)` gives those of one column. A row
// whose total is not `wanted` has no density.
template <class Cell>
void given_total(In x, In weights, std::size_t cells, const double* wanted, bool whole, double* values, Cell cell) {
  const BlockColumn totals = totals_of(x, cells);
  const BlockColumn total_weights = totals_of(weights, cells);
  BlockColumn found;
  BlockColumn points;
  cell(wanted, total_weights.data(), total_weights.data(), found.data());
  for (std::size_t i = 0; i < x.rows; ++i)
    values[i] = std::abs(totals[i] - wanted[i]) <= (whole ? 0 : 1e-6) ? -found[i] : totals[i] * 0 - kInfinity;
  for (std::size_t j = 0; j < cells; ++j) {
    for (std::size_t i = 0; i < x.rows; ++i) {
      const bool possible = x[j][i] >= 0 && (!whole || x[j][i] == std::nearbyint(x[j][i]));
      points[i] = possible ? x[j][i] : 1;
      if (!possible) values[i] -= kInfinity;
    }
    cell(points.data(), weights[j], total_weights.data(), found.data());
    for (std::size_t i = 0; i < x.rows; ++i) values[i] += values[i] > -kInfinity ? found[i] : 0;
  }
}

// Each cell's share of what the later cells leave is share(its weight, theirs).
template <class Share>
auto draw_counts(std::size_t cells, Share share) {
  return [=](Parameters laws, Random& random, Out values) {
    Point later(cells);
    for (std::size_t i = 0; i < laws.rows(); ++i) {
      for (std::size_t j = cells - 1; j > 0; --j) later[j - 1] = later[j] + laws[i][1 + j];
      double left = laws[i][0];
      for (std::size_t j = 0; j < cells; ++j)
        left -= values[j][i] =
            later[j] == 0 || left == 0 ? left : random.binomial(left, share(laws[i][1 + j], later[j], random));
    }
  };
}

// The mean log density is a sum over the cells, each under its own marginal law.
double entropy_of_counts(const LawDefinition& law, Row row, const LawDefinition& cell_law,
                         const std::function<Point(double, double)>& marginal,
                         const std::function<double(double, double)>& log_term) {
  const double total = total_of(row, 1, law.width);
  double entropy = log_term(row[0], total);
  for (std::size_t j = 1; j <= law.width; ++j) {
    if (row[j] == 0) continue;
    entropy -= expectation(cell_law, Repeated(marginal(row[j], total)).first(1)[0],
                           in_batches([&](double k) { return log_term(k, row[j]); }));
  }
  return entropy;
}

void dirichlet(LawDefinition& law, std::size_t cells) {
  law.log_density = [cells](Parameters laws, In x, double* values) {
    BlockColumn ones;
    ones.fill(1);
    given_total(x, laws.block, cells, ones.data(), false, values,
                [&](const double* points, const double* shapes, const double* rates, double* found) {
                  Singles singles(x.rows);
                  for (std::size_t i = 0; i < x.rows; ++i) singles.set(i, shapes[i], rates[i], points[i]);
                  std::copy_n(singles.log_density(Standard::kGamma), x.rows, found);
                });
  };
  law.moments = [cells](Row p, std::size_t j) {
    return M(standard_law(Standard::kBeta).moments(p[j], total_of(p, 0, cells) - p[j]));
  };
  law.entropy = [cells](Row p) {
    const auto gamma = standard_law(Standard::kGamma).entropy;
    const double total = total_of(p, 0, cells);
    double entropy = static_cast<double>(cells - 1) * digamma_gap(total) - gamma(total, total);
    for (std::size_t j = 0; j < cells; ++j) entropy += gamma(p[j], total);
    return std::optional(entropy);
  };
  // Gammas of tiny shapes underflow, so those are drawn as logs.
  law.draw = [cells](Parameters laws, Random& random, Out values) {
    for (std::size_t i = 0; i < laws.rows(); ++i) {
      const Row p = laws[i];
      const bool tiny = total_of(p, 0, cells) < 0.1;
      double top = -kInfinity;
      for (std::size_t j = 0; j < cells; ++j) {
        values[j][i] = random.gamma(p[j] + (tiny ? 1 : 0));
        if (tiny) top = std::max(top, values[j][i] = std::log(values[j][i]) + std::log(random.uniform()) / p[j]);
      }
      for (std::size_t j = 0; tiny && j < cells; ++j) values[j][i] = std::exp(values[j][i] - top);
      const double scale = 1 / total_of({values[0] + i}, 0, cells);
      for (std::size_t j = 0; j < cells; ++j) values[j][i] *= scale;
    }
  };
  law.estimate = [](const Array& x, double /*given*/) { return fit_dirichlet(x); };
  law.estimate_is_exact = true;
}

void multinomial(LawDefinition& law, std::size_t cells) {
  law.broken_rule = [cells](Row p) { return std::abs(total_of(p, 1, cells) - 1) < 1e-6 ? "" : "p must add up to 1"; };
  law.log_density = [cells](Parameters laws, In x, double* values) {
    given_total(x, laws.block.from(1), cells, laws.block[0], true, values,
                [&](const double* counts, const double* shares, const double* /*total*/, double* found) {
                  Singles singles(x.rows);
                  for (std::size_t i = 0; i < x.rows; ++i) singles.set(i, counts[i] + 1, 1, laws[i][0] * shares[i]);
                  std::copy_n(singles.log_density(Standard::kGamma), x.rows, found);
                });
  };
  law.moments = [](Row p, std::size_t j) { return M({p[0] * p[1 + j], p[0] * p[1 + j] * (1 - p[1 + j])}); };
  law.entropy = [law](Row p) {
    return std::optional(entropy_of_counts(
        law, p, law_named("Binomial"), [&](double share, double total) { return Point{p[0], share / total}; },
        [&](double k, double share) { return (k > 0 ? k * std::log(p[0] * share) : 0) - log_gamma(k + 1); }));
  };
  law.draw = draw_counts(cells, [](double own, double later, Random& /*random*/) { return own / (own + later); });
  law.estimate = [](const Array& x, double trials) {
    Point fit = column_means(x);
    for (double& share : fit) share /= trials;
    fit.insert(fit.begin(), trials);
    return fit;
  };
  law.estimate_is_exact = true;
}

void dirichlet_multinomial(LawDefinition& law, std::size_t cells) {
  law.log_density = [cells](Parameters laws, In x, double* values) {
    given_total(x, laws.block.from(1), cells, laws.block[0], true, values,
                [&](const double* counts, const double* shapes, const double* total, double* found) {
                  BlockColumn odds;
                  for (std::size_t i = 0; i < x.rows; ++i) odds[i] = std::max(laws[i][0], 1.0) / total[i];
                  log_negative_binomial(x.rows, counts, shapes, odds.data(), found);
                });
  };
  law.moments = [cells](Row p, std::size_t j) {
    return law_named("BetaBinomial")
        .moments(Repeated(Point{p[0], p[1 + j], total_of(p, 1, cells) - p[1 + j]}).first(1)[0], 0);
  };
  law.entropy = [law](Row p) {
    return std::optional(entropy_of_counts(
        law, p, law_named("BetaBinomial"), [&](double own, double total) { return Point{p[0], own, total - own}; },
        [](double k, double shape) { return log_gamma(shape + k) - log_gamma(shape) - log_gamma(k + 1); }));
  };
  law.draw = draw_counts(cells, [](double own, double later, Random& random) { return random.beta(own, later); });
  law.hierarchy = "multinomial";
}

}  // namespace

void add_simplex_laws(Catalogue& laws) {
  const Parameter trials{"trials", kCount, false, true};
  laws.push_back(of_vectors({"Dirichlet", "shares that add up to 1", {{"alpha", kPositive, true}}}, dirichlet));
  laws.push_back(of_vectors({"Multinomial", "counts in several categories", {trials, {"p", kProbability, true}}, true},
                            multinomial));
  laws.push_back(
      of_vectors({"DirichletMultinomial", "new multinomial counts", {trials, {"alpha", kPositive, true}}, true},
                 dirichlet_multinomial));
}

}  // namespace conjugo
