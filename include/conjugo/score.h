// The projected score: the best estimating equation that is linear in some statistics whose mean and covariance are
// known as functions of the parameter. A matrix is an `Array` of its rows. docs/kagan.md has examples.
#pragma once

#include <optional>
#include <string>

#include "conjugo/array.h"
#include "conjugo/error.h"
#include "conjugo/function.h"

namespace conjugo {

// Each function is given the parameter and the observation's row, so that it can look up that row's covariates. They
// are called from one thread.
struct MomentModel {
  using Moments = std::function<Point(const Point& theta, std::size_t row)>;

  Moments mean;
  Moments covariance;       // row by row
  Moments jacobian;         // of the mean: a row for each statistic. If empty, it is found by differences
  bool rows_differ = true;  // turn this off where the functions ignore the row, and they are called once
};

// The score is constant + weights' T.
struct ProjectedScore {
  Point constant;
  Array weights;  // a row for each statistic
  Array information;
};

ProjectedScore projected_score(const MomentModel& model, const Point& theta, std::size_t row = 0);

enum class Stop {
  kConverged,
  kStepLimit,
  kSingular,   // the statistics do not determine the parameter, as with collinear covariates
  kDiverging,  // the estimate runs off to infinity, as under perfect separation
  kStalled,    // no step brings the equation nearer to zero
};

std::string_view to_string(Stop stop);

struct ScoreOptions {
  bool estimate_dispersion = false;  // the covariance is known only up to a factor
  int most_steps = 200;
  int threads = 0;  // for `quasi_likelihood`
};

// Unless it converged, the estimate is the last one tried.
struct ScoreFit {
  Point estimate;
  Array information = 0;  // of all the rows
  Array covariance = 0;   // its inverse
  Array sandwich = 0;     // which holds if only the mean is right
  double dispersion = 1;
  int steps = 0;
  Stop stop = Stop::kConverged;

  Point standard_errors() const;
  Point sandwich_errors() const;
};

// `statistics` has a row for each observation.
ScoreFit solve_projected_score(const MomentModel& model, const Array& statistics, const Point& start,
                               const ScoreOptions& options = {});

struct QuasiModel {
  std::string link = "identity";  // or log, logit, probit, cloglog, inverse, sqrt
  // The variance function: that of a natural family such as "poisson", or a formula in x, the mean.
  std::string variance = "normal";
  Array weights = 1;  // each row's variance is divided by it
  Array offset = 0;
  bool intercept = true;  // it is then the first coefficient
};

inline constexpr ScoreOptions kQuasiOptions{.estimate_dispersion = true};

// Regression in which only the mean and the variance function are assumed.
ScoreFit quasi_likelihood(const Array& y, const Array& covariates, const QuasiModel& model,
                          const ScoreOptions& options = kQuasiOptions);

// x = location + scale error, by the statistics x and x^2. What is left out of the error's shape is taken from the
// residuals.
struct LocationScaleModel {
  std::optional<double> skewness;
  std::optional<double> kurtosis;   // 3 for the normal
  std::optional<double> scale;      // the standard deviation, if it is known
  std::optional<Array> covariates;  // of the location, beside its intercept
};

// The estimate is the location, any slopes, and the scale unless it is known.
ScoreFit location_and_scale(const Array& x, const LocationScaleModel& model = {}, const ScoreOptions& options = {});

// For each parameter, the variance that the full model's information allows over that of the projected score.
Point efficiency(const Array& projected_information, const Array& full_information);

// The exponential family in the statistics that has their mean and covariance. No model with those has less
// information.
struct LeastFavourable {
  enum Verdict { kExists, kDoesNotExist, kUndecided };

  Verdict verdict = kUndecided;
  std::string why;  // the family's name, if it exists
  // Unless it does not exist, the density at theta is exp(natural . T - cumulant) times that at the first theta.
  std::function<Point(const Point& theta)> natural;
  std::function<double(const Point& theta)> cumulant;
};

// It is judged at these parameters, at least two, and between them.
LeastFavourable least_favourable(const MomentModel& model, const std::vector<Point>& thetas, std::size_t row = 0);

}  // namespace conjugo
