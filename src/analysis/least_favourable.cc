// In an exponential family the projected score is the score, so its weights are the slopes of the natural parameter.
#include <cmath>

#include "analysis/matrices.h"
#include "conjugo/score.h"
#include "numerics/factors.h"
#include "numerics/quadrature.h"

namespace conjugo {
namespace {

using Verdict = std::pair<LeastFavourable::Verdict, std::string>;
using enum LeastFavourable::Verdict;

constexpr double kSame = 1e-7;

Matrix weights_at(const MomentModel& model, const Vector& theta, std::size_t row) {
  return to_matrix(projected_score(model, to_point(theta), row).weights);
}

bool weights_have_curl(const MomentModel& model, const Vector& theta, std::size_t row) {
  const Index p = theta.size();
  const Matrix slopes = jacobian([&](const Vector& at) { return Vector(weights_at(model, at, row).reshaped()); }, theta,
                                 steps_for(theta) / 5);
  const Index k = slopes.rows() / p;
  for (Index r = 0; r < p; ++r) {
    for (Index s = 0; s < r; ++s) {
      if ((slopes.col(s).segment(r * k, k) - slopes.col(r).segment(s * k, k)).norm() >
          1e-5 * slopes.norm() + 1e-8 * weights_at(model, theta, row).norm())
        return true;
    }
  }
  return false;
}

// The coefficients of the polynomial that passes through all the points, if one of this degree does.
std::optional<Vector> polynomial_through(const Vector& x, const Vector& y, Index degree) {
  Matrix powers = Matrix::Ones(x.size(), degree + 1);
  for (Index j = 1; j <= degree; ++j) powers.col(j) = powers.col(j - 1).cwiseProduct(x);
  const Vector coefficients = least_squares(powers, y);
  return (powers * coefficients - y).norm() <= kSame * (y.array() - y.mean()).matrix().norm()
             ? std::optional(coefficients)
             : std::nullopt;
}

// Morris's quadratic variance functions, and Tweedie's powers.
Verdict by_variance_function(const Vector& means, const Vector& variances) {
  const Vector centred = means.array() - means.mean();
  if (polynomial_through(centred, variances, 1)) return {kExists, "Poisson"};
  if (const std::optional<Vector> q = polynomial_through(centred, variances, 2)) {
    const double trials = -1 / (*q)[2];
    const double discriminant = 1 - 4 * (*q)[0] * (*q)[2] / ((*q)[1] * (*q)[1]);
    if (trials < 0)
      return {kExists, std::abs(discriminant) < 1e-6 ? "gamma"
                       : discriminant > 0            ? "negative binomial"
                                                     : "hyperbolic secant"};
    if (std::abs(trials - std::round(trials)) < 1e-6 * trials) return {kExists, "binomial"};
    return {kDoesNotExist,
            fmt::format("the variance is that of a binomial law of {:.6g} trials, which is no whole number", trials)};
  }
  const std::optional<Vector> line = polynomial_through(means.cwiseAbs().array().log(), variances.array().log(), 1);
  if (!line) return {kUndecided, "the variance function is neither a quadratic nor a power"};
  if ((*line)[1] > 0 && (*line)[1] < 1)
    return {kDoesNotExist,
            fmt::format("the variance is the mean to the power {:.6g}, and no family has a power between 0 and 1",
                        (*line)[1])};
  return {kExists,
          std::abs((*line)[1] - 3) < 1e-6 ? "inverse Gaussian" : fmt::format("Tweedie of power {:.6g}", (*line)[1])};
}

Verdict judged(const MomentModel& model, const std::vector<Point>& thetas, std::size_t row) {
  constexpr Index kBetween = 6;
  const Index k = std::ssize(model.mean(thetas[0], row));
  Matrix means(kBetween * (std::ssize(thetas) - 1), k);
  Matrix covariances(means.rows(), k * k);
  for (Index i = 0; i < means.rows(); ++i) {
    const double share = static_cast<double>(i % kBetween) / (kBetween - 1);
    const Point theta =
        to_point((1 - share) * to_vector(thetas[i / kBetween]) + share * to_vector(thetas[i / kBetween + 1]));
    if (weights_have_curl(model, to_vector(theta), row))
      return {kDoesNotExist, "the projected score is not the gradient of any function"};
    means.row(i) = to_vector(model.mean(theta, row));
    covariances.row(i) = to_vector(model.covariance(theta, row));
  }
  if ((covariances.rowwise() - covariances.row(0)).norm() <= kSame * covariances.norm()) return {kExists, "normal"};
  return k == 1 ? by_variance_function(means, covariances)
                : Verdict{kUndecided, "with several statistics, only the normal family is recognised"};
}

}  // namespace

LeastFavourable least_favourable(const MomentModel& model, const std::vector<Point>& thetas, std::size_t row) {
  const auto unlike_first = [&](const Point& theta) { return theta.size() != thetas[0].size(); };
  if (thetas.size() < 2 || thetas[0] == thetas[1] || std::ranges::any_of(thetas, unlike_first))
    throw InputError("give at least two different parameters, of one length.");
  projected_score(model, thetas[0], row);
  const auto [verdict, why] = judged(model, thetas, row);
  if (verdict == kDoesNotExist) return {verdict, why};
  // The natural parameter, then the cumulant, along the straight path.
  const auto integrals = [model, row, from = to_vector(thetas[0])](const Point& theta) {
    static const Rule kRule = gauss_legendre(60);
    const Vector way = to_vector(theta) - from;
    Vector sums = Vector::Zero(std::ssize(model.mean(theta, row)) + 1);
    for (std::size_t j = 0; j < kRule.nodes.size(); ++j) {
      const ProjectedScore score = projected_score(model, to_point(from + kRule.nodes[j] * way), row);
      sums.head(sums.size() - 1) += kRule.weights[j] * to_matrix(score.weights) * way;
      sums[sums.size() - 1] -= kRule.weights[j] * to_vector(score.constant).dot(way);
    }
    return to_point(sums);
  };
  return {verdict, why,
          [integrals](const Point& theta) {
            Point natural = integrals(theta);
            natural.pop_back();
            return natural;
          },
          [integrals](const Point& theta) { return integrals(theta).back(); }};
}

}  // namespace conjugo
