// The conditions on h and f, tried at points spread over the domain.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <random>

#include "conjugo/error.h"
#include "core/constants.h"
#include "families/own_space.h"
#include "numerics/factors.h"
#include "numerics/roots.h"

namespace conjugo {
namespace {

std::string shown(const Vector& x) {
  const std::string text =
      fmt::format("{:.4g}", fmt::join(x.unaryExpr([](double v) { return std::abs(v) < 1e-7 ? 0 : v; }).eval(), ", "));
  return x.size() == 1 ? text : "(" + text + ")";
}

[[noreturn]] void refuse(std::string_view condition, const std::string& how) {
  throw InputError(fmt::format("the family fails condition {}: {}.", condition, how));
}

// Weights, the largest of them 1, that make the columns vanish at every point.
std::optional<Vector> linear_relation(Matrix values) {
  for (Index i = 0; i < values.rows(); ++i) values.row(i) /= std::max(values.row(i).norm(), kTiny);
  const Vector scales = values.colwise().norm().cwiseMax(kTiny).cwiseInverse();
  const Axes axes = singular_axes(values * scales.asDiagonal());
  if (axes.values.minCoeff() > 1e-11) return std::nullopt;
  const Vector weights = scales.cwiseProduct(axes.vectors.rightCols(1));
  Index largest = 0;
  weights.cwiseAbs().maxCoeff(&largest);
  return weights / weights[largest];
}

void check_independence(const OwnSpace& space, const std::vector<Vector>& points) {
  Matrix h(std::ssize(points), space.dimension() + 1);
  Matrix f(h.rows(), h.cols() + 1);
  for (Index i = 0; i < h.rows(); ++i) {
    h.row(i) = space.h(points[i]);
    f.row(i) << space.f(points[i]).transpose(), 1;
    if (!h.row(i).allFinite() || !f.row(i).allFinite()) {
      throw InputError(fmt::format("the family's {} is not finite at x = {}, inside its domain.",
                                   h.row(i).allFinite() ? "f" : "h", shown(points[i])));
    }
  }
  const std::string where = fmt::format("is 0 at x = {} and at every other point tried", shown(points[0]));
  if (const auto tie = linear_relation(h))
    refuse("C.1", fmt::format("the components of h are tied, for {} . h {}", shown(*tie), where));
  if (const auto tie = linear_relation(f))
    refuse("C.2", fmt::format("the components of f and a constant are tied, for {} . (f, 1) {}", shown(*tie), where));
}

void check_deviance(const OwnSpace& space, const std::vector<Vector>& points) {
  std::vector<Vector> f;
  f.reserve(points.size());
  for (const Vector& x : points) f.push_back(space.f(x));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vector h = space.h(points[i]);
    for (std::size_t k = 0; k < points.size(); ++k) {
      const double deviance = h.dot(f[k] - f[i]);
      const double noise = 1e-14 * h.cwiseAbs().dot(f[k].cwiseAbs() + f[i].cwiseAbs());
      if (k == i || deviance > noise || (noise > 1e-9 && deviance > -noise)) continue;
      refuse("C.3", fmt::format("d(x, mu) must be above 0 unless mu = x, and it is {:.4g} at x = {}, mu = {}",
                                deviance < -noise ? deviance : 0, shown(points[i]), shown(points[k])));
    }
  }
  for (const Vector& x : points) {
    const Vector h = space.h(x);
    const Matrix slopes = space.slopes(space.definition().f, x);
    const Vector slope = slopes.transpose() * h;
    if (slope.norm() <= 1e-6 * (slopes.cwiseAbs().transpose() * h.cwiseAbs()).norm() +
                            1e-8 * h.cwiseAbs().dot(space.f(x).cwiseAbs()) + 1e-9)
      continue;
    refuse("C.3", fmt::format("d(x, mu) must be least at mu = x, and at x = {} its slope there is {}", shown(x),
                              shown(slope)));
  }
}

// The least singular value of f's Jacobian, which is zero where the rank falls.
double least_slope(const OwnSpace& space, const Vector& x) {
  return singular_axes(space.slopes(space.definition().f, x)).values.minCoeff();
}

void check_rank(const OwnSpace& space, const std::vector<Vector>& points) {
  const auto require_rank = [&](const Vector& x) {
    const Vector beside = space.unlink(space.link(x).array() + 0.1);
    if (least_slope(space, x) > 1e-6 * least_slope(space, beside) && least_slope(space, x) > 1e-12 * space.f(x).norm())
      return;
    refuse("C.4, and C.4' too", fmt::format("the Jacobian of f does not have full rank at x = {}", shown(x)));
  };
  for (const Vector& x : points) require_rank(x);
  // In one dimension the points are in order, so a zero between them shows as a dip.
  const auto slope_at = [&](double x) { return least_slope(space, Vector{{x}}); };
  for (std::size_t i = 1; space.dimension() == 1 && i + 1 < points.size(); ++i) {
    const Range between{points[i - 1][0], points[i + 1][0]};
    if (slope_at(points[i][0]) < 0.99 * std::max(slope_at(between.lower), slope_at(between.upper)) &&
        slope_at(points[i][0]) <= std::min(slope_at(between.lower), slope_at(between.upper)))
      require_rank(Vector{{least_between(slope_at, between)}});
  }
}

}  // namespace

std::vector<Vector> trial_points(const OwnSpace& space) {
  const Index p = space.dimension();
  const Index count = p == 1 ? 61 : 60 + 4 * p;
  std::mt19937_64 random(1);
  std::vector<Vector> points;
  for (Index i = 0; i < count; ++i) {
    Vector u(p);
    for (Index j = 0; j < p; ++j) {
      const double share = p == 1 ? (static_cast<double>(i) + 0.5) / static_cast<double>(count)
                                  : static_cast<double>(random() >> 11) * 0x1p-53;
      u[j] = space.is_periodic(j) ? kTurn * share : (p == 1 ? 12 : 5) * (share - 0.5);
    }
    points.push_back(space.unlink(u));
  }
  return points;
}

bool check_conditions(const OwnSpace& space) {
  const std::vector<Vector> points = trial_points(space);
  std::vector<Vector> middle_first = points;
  std::ranges::stable_sort(middle_first, {}, [&](const Vector& x) { return space.link(x).norm(); });
  check_independence(space, middle_first);
  check_deviance(space, middle_first);
  check_rank(space, points);
  const Index p = space.dimension();
  const auto turn = [&](const Vector& x) { return determinant_of(space.slopes(space.definition().f, x).topRows(p)); };
  const double first = turn(points[0]);
  return std::ranges::all_of(points, [&](const Vector& x) { return turn(x) / first > 0 && space.h(x)[p] > 0; });
}

}  // namespace conjugo
