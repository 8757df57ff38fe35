// Each group's own posterior, beyond its estimate and interval.
#pragma once

#include "fit/posteriors.h"
#include "fit/whole_fit.h"

namespace conjugo {

// The same fit, where a likeliest prior of infinite strength has one that is merely huge.
WholeFit with_finite_strength(WholeFit fit);

// Throws InputError unless the groups have a posterior together.
void require_joint_posterior(const WholeFit& fit);

// Calls take(block, posteriors, mixtures) for each block of `fit.groups`, from any thread. The family is scalar.
void for_posteriors(const WholeFit& fit, const Law& law,
                    const std::function<void(std::size_t, const Posteriors&, Mixtures)>& take);

// The same fit for groups with no data, which keep their covariates.
WholeFit without_data(WholeFit fit);

// `Law::tails`, at points that may lie beyond the family's range.
void tails_anywhere(const Family& family, const Law& law, Mixtures mixtures, const double* x, double* lower,
                    double* upper);

// The centre and the strength of single laws.
void terms_of(const ScalarFamily& family, const Law& law, In laws, double* centres, double* strengths);

// A block of vectors' posteriors, under a mixture of priors that are taken as known.
class VectorPosteriors {
 public:
  VectorPosteriors(const Family& family, const std::vector<PriorNode>& parts, In states);

  In met(std::size_t part) const { return met_.block(0).from(part * columns_); }  // by MeetingColumn
  double share(std::size_t part, std::size_t row) const {
    return shares_.empty() ? 1 : shares_[part][static_cast<Index>(row)];
  }

 private:
  std::size_t columns_;
  Blocks met_;
  std::vector<Cells> shares_;
};

}  // namespace conjugo
