#include "fit/likelihood.h"

#include <cmath>
#include <utility>

#include "core/parallel.h"
#include "fit/centre.h"
#include "fit/elsewhere.h"
#include "fit/structured_likelihood.h"
#include "numerics/factors.h"

namespace conjugo {
namespace {

// x holds a typical group's alpha and centre, so that no level of a factor is special. A prior holds the baseline's,
// which are x + moved (shares . x).
struct ToBaseline {
  Vector moved;
  Vector shares;

  explicit ToBaseline(const Frame& frame) : moved(Vector::Zero(frame.size())), shares(moved) {
    shares.tail(frame.size() - frame.centre()) = frame.structure.typical();
    moved[0] = frame.family->info().strength_power;
    moved[frame.centre()] = -1;
  }

  Vector operator()(const Vector& x, double direction = 1) const { return x + direction * shares.dot(x) * moved; }
};

// (1 + a b') matrix (1 + b a'), for a symmetric one.
void transform(Matrix& matrix, const Vector& a, const Vector& b) {
  const Vector half = matrix * b + b.dot(matrix * b) / 2 * a;
  matrix += a * half.transpose() + half * a.transpose();
}

}  // namespace

Prior Frame::prior_at(const Vector& x, const Matrix& covariance) const {
  const double precision = known_precision ? *known_precision : std::exp(x[1]);
  if (structure.is_plain())
    return {x.size() > centre() ? std::vector{x[centre()]} : start, precision * reference_size * std::exp(-x[0]),
            precision};
  const ToBaseline to_baseline(*this);
  const Vector own = to_baseline(x);
  Prior prior{{own.begin() + centre(), own.end()}, precision * reference_size * std::exp(-own[0]), precision};
  if (covariance.size() == 0) return prior;
  const Index terms = x.size() - centre();
  const Index known = std::min(terms, covariance.rows());
  Matrix spread = Matrix::Zero(terms, terms);
  spread.bottomRightCorner(known, known) = covariance.bottomRightCorner(known, known);
  transform(spread, to_baseline.moved.tail(terms), to_baseline.shares.tail(terms));
  prior.spread.assign(spread.data(), spread.data() + spread.size());
  return prior;
}

Vector Frame::coordinates_of(const Prior& prior) const {
  Vector x = Vector::Constant(size(), std::log(prior.precision));
  x[0] += std::log(reference_size) - std::log(prior.strength);
  std::copy_n(prior.centre.begin(), size() - centre(), x.begin() + centre());
  return structure.is_plain() ? x : ToBaseline(*this)(x, -1);
}

Matrix Frame::covariance_at(const Expansion& peak, Index first) const {
  const Index count = structure.is_plain() ? 0 : size() - first;
  if (count == 0) return {};
  return symmetric_inverse(-peak.hessian.bottomRightCorner(count, count));
}

bool Frame::contains(const Vector& x, double margin) const {
  const double limit = (family->info().quadratic() ? 600 : 330) - margin;
  if (family->info().link == Link::kLog && !(x.tail(size() - centre()).cwiseAbs().maxCoeff() < 330 - margin))
    return false;
  const double log_precision = known_precision ? std::log(*known_precision) : x[1];
  return std::abs(log_precision) < limit && std::abs(log_precision + std::log(reference_size) - x[0]) < limit &&
         std::abs(x[0]) < 700 - margin;
}

NewtonOptions Frame::newton(Index first_free, double tolerance) const {
  Vector max_step = Vector::Constant(size(), 2);
  for (Index i = centre(); i < size(); ++i) max_step[i] = is_quadratic(i) ? kInfinity : is_angle(i) ? 1 : 2;
  return {first_free, max_step, tolerance};
}

Expansion Frame::expand(const Vector& x, const std::function<void(const Prior&, Sums)>& add) const {
  Expansion at{x, -kInfinity, Vector::Zero(size()), Matrix::Zero(size(), size())};
  if (!contains(x)) return at;
  const std::size_t coordinates = Sums::kCentre + size() - centre();
  std::vector<double> cells(Sums::size(coordinates));
  const Sums sums{cells, coordinates};
  add(prior_at(x), sums);

  const auto source = [&](Index i) -> std::size_t { return i < centre() ? i : i - centre() + Sums::kCentre; };
  at.value = sums.value();
  for (Index i = 0; i < x.size(); ++i) {
    at.gradient[i] = sums.gradient(source(i));
    for (Index j = i; j < x.size(); ++j) at.hessian(i, j) = at.hessian(j, i) = sums.hessian(source(i), source(j));
  }
  // The log strength rises with the log precision and falls with alpha.
  if (!known_precision) {
    at.gradient[1] += at.gradient[0];
    at.hessian.row(1) += at.hessian.row(0);
    at.hessian.col(1) += at.hessian.col(0);
  }
  at.gradient[0] *= -1;
  at.hessian.row(0) *= -1;
  at.hessian.col(0) *= -1;
  if (structure.covariates.columns.empty()) return at;
  const ToBaseline to_baseline(*this);
  at.gradient += to_baseline.moved.dot(at.gradient) * to_baseline.shares;
  transform(at.hessian, to_baseline.shares, to_baseline.moved);
  return at;
}

void add_within_groups(const Frame& frame, const Groups& groups, double precision, Sums sums) {
  const double residual = precision * groups.residual;
  sums.value() -= residual;
  sums.gradient(Sums::kPrecision) -= residual;
  sums.hessian(Sums::kPrecision, Sums::kPrecision) -= residual;
  if (frame.common_precision) frame.family->add_precision_terms(precision, groups.total_size, sums);
}

void add_groups(const Frame& frame, const Groups& groups, const Prior& prior, Sums sums) {
  if (groups.elsewhere) {
    const Point total = groups.elsewhere->sum({.kind = Question::kLikelihood,
                                               .prior = prior,
                                               .structure = frame.structure,
                                               .known_precision = frame.known_precision.has_value(),
                                               .count = sums.coordinates});
    std::ranges::transform(sums.cells, total, sums.cells.begin(), std::plus());
    return;
  }
  if (groups.stand_in) return add_groups(frame, *groups.stand_in, prior, sums);
  if (!frame.structure.is_plain()) return add_structured_terms(frame, groups, prior, sums);
  add_chunks(groups.states->blocks(), kChunkBlocks, sums.cells,
             [&](std::size_t begin, std::size_t end, std::span<double> part) {
               for (std::size_t b = begin; b < end; ++b) {
                 frame.family->scalar()->add_log_marginal(prior, groups.states->block(b), groups.copies_in(b),
                                                          !frame.known_precision, {part, sums.coordinates});
               }
             });
}

Objective marginal_likelihood(const Frame& frame, const Groups& groups) {
  if (frame.family->vector() != nullptr) return settled_likelihood(frame, groups);
  return [frame, groups](const Vector& x) {
    return frame.expand(x, [&](const Prior& prior, Sums sums) {
      add_within_groups(frame, groups, prior.precision, sums);
      add_groups(frame, groups, prior, sums);
      // A subsample may lack a level, whose slope then stays where it is.
      for (std::size_t j = Sums::kCentre + 1; j < Sums::kCentre + frame.structure.trend(); ++j) {
        if (sums.hessian(j, j) == 0) sums.hessian(j, j) = -std::abs(sums.hessian(Sums::kCentre, Sums::kCentre));
      }
    });
  };
}

double log_volume(const Frame& frame, Expansion at, Index first) {
  if (frame.family->vector() != nullptr) return 0;
  // On the circle and the hyperbola a nearly flat integrand is far narrower than the Gaussian of its curvature. The
  // family's own law with that curvature has the right width there, and the Gaussian's once the curvature is large.
  if (frame.family->info().curved()) {
    double& curvature = at.hessian(frame.centre(), frame.centre());
    curvature = -kTurn * std::exp(-2 * frame.family->normaliser(std::max(std::abs(curvature), 1e-200)).log_z);
  }
  const double information = log_information(at, first);
  return std::isfinite(information) ? (static_cast<double>(frame.size() - first) * kLogTurn - information) / 2
                                    : -kInfinity;
}

Objective with_volume(const Frame& frame, Objective objective, Index first) {
  if (frame.family->vector() != nullptr) return objective;  // the family integrates its centre, and the rest is slight
  return [frame, objective = std::move(objective), first](const Vector& x) {
    Expansion at = objective(x);
    if (!at.is_finite()) return at;
    const Expansion peak = maximise(objective, at, frame.newton(first, 1e-8));
    const Index inner = frame.size() - first;
    const auto ridge_step = [&](const Expansion& from, Vector step) {
      step.tail(inner) -= solve_symmetric(from.hessian.bottomRightCorner(inner, inner),
                                          (from.gradient + from.hessian * step).tail(inner));
      return Vector(from.x + step);
    };
    // The volume holds second derivatives, so its own come from differences. One Newton step from the predicted peak
    // puts each point on the ridge to rounding.
    constexpr double kStep = 2e-4;
    const auto volume = [&](const Vector& direction) {
      const Expansion predicted = objective(ridge_step(peak, kStep * direction));
      return log_volume(frame, objective(ridge_step(predicted, Vector::Zero(x.size()))), first);
    };
    const double here = volume(Vector::Zero(x.size()));
    at.value += here;
    Vector ahead(first);
    for (Index i = 0; i < first; ++i) {
      const Vector unit = Vector::Unit(x.size(), i);
      ahead[i] = volume(unit) - here;
      const double behind = volume(-unit) - here;
      at.gradient[i] += (ahead[i] - behind) / (2 * kStep);
      at.hessian(i, i) += (ahead[i] + behind) / (kStep * kStep);
      for (Index j = 0; j < i; ++j) {
        const double both = volume(unit + Vector::Unit(x.size(), j)) - here;
        at.hessian(j, i) = at.hessian(i, j) += (both - ahead[i] - ahead[j]) / (kStep * kStep);
      }
    }
    return at;
  };
}

Vector to_variance_scale(Vector x) {
  x[0] = std::max(x[0], 0.0) + std::log1p(std::exp(-std::abs(x[0])));
  return x;
}

Vector from_variance_scale(Vector x) {
  x[0] += std::log(-std::expm1(-x[0]));
  return x;
}

Expansion to_variance_scale(Expansion at) {
  at.x = to_variance_scale(std::move(at.x));
  const double slope = -std::expm1(-at.x[0]);  // of xi in alpha
  at.hessian(0, 0) -= at.gradient[0] * (1 - slope);
  at.gradient[0] /= slope;
  at.hessian.row(0) /= slope;
  at.hessian.col(0) /= slope;
  return at;
}

Expansion from_variance_scale(Expansion at) {
  const double slope = -std::expm1(-at.x[0]);
  at.x = from_variance_scale(std::move(at.x));
  at.gradient[0] *= slope;
  at.hessian.row(0) *= slope;
  at.hessian.col(0) *= slope;
  at.hessian(0, 0) += at.gradient[0] * (1 - slope);
  return at;
}

}  // namespace conjugo
