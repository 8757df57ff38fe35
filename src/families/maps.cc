#include "families/maps.h"

#include <cmath>
#include <numeric>

#include "core/constants.h"

namespace conjugo {
namespace {

OwnFamily::Map pair_of(Function first, Function second) {
  return [first = std::move(first), second = std::move(second)](std::span<const double> x, std::span<double> values) {
    values[0] = first(x[0]);
    values[1] = second(x[0]);
  };
}

double one(double /*x*/) { return 1; }

// The hyperbola in a coordinate whose rapidity has this slope.
Maps rapidity_maps(Range range, double (*rapidity)(double), double (*slope)(double)) {
  const auto sine = [=](double x) { return std::sinh(rapidity(x)); };
  const auto cosine = [=](double x) { return std::cosh(rapidity(x)); };
  return {.h = pair_of(sine, cosine),
          .f = pair_of([=](double x) { return -sine(x); }, cosine),
          .range = range,
          .eta_slope = [=](double x) { return cosine(x) * slope(x); },
          .metric = [=](double x) { return slope(x) * slope(x); }};
}

// A diagonal matrix less factor x x', row by row.
Point less_outer_product(std::span<const double> x, const std::function<double(std::size_t)>& diagonal, double factor) {
  Point cells;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < x.size(); ++j) cells.push_back((i == j ? diagonal(i) : 0) - factor * x[i] * x[j]);
  }
  return cells;
}

}  // namespace

Point Maps::h_at(std::span<const double> point) const {
  Point values(dimension + 1);
  h(point, values);
  return values;
}

Point Maps::f_at(std::span<const double> point) const {
  Point values(dimension + 1);
  f(point, values);
  return values;
}

double Maps::wrapped(double x) const {
  const double period = range.upper - range.lower;
  return periodic ? x - period * std::floor((x - range.lower) / period) : x;
}

Maps natural_maps(Range range, const Function& variance, const Function& eta, const Function& psi) {
  const auto inverse = [variance](double x) { return 1 / variance(x); };
  return {.h = pair_of([](double x) { return x; }, one),
          .f = pair_of([eta](double x) { return -eta(x); }, psi),
          .range = range,
          .eta_slope = inverse,
          .metric = inverse,
          .mean_length = [](auto /*mu*/, double /*precision*/) { return 1.0; }};
}

Maps circle_maps() {
  return {.h = pair_of([](double x) { return std::cos(x); }, [](double x) { return std::sin(x); }),
          .f = pair_of([](double x) { return -std::cos(x); }, [](double x) { return -std::sin(x); }),
          .has_dual = false,
          .range = {0, kTurn},
          .periodic = true,
          .metric = one};
}

Maps hyperbola_maps() {
  return rapidity_maps({}, [](double x) { return x; }, one);
}

Maps harmonic_maps() {
  return rapidity_maps({0}, [](double x) { return std::log(x); }, [](double x) { return 1 / x; });
}

Maps simplex_maps(std::size_t cells) {
  const std::size_t p = cells - 1;
  return {.dimension = p,
          .h = [p](auto x, auto values) { *std::ranges::copy(x.first(p), values.begin()).out = 1; },
          .f =
              [p](auto x, auto values) {
                for (std::size_t j = 0; j < p; ++j) values[j] = std::log(x[p] / x[j]);
                values[p] = -std::log(x[p]);
              },
          .hessian = [p](auto x) { return less_outer_product(x.first(p), [&](std::size_t j) { return x[j]; }, 1); },
          .mean_length = [](auto /*mu*/, double /*precision*/) { return 1.0; }};
}

Maps manifold_maps(bool is_sphere, std::size_t dimension, const std::function<Point(std::span<const double>)>& place) {
  const auto time_of = [](std::span<const double> x) {
    return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 1.0));
  };
  const auto map_with = [=](double sign) {
    return [=](std::span<const double> point, std::span<double> values) {
      std::ranges::transform(place(point), values.begin(), [sign](double x) { return sign * x; });
      if (!is_sphere) values[dimension] = time_of(point);
    };
  };
  Maps maps{.dimension = dimension, .h = map_with(1), .f = map_with(-1), .has_dual = !is_sphere};
  if (is_sphere) return maps;
  maps.hessian = [=](std::span<const double> x) {
    return less_outer_product(x, [time = time_of(x)](std::size_t /*j*/) { return 1 / time; }, std::pow(time_of(x), -3));
  };
  return maps;
}

Maps swapped(const Maps& maps) {
  const auto reversed = [](const OwnFamily::Map& map) {
    return [map](std::span<const double> x, std::span<double> values) {
      map(x, values);
      std::ranges::reverse(values);
    };
  };
  Maps other = maps;
  other.h = reversed(maps.h);
  other.f = reversed(maps.f);
  other.eta_slope = [maps](double x) {
    const Point h = maps.h_at({&x, 1});
    return std::abs(h[0] / h[1]) * maps.eta_slope(x);
  };
  return other;
}

}  // namespace conjugo
