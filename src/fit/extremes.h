// The groups that a prior explains worst. A few of them can call for a component that no random subsample would show.
#pragma once

#include "fit/problem.h"

namespace conjugo {

// Each state's log marginal likelihood at the mode, but for the terms of its ledger. It has room for whole blocks.
Buffer<double> log_marginals_under(const Family& family, const Learned& learned, const Groups& groups);

// The rows of the `count` lowest values, and of at least one, from the highest of those down.
std::vector<std::size_t> lowest_rows(std::span<const double> values, std::size_t count);

// The `count` groups that the mode explains worst, with their copies.
Groups least_likely(const Family& family, const Learned& learned, const Groups& groups, std::size_t count);

// A strength that is weak beside both this one and a typical group.
double wide_strength(const Frame& frame, const Prior& prior);

class Extreme {
 public:
  Extreme(const Frame& frame, const Learned& learned, const Groups& groups, std::size_t count);

  // At least this much log likelihood is gained by adding a wide component.
  double least_gain() const { return least_gain_; }

  // These groups, and `size` of the others, which stand for all of them.
  Groups with_others(std::size_t size, std::uint64_t seed) const;

 private:
  const Family& family_;
  Learned learned_;
  Groups groups_;
  Groups own_;
  double highest_ = -kInfinity;  // of their log marginals
  double least_gain_ = 0;
};

}  // namespace conjugo
