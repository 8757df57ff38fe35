// Closed families, and means in a hierarchy. docs/kagan.md has examples.
#pragma once

#include <cstdint>
#include "conjugo/conjugate.h"
#include "conjugo/model.h"

namespace conjugo {

// The smallest family that holds a proper prior on a Poisson rate and is closed under samples of one size:
// rate^total exp(-samples size rate) prior(rate) / W. It is the conjugate family whose base is that prior.
class ClosedPoissonFamily {
 public:
  // The prior need not be normalised. Throws InputError unless it is proper.
  ClosedPoissonFamily(const Function& log_prior, std::int64_t sample_size);

  ClosedPoissonFamily updated(std::int64_t sum) const;  // by one more sample, whose counts add up to this

  std::int64_t total() const { return total_; }
  std::int64_t samples() const { return samples_; }
  double log_w() const;
  double log_density(double rate) const;
  double moment(int order) const;  // W(total + order) / W(total)
  double mean() const { return moment(1); }
  double variance() const;

 private:
  Term term() const;

  Conjugate laws_;
  double log_mass_;
  std::int64_t sample_size_;
  std::int64_t total_ = 0;
  std::int64_t samples_ = 0;
};

// The posterior mean of a function of the hyperparameters, in a model that the default method fitted.
// Model::posterior_means has the usual ones. Throws InputError for another method.
double posterior_mean(const Model& model, const std::function<double(const IntegrationNode&)>& function);

// A hyperparameter eta, a parameter theta, and the data. Each function has one mode in each argument.
struct Hierarchy {
  Function log_hyperprior;
  std::function<double(double theta, double eta)> log_prior;       // normalised in theta
  std::function<double(double theta, double eta)> log_likelihood;  // in a chain it ignores eta
  Range eta_range;
  Range theta_range;
};

struct Tower {
  double direct = 0;     // E(eta | X)
  double iterated = 0;   // E{E(eta | theta) | X}: the same in a chain, and not otherwise
  double corrected = 0;  // E{E(eta | theta, X) | X}: always the same
};

Tower tower(const Hierarchy& hierarchy);

}  // namespace conjugo
