#include "analysis/estimating_equation.h"

#include "core/constants.h"
#include "core/parallel.h"

namespace conjugo {
namespace {

constexpr std::size_t kBatch = 256;

// The squared length of a step in standard errors, below which it is the last; and below which rounding may stop it.
constexpr double kSettled = 1e-22;
constexpr double kNearlySettled = 1e-10;

Point roots_of_diagonal(const Array& matrix) { return to_point(to_matrix(matrix).diagonal().cwiseSqrt()); }

}  // namespace

ScoreSums add_up(const Equation& equation, const Vector& theta, bool with_spread) {
  const Index p = theta.size();
  const Index k = equation.statistics;
  Matrix cells = Matrix::Zero(p, 2 * p + 2);
  add_chunks(
      equation.observations, equation.is_parallel ? 32 * kBatch : equation.observations,
      {cells.data(), static_cast<std::size_t>(cells.size())},
      [&](std::size_t begin, std::size_t end, std::span<double> part) {
        Eigen::Map<Matrix> sums(part.data(), p, 2 * p + 2);
        Whitened rows;
        for (std::size_t first = begin; first < end; first += kBatch) {
          const auto count = static_cast<Index>(std::min(kBatch, end - first));
          rows.slopes.resize(count * k, p);
          rows.residuals.resize(count * k);
          equation.whiten(theta, first, rows);
          sums.leftCols(p).selfadjointView<Eigen::Lower>().rankUpdate(rows.slopes.transpose());
          sums.col(2 * p).noalias() += rows.slopes.transpose() * rows.residuals;
          sums(0, 2 * p + 1) += rows.residuals.squaredNorm();
          if (!with_spread) continue;
          rows.slopes = rows.residuals.asDiagonal() * rows.slopes;
          for (Index i = 0; k > 1 && i < count; ++i)
            rows.slopes.row(i) = rows.slopes.middleRows(i * k, k).colwise().sum().eval();
          sums.middleCols(p, p).selfadjointView<Eigen::Lower>().rankUpdate(rows.slopes.topRows(count).transpose());
        }
      });
  return {cells.leftCols(p).selfadjointView<Eigen::Lower>(), cells.col(2 * p), cells(0, 2 * p + 1),
          cells.middleCols(p, p).selfadjointView<Eigen::Lower>()};
}

// There is no objective to climb, so a step is cut until the score is shorter, as the old information measures it.
ScoreFit solve(const Equation& equation, Vector theta, const ScoreOptions& options) {
  const double freedom = equation.informative - static_cast<double>(theta.size());
  const auto dispersion_of = [&](const ScoreSums& sums) {
    return options.estimate_dispersion ? sums.squares / freedom : 1;
  };
  if (options.estimate_dispersion && !(freedom > 0))
    throw InputError("the dispersion cannot be estimated from no more values than parameters.");
  ScoreSums sums = add_up(equation, theta);
  if (!sums.is_finite())
    throw InputError("at the start, a mean is not finite or a covariance is not positive definite.");
  ScoreFit fit{.stop = Stop::kStepLimit};
  std::optional<Matrix> first_inverse;
  for (; fit.steps < options.most_steps; ++fit.steps) {
    const std::optional<Matrix> inverse = positive_inverse(sums.information);
    if (!first_inverse) first_inverse = inverse;
    // Information that has all but vanished on the way shows a root at infinity.
    if (!inverse || !first_inverse || (inverse->diagonal().array() > 1e12 * first_inverse->diagonal().array()).any()) {
      fit.stop = first_inverse ? Stop::kDiverging : Stop::kSingular;
      break;
    }
    Vector step = *inverse * sums.score;
    const double length = step.dot(sums.score);
    if (length <= kSettled * dispersion_of(sums) || step.norm() <= 1e-14 * theta.norm()) {
      fit.stop = Stop::kConverged;
      break;
    }
    int cuts = 0;
    for (; cuts < 40; ++cuts, step /= 2) {
      const ScoreSums trial = add_up(equation, theta + step);
      if (trial.is_finite() && trial.score.dot(*inverse * trial.score) < length) {
        sums = trial;
        break;
      }
      if (length < kNearlySettled * dispersion_of(sums)) cuts = 39;
    }
    if (cuts == 40) {
      fit.stop = length < kNearlySettled * dispersion_of(sums) ? Stop::kConverged : Stop::kStalled;
      break;
    }
    theta += step;
  }
  sums = add_up(equation, theta, true);
  const Matrix inverse =
      positive_inverse(sums.information).value_or(Matrix::Constant(theta.size(), theta.size(), kUndefined));
  fit.estimate = to_point(theta);
  fit.dispersion = dispersion_of(sums);
  fit.information = to_array(sums.information / fit.dispersion);
  fit.covariance = to_array(inverse * fit.dispersion);
  fit.sandwich = to_array(inverse * sums.spread * inverse);
  return fit;
}

Point ScoreFit::standard_errors() const { return roots_of_diagonal(covariance); }
Point ScoreFit::sandwich_errors() const { return roots_of_diagonal(sandwich); }

std::string_view to_string(Stop stop) {
  return std::array{"converged", "step_limit", "singular", "diverging", "stalled"}[static_cast<std::size_t>(stop)];
}

}  // namespace conjugo
