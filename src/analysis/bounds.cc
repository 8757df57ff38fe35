// Bounds on information, and what a perturbation takes from it.
#include <cmath>

#include "analysis/scored_law.h"
#include "conjugo/information.h"
#include "core/constants.h"

namespace conjugo {

Array cramer_rao_bound(const Array& information, double values, const std::optional<Array>& jacobian) {
  if (!(values > 0)) throw InputError("the number of values must be above 0.");
  const Matrix bound = required_inverse(to_matrix(information), "the information") / values;
  if (!jacobian) return to_array(bound);
  const Matrix slopes =
      to_matrix(jacobian->cells(), std::ssize(jacobian->cells()) / bound.rows(), bound.rows(), "the Jacobian");
  return to_array(slopes * bound * slopes.transpose());
}

// The extra term is half the trace of V^-1 (d V / d r) V^-1 (d V / d s).
LinearInformation linear_information(const Array& design, const std::function<Point(const Point&)>& covariance,
                                     const Point& theta) {
  const auto n = static_cast<Index>(design.rows());
  const Index p = std::ssize(theta);
  const Matrix a = to_matrix(design.cells(), n, p, "the design");
  const Matrix inverse = required_inverse(to_matrix(covariance(theta), n, n, "the covariance"), "the covariance");
  const Matrix slopes = jacobian([&](const Vector& at) { return to_vector(covariance(to_point(at))); },
                                 to_vector(theta), steps_for(to_vector(theta)));
  std::vector<Matrix> relative;
  relative.reserve(p);
  for (Index r = 0; r < p; ++r) relative.emplace_back(inverse * slopes.col(r).reshaped(n, n));
  const Matrix extra = Matrix::NullaryExpr(
      p, p, [&](Index r, Index s) { return relative[r].cwiseProduct(relative[s].transpose()).sum() / 2; });
  const Matrix bound = a.transpose() * inverse * a;
  return {to_array(bound), to_array(extra), to_array(bound + extra)};
}

Perturbation perturbation(const Function& log_noise, double variance, const Function& log_error) {
  if (!(variance > 0 && variance < kInfinity)) throw InputError("the error's variance must be above 0 and finite.");
  ScoredLaw noise = scored_law(log_noise, nullptr, {});
  const double step = noise.peak.width / 2;
  noise.score = [&](double x) { return Vector{{-derivative(log_noise, x, step)}}; };
  const Function shape = log_error ? log_error : [](double z) { return -z * z / 2; };
  const Matrix spread =
      covariance_of(scored_law(shape, nullptr, {}).density().rule(), [](double z) { return Vector{{z}}; });
  const double scale = std::sqrt(variance / spread(0, 0));
  const ScoredLaw both = sum_of(
      noise, scored_law([&](double x) { return shape(x / scale); }, [](double /*x*/) { return Vector{{0}}; }, {}));

  const Rule law = noise.density().rule();
  Perturbation result{covariance_of(law, noise.score)(0, 0), covariance_of(both.density().rule(), both.score)(0, 0)};
  double mean_bend = 0;
  for (std::size_t j = 0; j < law.nodes.size(); ++j) {
    const double bend = -derivative(log_noise, law.nodes[j], step, 2);
    mean_bend += law.weights[j] * bend;
    result.mean_squared_bend += law.weights[j] * bend * bend;
  }
  // A kink holds part of the mean bend, which no point shows.
  const bool is_smooth = std::abs(mean_bend / result.before - 1) < 1e-5;
  if (!is_smooth) result.mean_squared_bend = kInfinity;
  result.expansion = is_smooth ? result.before - variance * result.mean_squared_bend : kUndefined;
  result.stam_bound = 1 / (1 / result.before + variance);
  return result;
}

}  // namespace conjugo
