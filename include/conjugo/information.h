// Fisher information, and its bounds. A matrix is an `Array` of its rows. docs/kagan.md has examples.
#pragma once

#include <map>

#include "conjugo/score.h"

namespace conjugo {

// The law of one value. Its range does not depend on the parameter, and its density need not be normalised.
struct SamplingModel {
  std::function<double(double x, const Point& theta)> log_density;
  Range range;            // for counts, with its ends
  bool discrete = false;  // whole numbers, with one mode

  // A `Distribution`, whose parameters that are not fixed are theta, in their order.
  static SamplingModel of_law(const std::string& name, const std::map<std::string, double>& fixed = {});
  // A formula for the log density, in x and these parameters.
  static SamplingModel of_formula(const std::string& log_density, std::vector<std::string> parameters,
                                  Range range = {});
};

// Of one value; of a function of it; and of the sum, or the mean, of so many independent values.
Array fisher_information(const SamplingModel& model, const Point& theta);
Array information_of_statistic(const SamplingModel& model, const Point& theta, const Function& statistic);
Array information_of_sum(const SamplingModel& model, const Point& theta, std::size_t values);

// The mean and covariance of these functions of a value, for a projected score.
MomentModel moments_under(const SamplingModel& model, const std::vector<Function>& statistics);

// The least covariance of an unbiased estimate from so many values: of theta, or of a function with this Jacobian.
Array cramer_rao_bound(const Array& information, double values = 1,
                       const std::optional<Array>& jacobian = std::nullopt);

// For values Y with mean A theta and covariance V(theta).
struct LinearInformation {
  Array bound;   // A' V^-1 A: no law with these moments has less
  Array extra;   // what normal values gain from the dependence of V on theta
  Array normal;  // the sum of the two
};

LinearInformation linear_information(const Array& design, const std::function<Point(const Point& theta)>& covariance,
                                     const Point& theta);

// The information on a location, where the noise has a small independent error added to it.
struct Perturbation {
  double before = 0;
  double exact = 0;
  double mean_squared_bend = 0;  // E[J'^2], where J is the noise's score. Infinite if the noise is not smooth
  double expansion = 0;          // before - variance E[J'^2]; NaN if the noise is not smooth
  double stam_bound = 0;         // the most that is left under a normal error
};

// The error is normal, unless its log density is given. That is then scaled to this variance.
Perturbation perturbation(const Function& log_noise, double variance, const Function& log_error = nullptr);

}  // namespace conjugo
