#include "analysis/product_grid.h"

#include <cmath>
#include <numeric>

#include "core/constants.h"
#include "distributions/definition.h"
#include "numerics/differences.h"

namespace conjugo {
namespace {

Grid normalised(std::vector<Point> points, const Point& masses) {
  const double total = std::reduce(masses.begin(), masses.end());
  Grid grid{.log_mass = std::log(total)};
  for (std::size_t j = 0; j < points.size(); ++j) {
    if (!(masses[j] > 1e-20 * total)) continue;
    grid.points.push_back(std::move(points[j]));
    grid.weights.push_back(masses[j] / total);
  }
  return grid;
}

void add_nodes(const Density& density, double factor, std::vector<Point>& points, Point& masses) {
  const Rule rule = density.rule();
  for (std::size_t j = 0; j < rule.nodes.size(); ++j) {
    points.push_back({rule.nodes[j]});
    masses.push_back(rule.weights[j] * std::exp(density.log_mass()) * factor);
  }
}

// The point at (a, b) of a square from -1 to 1, and the base's density there. The trapezoid rule converges
// geometrically on each: the logits of a simplex, Mercator's sphere, and two rapidities.
std::pair<Point, double> on_square(const Conjugate::State& state, double a, double b) {
  if (state.link() == Link::kSimplex) {
    const std::array odds{std::exp(14 * a), std::exp(14 * b)};
    const double total = 1 + odds[0] + odds[1];
    return {{odds[0] / total, odds[1] / total, 1 / total}, 14 * 14};
  }
  if (state.link() == Link::kSphere) {
    const double across = 1 / std::cosh(12 * a);
    return {{across * std::cos(kPi * b), across * std::sin(kPi * b), std::tanh(12 * a)}, 12 * kPi * across * across};
  }
  const double time = state.has_mean_base_on_hyperboloid() ? std::cosh(4 * a) * std::cosh(4 * b) : 1;
  return {{std::sinh(4 * a), std::cosh(4 * a) * std::sinh(4 * b)}, 16 * std::cosh(4 * a) * time};
}

}  // namespace

double Grid::mean(const std::function<double(const Point&)>& function) const {
  double sum = 0;
  for (std::size_t j = 0; j < points.size(); ++j) sum += weights[j] * function(points[j]);
  return sum;
}

Grid product_grid(const Conjugate::State& state, const std::vector<Term>& terms) {
  const Maps& maps = state.maps;
  Vector total = Vector::Zero(static_cast<Index>(maps.dimension) + 1);
  double constant = 0;
  for (const auto& [centre, strength] : terms) {
    total += strength * to_vector(maps.h_at(centre));
    constant += strength * to_vector(maps.h_at(centre)).dot(to_vector(maps.f_at(centre)));
  }
  const auto exponent = [&](const Point& mu) { return constant - total.dot(to_vector(maps.f_at(mu))); };
  std::vector<Point> points;
  Point masses;
  if (state.is_scalar()) {
    add_nodes(Density(in_batches([&](double mu) { return exponent({mu}) + state.base.log_density(mu); }), maps.range,
                      {{maps.wrapped(terms[0].centre[0]), 0.1}}),
              1, points, masses);
  }
  constexpr int kSteps = 70;
  for (int i = -kSteps; !state.is_scalar() && i < kSteps; ++i) {
    for (int j = -kSteps; j < kSteps; ++j) {
      auto [mu, density] = on_square(state, static_cast<double>(i) / kSteps, static_cast<double>(j) / kSteps);
      masses.push_back(density * std::exp(exponent(mu)) / (kSteps * kSteps));
      points.push_back(std::move(mu));
    }
  }
  return normalised(std::move(points), masses);
}

Grid sampling_grid(const Family& family, double mu, double precision) {
  const Range range = family.maps().range;
  const auto log_density = [&](double x) {
    Scratch scratch(family.shape().state + 1);
    family.lift_points(Repeated(std::array{x}).first(1).block, &precision, scratch.view(1).from(1), scratch.view(1)[0]);
    return scratch.view(1)[0][0] - precision * value_at(deviance_to(family, mu), x);
  };
  std::vector<Point> points;
  Point masses;
  const int atoms = family.info().counts ? 1000 : family.info().has_atom ? 1 : 0;
  for (int count = 0; count < atoms && count / precision <= range.upper; ++count) {
    points.push_back({count / precision});
    masses.push_back(std::exp(log_density(count / precision)));
  }
  if (!family.info().counts)
    add_nodes(Density(in_batches(log_density), range, {{family.maps().wrapped(mu), 0.3}}), family.info().period, points,
              masses);
  return normalised(std::move(points), masses);
}

}  // namespace conjugo
