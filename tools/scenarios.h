// The simulated settings of tools/coverage.cc. The draws use none of the library's code.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace simulation {

using Random = std::mt19937_64;
using Point = std::vector<double>;
inline constexpr double kPi = std::numbers::pi;

enum class Layout {
  kTotals,         // one row a group, with its size as the precision
  kWholeTotals,    // the same, with a whole size
  kRows,           // as many rows as the size, with a known precision
  kRowsEstimated,  // the same, with the precision left to the fit
};

struct Scenario {
  std::string name;
  std::string family;
  Layout layout;
  std::function<Point(Random&, double strength)> truth;
  std::function<Point(Random&, const Point& truth, double precision)> value;
  double typical_size = 5;
  double row_precision = 2;
  double period = 0;  // of an angle
  std::vector<double> shrinkages{0.1, 0.5, 0.9, 0.99};

  bool has_rows() const { return layout == Layout::kRows || layout == Layout::kRowsEstimated; }
};

inline double normal(Random& random, double precision) {
  return std::normal_distribution<>()(random) / std::sqrt(precision);
}
inline double gamma(Random& random, double shape) { return shape > 0 ? std::gamma_distribution<>(shape)(random) : 0; }
inline double poisson(Random& random, double mean) {
  return static_cast<double>(std::poisson_distribution<std::int64_t>(mean + 1e-300)(random));
}
inline double binomial(Random& random, double trials, double p) {
  return std::binomial_distribution<>(static_cast<int>(trials), p)(random);
}

// Draws from log_density(t, parameter) on a fine grid, which is made once for each parameter.
template <class LogDensity>
auto on_grid(double low, double high, LogDensity log_density) {
  return [=](Random& random, double parameter) {
    thread_local std::map<std::pair<double, double>, std::piecewise_linear_distribution<>> laws;
    const std::pair key(parameter, log_density((low + high) / 3, parameter));
    if (!laws.contains(key)) {
      constexpr int kSteps = 40'000;
      double top = -HUGE_VAL;
      for (int i = 1; i < kSteps; ++i)
        top = std::max(top, log_density(std::lerp(low, high, 1.0 * i / kSteps), parameter));
      laws.try_emplace(key, kSteps, low, high, [&](double t) { return std::exp(log_density(t, parameter) - top); });
    }
    return laws[key](random);
  };
}

inline const auto kVonMises = on_grid(-kPi, kPi, [](double t, double kappa) { return kappa * std::cos(t); });
inline const auto kHyperbola = on_grid(-12, 12, [](double t, double kappa) { return -kappa * std::cosh(t); });

// `draw` gives an offset from the centre.
template <class Draw>
Scenario location(const std::string& name, const std::string& family, Layout layout, Draw draw, double period = 0) {
  const double scale = period > 0 ? period / (2 * kPi) : 1;
  return {.name = name,
          .family = family,
          .layout = layout,
          .truth = [=](Random& random, double strength) { return Point{scale * draw(random, strength)}; },
          .value = [=](Random& random, const Point& truth,
                       double precision) { return Point{truth[0] + scale * draw(random, precision)}; },
          .period = period};
}

template <class Truth, class Value>
Scenario scalar(std::string name, std::string family, Layout layout, Truth truth, Value value,
                double typical_size = 5) {
  return {std::move(name),
          std::move(family),
          layout,
          [=](Random& random, double strength) { return Point{truth(random, strength)}; },
          [=](Random& random, const Point& mean, double precision) { return Point{value(random, mean[0], precision)}; },
          typical_size};
}

inline Scenario poisson_counts(std::string name, double mean) {
  return scalar(
      std::move(name), "poisson", Layout::kTotals,
      [mean](Random& random, double strength) { return gamma(random, strength * mean) / strength; },
      [](Random& random, double rate, double exposure) { return poisson(random, rate * exposure); });
}

inline Point dirichlet(Random& random, double strength, Point shares) {
  for (double& share : shares) share = gamma(random, strength * share);
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= total;
  return shares;
}

inline Scenario binomial_counts(std::string name, double trials, double mean) {
  return scalar(
      std::move(name), "binomial", Layout::kWholeTotals,
      [mean](Random& random, double strength) { return dirichlet(random, strength, {mean, 1 - mean})[0]; },
      [](Random& random, double p, double size) { return binomial(random, size, p); }, trials);
}

inline Scenario multinomial() {
  return {"Multinomial, 4 cells",
          "multinomial",
          Layout::kWholeTotals,
          [](Random& random, double strength) { return dirichlet(random, strength, {0.2, 0.4, 0.3, 0.1}); },
          [](Random& random, const Point& shares, double trials) {
            std::discrete_distribution<> cell(shares.begin(), shares.end());
            Point counts(shares.size());
            for (int i = 0; i < trials; ++i) ++counts[cell(random)];
            return counts;
          },
          20};
}

inline Scenario gamma_amounts(std::string name, Layout layout) {
  return scalar(
      std::move(name), "gamma", layout,
      [](Random& random, double strength) { return strength / gamma(random, strength); },
      [](Random& random, double mean, double shape) { return mean * gamma(random, shape) / shape; });
}

inline Scenario negative_binomial() {
  return scalar(
      "Negative binomial", "negative-binomial", Layout::kTotals,
      [](Random& random, double strength) { return gamma(random, strength) / gamma(random, strength + 1); },
      [](Random& random, double mean, double size) { return poisson(random, mean * gamma(random, size)); });
}

