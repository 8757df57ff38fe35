#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "core/block.h"

namespace conjugo {

// A finite mixture for each row of a block. Each member has three columns: its weight, then the law's two parameters.
// Weights sum to one.
struct Mixtures {
  static constexpr std::size_t kColumns = 3;

  In block;
  std::size_t members = 1;
};

struct IntervalOptions {
  double level = 0.95;

  // Start the interval at the end of the range where a shape is under 0.2. Such a law holds its lowest 2.5% within
  // 1e-8 of that end, so that an error in the shape moves the quantile by orders of magnitude.
  bool open_ends = false;

  // Thousands of intervals will be asked for. Single laws then take their quantiles from a table for this level, and
  // mixtures are solved to 1e-3 of their sd, as well as the integration behind them is done, and not to 1e-6.
  bool bulk = false;
  bool shortest = false;  // or else equal-tailed
  // The probability beyond each end, where it is so small that the level would lose its digits.
  std::optional<double> tail;
};

// The posterior laws of one family, a block at a time.
class Law {
 public:
  virtual ~Law() = default;

  // The two parameters of the one law that has each mixture's two moments.
  virtual void collapse(Mixtures mixtures, Out parameters) const = 0;

  // The Bayes estimate and the standard deviation. Either may be null.
  virtual void describe(Mixtures mixtures, double* estimate, double* sd) const = 0;

  // The interval that the options describe. Either end may be null.
  virtual void interval(Mixtures mixtures, double* lower, double* upper) const = 0;

  // These three take one column more, of points or of probabilities. A point lies inside the law's range, or for the
  // density at a finite end of it. A tail is 0, or from 1e-300 to 1.
  virtual void log_density(Mixtures mixtures, const double* x, double* values) const = 0;
  virtual void tails(Mixtures mixtures, const double* x, double* lower, double* upper) const = 0;
  virtual void quantiles(Mixtures mixtures, const double* tail, bool upper, double* x) const = 0;
};

using MakeLaw = std::function<std::unique_ptr<Law>(const IntervalOptions&)>;

std::unique_ptr<Law> normal_law(const IntervalOptions&);            // mean, variance
std::unique_ptr<Law> gamma_law(const IntervalOptions&);             // shape, rate
std::unique_ptr<Law> inverse_gamma_law(const IntervalOptions&);     // shape and rate of the reciprocal
std::unique_ptr<Law> beta_law(const IntervalOptions&);              // a, b
std::unique_ptr<Law> odds_law(const IntervalOptions&);              // a and b of x / (1 + x)
std::unique_ptr<Law> student_law(const IntervalOptions&);           // degrees of freedom, and nothing
std::unique_ptr<Law> inverse_gaussian_law(const IntervalOptions&);  // mean, shape
std::unique_ptr<Law> von_mises_law(const IntervalOptions&);         // direction, concentration
std::unique_ptr<Law> hyperbola_law(const IntervalOptions&);         // centre, concentration
std::unique_ptr<Law> harmonic_law(const IntervalOptions&);          // the same two, of the logarithm

// By centre and strength.
std::unique_ptr<Law> beta_prime_law(const IntervalOptions&);
std::unique_ptr<Law> inverse_gaussian_mean_law(const IntervalOptions&);
std::unique_ptr<Law> tweedie_mean_law(const IntervalOptions&);
std::unique_ptr<Law> pearson_iv_law(const IntervalOptions&);

}  // namespace conjugo
