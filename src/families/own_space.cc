#include "families/own_space.h"

#include <cmath>

#include "core/constants.h"
#include "numerics/factors.h"

namespace conjugo {

OwnSpace::OwnSpace(OwnFamily definition) : definition_(std::move(definition)) {
  for (const Range& range : definition_.domain) charts_.emplace_back(range);
  Vector inside(dimension());
  for (Index j = 0; j < dimension(); ++j) inside[j] = charts_[j].at(0.37);
  for (Index j = 0; j < dimension(); ++j) {
    Vector first = inside;
    Vector last = inside;
    first[j] = definition_.domain[j].lower;
    last[j] = definition_.domain[j].upper;
    // Ends such as 3.1416 are taken for a whole turn.
    periodic_.push_back(std::isfinite(last[j] - first[j]) &&
                        (h(first) - h(last)).norm() < 1e-4 * (h(first) - h(inside)).norm());
  }
}

Vector OwnSpace::apply(const OwnFamily::Map& map, const Vector& x) const {
  Vector values(dimension() + 1);
  map({x.data(), charts_.size()}, {values.data(), charts_.size() + 1});
  return values;
}

Vector OwnSpace::link(Vector x) const {
  for (Index j = 0; j < dimension(); ++j) {
    if (periodic_[j]) {
      x[j] = (x[j] - definition_.domain[j].lower) / stretch(x, j);
    } else if (!charts_[j].is_line()) {
      x[j] = charts_[j].offset(x[j]);
    }
  }
  return x;
}

Vector OwnSpace::unlink(Vector u) const {
  for (Index j = 0; j < dimension(); ++j) {
    if (periodic_[j]) {
      u[j] = definition_.domain[j].lower + (u[j] - kTurn * std::floor(u[j] / kTurn)) * stretch(u, j);
    } else if (!charts_[j].is_line()) {
      u[j] = charts_[j].at(u[j]);
    }
  }
  return u;
}

double OwnSpace::stretch(const Vector& x, Index j) const {
  if (periodic_[j]) return (definition_.domain[j].upper - definition_.domain[j].lower) / kTurn;
  return charts_[j].is_line() ? 1 : charts_[j].stretch(x[j]);
}

double OwnSpace::self_product(const Vector& x) const {
  const double product = h(x).dot(f(x));
  if (std::isfinite(product)) return product;
  Vector inside = x;
  for (Index j = 0; j < dimension(); ++j) {
    const auto [lower, upper] = definition_.domain[j];
    if (x[j] == lower) inside[j] = std::max(std::nextafter(lower, upper), lower + 1e-100);
    if (x[j] == upper) inside[j] = std::min(std::nextafter(upper, lower), upper - 1e-100);
  }
  const Vector near = (x + 1e3 * (inside - x)).eval();
  const double limit = h(inside).dot(f(inside));
  return std::abs(limit - h(near).dot(f(near))) < 1e-4 ? limit : kUndefined;
}

Matrix OwnSpace::slopes(const OwnFamily::Map& map, const Vector& x) const {
  Matrix result(dimension() + 1, dimension());
  Vector ahead = x;
  Vector behind = x;
  for (Index j = 0; j < dimension(); ++j) {
    const double unit = charts_[j].is_line() ? std::max(1.0, std::abs(x[j]) / 30) : stretch(x, j);
    const double step = std::max(1e-5 * unit, 4e-16 * std::abs(x[j]));
    ahead[j] += step;
    behind[j] -= step;
    result.col(j) = (apply(map, ahead) - apply(map, behind)) / (ahead[j] - behind[j]);
    ahead[j] = behind[j] = x[j];
  }
  return result;
}

// The total is split along h and its slopes, which is Newton's method. The mode minimises total.f, and a step is cut
// until that does not rise.
Resultant OwnSpace::resolve(const Vector& total, const Vector& start, double scale) const {
  const Index p = dimension();
  if (!(total.norm() > 1e-13 * scale)) return {Vector::Constant(p, kUndefined), 0};
  const auto along = [&](const Vector& x) -> Resultant {
    const Vector direction = h(x);
    return {x, total.dot(direction) / direction.squaredNorm()};
  };
  // In a natural family the start is the answer, even at an end of the domain.
  if (Resultant at = along(start);
      at.strength > 0 && ((total - at.strength * h(start)).array().abs() <= 2e-15 * total.array().abs()).all())
    return at;

  Vector u = link(start);
  if (!u.allFinite()) u.setZero();
  double last_length = kInfinity;
  for (int steps = 0; steps < 300; ++steps) {
    const Vector x = unlink(u);
    Matrix frame(p + 1, p + 1);
    frame << h(x), slopes(definition_.h, x);
    const Vector parts = solve_square(frame, total);
    Vector step = parts.tail(p) / std::abs(parts[0]);
    for (Index j = 0; j < p; ++j) step[j] /= stretch(x, j);
    if (!step.allFinite() || (parts[0] < 0 && step.norm() < 0.5)) step.setConstant(0.5);
    const double length = step.norm() / (1 + 1e-6 * u.norm());
    if (length < 1e-9 || (length < 1e-4 && length > last_length / 2)) return along(unlink(u + step));
    last_length = length;
    const Vector here = f(x);
    const double allowed = total.dot(here) + 1e-15 * total.cwiseAbs().dot(here.cwiseAbs());
    int cuts = 0;
    for (; cuts < 60 && !(total.dot(f(unlink(u + step))) <= allowed); ++cuts) step /= 3;
    if (cuts == 60) break;
    u += step;
  }
  return along(unlink(u));
}

}  // namespace conjugo
