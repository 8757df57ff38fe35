#include "conjugo/hierarchy.h"

#include <cmath>

#include "analysis/conjugate_state.h"
#include "core/constants.h"

namespace conjugo {
namespace {

Density one_mode(const Function& log_density, Range range) {
  const RangeMap chart(range);
  const BatchFunction batches = in_batches(log_density);
  return {batches, range, {climb(batches, range, {chart.at(0), chart.stretch(chart.at(0))})}};
}

double mean_of(const Density& density, const Function& function) {
  return density.is_proper() ? density.mean(function) : 0;
}

double itself(double x) { return x; }

}  // namespace

ClosedPoissonFamily::ClosedPoissonFamily(const Function& log_prior, std::int64_t sample_size)
    : laws_({.family = "poisson", .log_base = log_prior}),
      log_mass_(laws_.log_normaliser({})),
      sample_size_(sample_size) {
  if (!std::isfinite(log_mass_)) throw InputError("the prior must have a finite integral above 0.");
  if (sample_size < 1) throw InputError("a sample must have at least one count.");
}

ClosedPoissonFamily ClosedPoissonFamily::updated(std::int64_t sum) const {
  if (sum < 0) throw InputError("a sum of counts cannot be negative.");
  ClosedPoissonFamily next = *this;
  next.total_ += sum;
  ++next.samples_;
  return next;
}

Term ClosedPoissonFamily::term() const {
  const auto exposure = static_cast<double>(samples_ * sample_size_);
  return samples_ == 0 ? Term() : Term{{static_cast<double>(total_) / exposure}, exposure};
}

// rate^total exp(-exposure rate) is exp(-exposure deviance) times its greatest value.
double ClosedPoissonFamily::log_w() const {
  const Term law = term();
  return laws_.log_normaliser(law) - log_mass_ +
         (total_ > 0 ? static_cast<double>(total_) * (std::log(law.centre[0]) - 1) : 0);
}

double ClosedPoissonFamily::log_density(double rate) const {
  return rate > 0 ? laws_.state().density(term()).log_density(rate) : -kInfinity;
}

double ClosedPoissonFamily::moment(int order) const {
  return laws_.mean_of(term(), [order](double rate) { return std::pow(rate, order); });
}

double ClosedPoissonFamily::variance() const {
  return laws_.mean_of(term(), [centre = mean()](double rate) { return (rate - centre) * (rate - centre); });
}

double posterior_mean(const Model& model, const std::function<double(const IntegrationNode&)>& function) {
  if (model.method != "bayes" || model.nodes.empty())
    throw InputError("only a fit by the method bayes has a posterior for its hyperparameters.");
  double sum = 0;
  double total = 0;
  for (const IntegrationNode& node : model.nodes) {
    sum += node.prior.weight * function(node);
    total += node.prior.weight;
  }
  return sum / total;
}

// One side integrates theta out first, and the other eta.
Tower tower(const Hierarchy& hierarchy) {
  const auto& [log_hyperprior, log_prior, log_likelihood, eta_range, theta_range] = hierarchy;
  const auto over_eta = [&](double theta, bool with_data) {
    return one_mode(
        [&, theta, with_data](double eta) {
          return log_hyperprior(eta) + log_prior(theta, eta) + (with_data ? log_likelihood(theta, eta) : 0);
        },
        eta_range);
  };
  const auto over_theta = [&](double eta) {
    return one_mode([&, eta](double theta) { return log_prior(theta, eta) + log_likelihood(theta, eta); }, theta_range);
  };
  const Density eta_given_data =
      one_mode([&](double eta) { return log_hyperprior(eta) + over_theta(eta).log_mass(); }, eta_range);
  const Density theta_given_data =
      one_mode([&](double theta) { return over_eta(theta, true).log_mass(); }, theta_range);
  if (!eta_given_data.is_proper() || !theta_given_data.is_proper()) throw InputError("the posterior is not proper.");
  return {eta_given_data.mean(itself),
          theta_given_data.mean([&](double theta) { return mean_of(over_eta(theta, false), itself); }),
          theta_given_data.mean([&](double theta) { return mean_of(over_eta(theta, true), itself); })};
}

}  // namespace conjugo
