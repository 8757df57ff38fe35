// A whole fit: the rows' precision, the covariates and the prior, each with what the data chose.
#pragma once

#include "fit/extend.h"
#include "fit/replicates.h"
#include "fit/sphere_regression.h"

namespace conjugo {

// An option that is empty is left to the data.
struct Choices {
  Method method = Method::kBayes;
  Extensions extensions;
  bool dispersion = true;
  std::optional<bool> unequal_spreads;
  std::uint64_t seed = 1;
};

struct WholeFit {
  Design design;  // both with the precision that the replicates call for
  std::shared_ptr<const GroupTable> table;
  double dispersion = 1;
  std::optional<Spreads> spreads;
  std::shared_ptr<const Blocks> spread_shapes;
  std::optional<SphereRegression> sphere;
  Learned learned;
  Groups groups;  // what `learned` applies to: distinct or turned states, with their covariates
  std::shared_ptr<const Buffer<std::uint32_t>> state_of_group;
  Survey survey;
  std::vector<std::string> undetermined;  // covariates with a slope that only its hyperprior bounds

  // Applies `dispersion` and `spreads` to the design and the table.
  void rescale();

  // Gives `groups` these covariates, and the size trend if there is one.
  void describe_groups(const Regressors& regressors);

  std::size_t state_of(std::size_t group) const { return state_of_group ? (*state_of_group)[group] : group; }

  // One line for each of `groups`.
  void estimate(const IntervalOptions& options, EstimateColumns out) const;
};

WholeFit fit_whole(const Design& design, const std::shared_ptr<const GroupTable>& table, const Regressors& regressors,
                   const Choices& choices);

}  // namespace conjugo
