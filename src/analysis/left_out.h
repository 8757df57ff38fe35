// How well a fit predicts the groups that it has not seen.
#pragma once

#include "analysis/surprise.h"

namespace conjugo {

class LeftOut {
 public:
  LeftOut(WholeFit fit, Regressors regressors, const Choices& choices);

  // Not where the likeliest prior is a limit, from which no table can be drawn.
  static bool is_possible(const WholeFit& fit);

  const WholeFit& fit() const { return fit_; }
  const std::vector<std::size_t>& all() const { return all_; }        // the groups with data
  const std::vector<std::size_t>& sample() const { return sample_; }  // all of them, unless they are many

  Regressors regressors_at(std::span<const std::size_t> rows) const;

  // What a fit learned, for these of the table's groups. On a sphere they are turned to its one centre.
  WholeFit applied(WholeFit fit, std::span<const std::size_t> rows) const;

  // Of the sample, and then of `more` groups of a large table. There, no one group moves the fit, and none is left out.
  std::vector<DataTails> tails(std::span<const std::size_t> more, Random& random) const;

  // For each group of the sample, the least level whose prediction holds it. A count's own probability is shared out at
  // random, so these are uniform where the model is right.
  Point least_levels(std::span<const DataTails> tails, Random& random) const;

 private:
  std::vector<DataTails> tails_by_folds() const;

  WholeFit fit_;
  Regressors regressors_;
  Choices choices_;
  std::vector<std::size_t> all_;
  std::vector<std::size_t> sample_;
};

}  // namespace conjugo
