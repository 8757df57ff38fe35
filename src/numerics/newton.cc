#include "numerics/newton.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/constants.h"
#include "numerics/factors.h"

namespace conjugo {
namespace {

constexpr int kMaxCuts = 12;

// Below this decrement a step's gain may be lost in the rounding of the value, and the quadratic is the better judge.
constexpr double kTrustedDecrement = 1e-6;

Eigen::LLT<Matrix> information_from(const Expansion& at, Index first) {
  const Index n = at.x.size() - first;
  return Eigen::LLT<Matrix>(-at.hessian.bottomRightCorner(n, n));
}

struct Proposal {
  Vector step;
  bool is_newton = false;  // the function is concave here, and the step is whole
};

// Where the function is not concave: Newton's step with every curvature made negative, and at least one standard
// error along each direction that bends upward, to get off a saddle.
Vector uphill_step(const Vector& gradient, const Matrix& hessian) {
  const Vector scale = hessian.diagonal().cwiseAbs().cwiseMax(1e-200).cwiseSqrt().cwiseInverse();
  const Axes axes = eigen_axes(scale.asDiagonal() * hessian * scale.asDiagonal());
  Vector along = axes.vectors.transpose() * scale.cwiseProduct(gradient);
  for (Index i = 0; i < along.size(); ++i) {
    const double curvature = axes.values[i];
    along[i] /= std::max(std::abs(curvature), 1e-8);
    if (curvature > 0) along[i] = std::copysign(std::max(std::abs(along[i]), 1.0), along[i]);
  }
  return scale.cwiseProduct(axes.vectors * along);
}

Proposal propose(const Expansion& at, const NewtonOptions& options, double reach) {
  const Index n = at.x.size() - options.first_free;
  const auto information = information_from(at, options.first_free);
  Proposal proposal{Vector::Zero(at.x.size()), information.info() == Eigen::Success};
  proposal.step.tail(n) = proposal.is_newton ? Vector(information.solve(at.gradient.tail(n)))
                                             : uphill_step(at.gradient.tail(n), at.hessian.bottomRightCorner(n, n));
  double excess = proposal.step.cwiseAbs().cwiseQuotient(options.max_step).maxCoeff() / reach;
  if (options.first_positive) excess = std::max(excess, -proposal.step[0] / (0.9 * at.x[0]));
  if (excess > 1) proposal = {proposal.step / excess, false};
  return proposal;
}

}  // namespace

bool Expansion::is_finite() const { return std::isfinite(value) && gradient.allFinite() && hessian.allFinite(); }

Expansion Expansion::moved_by(const Vector& step) const {
  const Vector change = hessian * step;
  return {x + step, value + step.dot(gradient + change / 2), gradient + change, hessian};
}

Expansion maximise(const Objective& objective, Expansion start, const NewtonOptions& options) {
  Expansion at = std::move(start);
  if (options.first_free == at.x.size() || !at.is_finite()) return at;
  double reach = 1;
  double last_decrement = kInfinity;
  for (int steps = 0; steps < options.most_steps; ++steps) {
    auto [step, is_newton] = propose(at, options, reach);
    const double decrement = step.dot(at.gradient);
    const bool trusted = is_newton && decrement < kTrustedDecrement;
    if (is_newton && decrement < options.tolerance) return at.moved_by(step);
    if (trusted && decrement >= last_decrement) break;  // rounding has the last word
    last_decrement = decrement;

    int cuts = 0;
    for (; cuts < kMaxCuts; ++cuts, step /= 3) {
      Expansion trial = objective(at.x + step);
      if (trial.is_finite() && (trusted || trial.value > at.value + 1e-14 * std::abs(at.value))) {
        at = std::move(trial);
        break;
      }
      if (is_newton && decrement < 1e-13 * std::abs(at.value)) return at.moved_by(step);
    }
    if (cuts == kMaxCuts) break;
    reach = cuts == 0 && !is_newton ? 1.5 * reach : 1;
  }
  return at;
}

Expansion maximise(const Objective& objective, const Objective& guide, Expansion start, const NewtonOptions& options) {
  Expansion at = std::move(start);
  NewtonOptions guided = options;
  guided.most_steps = 16;
  guided.tolerance = 1e-3;
  for (int round = 0; round < 20 && guided.most_steps > 1 && at.is_finite(); ++round) {
    const auto [step, is_newton] = propose(at, options, 1);
    if (is_newton && step.dot(at.gradient) < std::max(options.tolerance, guided.tolerance)) break;
    const Expansion near = guide(at.x);
    const Expansion error{at.x, at.value - near.value, at.gradient - near.gradient, at.hessian - near.hessian};
    const Objective corrected = [&](const Vector& x) -> Expansion {
      const Expansion own = guide(x);
      const Expansion more = error.moved_by(x - at.x);
      return {x, own.value + more.value, own.gradient + more.gradient, own.hessian + more.hessian};
    };
    if (Expansion trial = objective(maximise(corrected, at, guided).x); trial.is_finite() && trial.value > at.value) {
      at = std::move(trial);
    } else {
      guided.most_steps /= 2;
    }
  }
  return maximise(objective, std::move(at), options);
}

Ridge ridge_along(const Expansion& at, Index coordinate) {
  const Index later = at.x.size() - coordinate - 1;
  Vector direction = Vector::Unit(at.x.size(), coordinate);
  if (later > 0) {
    const auto information = information_from(at, coordinate + 1);
    if (information.info() == Eigen::Success) {
      direction.tail(later) = information.solve(at.hessian.col(coordinate).tail(later));
    }
  }
  const double curvature = -at.hessian.col(coordinate).dot(direction);
  return {direction, curvature > 0 ? 1 / std::sqrt(curvature) : kInfinity};
}

double log_information(const Expansion& at, Index first) {
  const auto information = information_from(at, first);
  if (information.info() != Eigen::Success) return -kInfinity;
  return 2 * information.matrixLLT().diagonal().array().log().sum();
}

}  // namespace conjugo
