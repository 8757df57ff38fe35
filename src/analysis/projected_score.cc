// The projected score of any statistics, and of the first two powers.
#include <Eigen/Cholesky>

#include "analysis/estimating_equation.h"
#include "core/constants.h"
#include "core/parallel.h"
#include "distributions/sample.h"

namespace conjugo {
namespace {

struct Moments {
  Vector mean;
  Matrix slopes;
  Eigen::LLT<Matrix> covariance;

  Moments(const MomentModel& model, const Vector& theta, std::size_t row) {
    if (!model.mean || !model.covariance) throw InputError("the model needs a mean and a covariance.");
    const Point point = to_point(theta);
    mean = to_vector(model.mean(point, row));
    covariance.compute(to_matrix(model.covariance(point, row), mean.size(), mean.size(), "the covariance"));
    slopes = model.jacobian ? to_matrix(model.jacobian(point, row), mean.size(), theta.size(), "the Jacobian")
                            : jacobian([&](const Vector& at) { return to_vector(model.mean(to_point(at), row)); },
                                       theta, steps_for(theta));
  }
};

}  // namespace

ProjectedScore projected_score(const MomentModel& model, const Point& theta, std::size_t row) {
  const Moments at(model, to_vector(theta), row);
  if (at.covariance.info() != Eigen::Success) throw InputError("the covariance must be a positive definite matrix.");
  const Matrix weights = at.covariance.solve(at.slopes);
  return {to_point(-weights.transpose() * at.mean), to_array(weights), to_array(at.slopes.transpose() * weights)};
}

ScoreFit solve_projected_score(const MomentModel& model, const Array& statistics, const Point& start,
                               const ScoreOptions& options) {
  const auto values = to_matrix(statistics);
  if (start.empty() || values.rows() == 0 || !values.allFinite())
    throw InputError("there must be a parameter and an observation, and every statistic must be finite.");
  const Index k = values.cols();
  std::optional<Moments> at;
  const auto whiten = [&](const Vector& theta, std::size_t begin, Whitened& rows) {
    for (Index i = 0; i * k < rows.residuals.size(); ++i) {
      const std::size_t row = begin + i;
      if (model.rows_differ || row == 0 || !at) {
        at.emplace(model, theta, row);
        if (at->mean.size() != k)
          throw InputError(fmt::format("the model has {} means, for {} statistics.", at->mean.size(), k));
        at->covariance.matrixL().solveInPlace(at->slopes);
        if (at->covariance.info() != Eigen::Success) at->slopes.setConstant(kUndefined);
      }
      rows.slopes.middleRows(i * k, k) = at->slopes;
      auto residual = rows.residuals.segment(i * k, k);
      residual = values.row(static_cast<Index>(row)).transpose() - at->mean;
      at->covariance.matrixL().solveInPlace(residual);
    }
  };
  return solve({statistics.rows(), k, static_cast<double>(statistics.size()), whiten, false}, to_vector(start),
               options);
}

// With z the standardised error, z and z^2 span what x and x^2 do, and are far from collinear. Least squares starts it.
ScoreFit location_and_scale(const Array& x, const LocationScaleModel& model, const ScoreOptions& options) {
  const Array covariates = model.covariates.value_or(Array(Point(), 1));
  ScoreFit fit = quasi_likelihood(x, covariates, {}, {true, options.most_steps, options.threads});
  if (fit.stop != Stop::kConverged) return fit;
  const Index p = std::ssize(fit.estimate);
  RowMatrix design = RowMatrix::Ones(static_cast<Index>(x.size()), p);
  if (p > 1) design.rightCols(p - 1) = to_matrix(covariates);
  const Vector least_squares = to_vector(fit.estimate);
  const Vector residuals = to_vector(x.cells()) - design * least_squares;
  const SampleMoments sample = moments_of({std::span(residuals.data(), x.size())});
  const double skewness = model.skewness.value_or(sample.skewness);
  const double kurtosis = model.kurtosis.value_or(sample.kurtosis);
  if (!(kurtosis > skewness * skewness + 1) || !(model.scale.value_or(sample.variance) > 0))
    throw InputError(
        "the scale must be above 0, and the kurtosis (3 for the normal) above the squared skewness plus 1.");

  // The errors z and z^2 - 1 are whitened by one step of Gram and Schmidt.
  const double rest = 1 / std::sqrt(kurtosis - 1 - skewness * skewness);
  const auto whiten = [&](const Vector& theta, std::size_t begin, Whitened& rows) {
    const double scale = model.scale ? *model.scale : theta[p] > 0 ? theta[p] : kUndefined;
    const Vector shift = theta.head(p) - least_squares;
    for (Index i = 0; 2 * i < rows.residuals.size(); ++i) {
      const auto row = design.row(static_cast<Index>(begin) + i);
      const double z = (residuals[static_cast<Index>(begin) + i] - row.dot(shift)) / scale;
      rows.residuals.segment<2>(2 * i) << z, (z * z - 1 - skewness * z) * rest;
      rows.slopes.row(2 * i).head(p) = row / scale;
      rows.slopes.row(2 * i + 1).head(p) = -skewness * rest / scale * row;
      if (!model.scale) rows.slopes.col(p).segment<2>(2 * i) << 0, 2 * rest / scale;
    }
  };
  if (!model.scale) fit.estimate.push_back(std::sqrt(sample.variance));
  with_threads(options.threads, [&] {
    fit = solve({x.size(), 2, 2 * static_cast<double>(x.size()), whiten}, to_vector(fit.estimate), options);
  });
  return fit;
}

Point efficiency(const Array& projected_information, const Array& full_information) {
  if (projected_information.size() != full_information.size())
    throw InputError("the two informations must be of the same parameters.");
  const Vector least = required_inverse(to_matrix(full_information), "the full information").diagonal();
  return to_point(
      least.cwiseQuotient(required_inverse(to_matrix(projected_information), "the projected information").diagonal()));
}

}  // namespace conjugo