// The method of Michael, Schucany and Haas for the rows. The prior is drawn as t = log mu.
inline Scenario inverse_gaussian(std::string name, Layout layout) {
  const auto prior =
      on_grid(-6, 12, [](double t, double strength) { return -strength * std::pow(std::expm1(-t), 2) / 2 - 2 * t; });
  return scalar(
      std::move(name), "inverse-gaussian", layout,
      [prior](Random& random, double strength) { return std::exp(prior(random, strength)); },
      [](Random& random, double mean, double precision) {
        const double w = mean * std::pow(normal(random, 1), 2) / (2 * precision);
        const double ratio = 1 + w + std::sqrt(w * (w + 2));
        return std::bernoulli_distribution(ratio / (1 + ratio))(random) ? mean / ratio : mean * ratio;
      });
}

inline Scenario tweedie() {
  const auto prior =
      on_grid(-12, 12, [](double t, double strength) { return -4 * strength * std::cosh(t / 2) - t / 2; });
  return scalar(
      "Tweedie", "tweedie", Layout::kTotals,
      [prior](Random& random, double strength) { return std::exp(prior(random, strength)); },
      [](Random& random, double mean, double precision) {
        return gamma(random, poisson(random, 2 * precision * std::sqrt(mean))) * std::sqrt(mean) / (2 * precision);
      });
}

// The total's moment generating function is (cos a / cos(a + t))^precision with a = atan mu, and the cosine's product
// formula makes that a sum of gamma variables. The far terms are nearly normal.
inline Scenario secant() {
  const auto prior = on_grid(-25, 25, [](double t, double strength) {
    return strength * std::atan(std::sinh(t)) / 2 - (strength + 1) * std::log(std::cosh(t));
  });
  return scalar(
      "Hyperbolic secant", "ghs", Layout::kTotals,
      [prior](Random& random, double strength) { return std::sinh(prior(random, strength)); },
      [](Random& random, double mean, double precision) {
        constexpr int kTerms = 50;
        double total = normal(random, kPi * kPi * kTerms / (2 * precision));
        for (int k = -kTerms; k < kTerms; ++k)
          total += (gamma(random, precision) - precision) / ((k + 0.5) * kPi - std::atan(mean));
        return mean + total / precision;
      });
}

inline Scenario harmonic() {
  return scalar(
      "Harmonic, concentration estimated", "harmonic", Layout::kRowsEstimated,
      [](Random& random, double strength) { return std::exp(kHyperbola(random, strength)); },
      [](Random& random, double scale, double precision) { return scale * std::exp(kHyperbola(random, precision)); });
}

// A step of the right length in a uniform direction, from a unit vector or from a hyperboloid's space coordinates.
inline Scenario manifold(std::string name, bool sphere, std::size_t dimension, Layout layout, double row_precision) {
  const auto distance = on_grid(1e-9, sphere ? kPi : 12, [=](double t, double kappa) {
    return static_cast<double>(dimension - 1) * std::log(sphere ? std::abs(std::sin(t)) : std::sinh(t)) +
           kappa * (sphere ? std::cos(t) : -std::cosh(t));
  });
  const auto step = [=](Random& random, Point from, double kappa) {
    const auto dot = [](const Point& a, const Point& b) {
      return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
    };
    Point way(from.size());
    for (double& x : way) x = normal(random, 1);
    const double along = dot(way, from);
    const double length = std::sqrt(dot(way, way) - (sphere ? along * along : 0));
    const double carried = sphere ? -along : along / (1 + std::sqrt(1 + dot(from, from)));
    const double t = distance(random, kappa);
    for (std::size_t j = 0; j < from.size(); ++j) {
      from[j] = from[j] * (sphere ? std::cos(t) : std::cosh(t)) +
                (way[j] + carried * from[j]) / length * (sphere ? std::sin(t) : std::sinh(t));
    }
    return from;
  };
  Point centre(dimension + (sphere ? 1 : 0));
  centre[0] = 1;
  return {.name = std::move(name),
          .family = sphere ? "von-mises-fisher" : "hyperboloid",
          .layout = layout,
          .truth = [=](Random& random, double strength) { return step(random, centre, strength); },
          .value = step,
          .row_precision = row_precision};
}

inline std::vector<Scenario> scenarios() {
  Scenario diffuse = poisson_counts("Poisson, prior shape 0.05", 1);
  diffuse.shrinkages = {0.01};
  return {location("Normal", "normal", Layout::kTotals, normal),
          location("Normal, variance estimated", "normal", Layout::kRowsEstimated, normal),
          poisson_counts("Poisson", 1),
          poisson_counts("Poisson, sparse", 0.2),
          diffuse,
          binomial_counts("Binomial", 20, 0.25),
          binomial_counts("Binomial, sparse", 5, 0.15),
          gamma_amounts("Gamma", Layout::kTotals),
          gamma_amounts("Gamma, shape estimated", Layout::kRowsEstimated),
          location("von Mises", "von-mises", Layout::kRows, kVonMises, 2 * kPi),
          location("von Mises, concentration estimated", "von-mises", Layout::kRowsEstimated, kVonMises, 2 * kPi),
          location("Hyperbola", "hyperbola", Layout::kRows, kHyperbola),
          location("Hyperbola, concentration estimated", "hyperbola", Layout::kRowsEstimated, kHyperbola),
          negative_binomial(),
          inverse_gaussian("Inverse Gaussian", Layout::kTotals),
          inverse_gaussian("Inverse Gaussian, precision estimated", Layout::kRowsEstimated),
          secant(),
          tweedie(),
          location("Axial", "axial", Layout::kRows, kVonMises, kPi),
          harmonic(),
          multinomial(),
          manifold("Sphere in 3-space", true, 2, Layout::kRows, 4),
          manifold("Sphere in 3-space, concentration estimated", true, 2, Layout::kRowsEstimated, 4),
          manifold("Sphere in 32-space", true, 31, Layout::kRows, 40),
          manifold("Hyperbolic plane", false, 2, Layout::kRows, 4)};
}

}  // namespace simulation
