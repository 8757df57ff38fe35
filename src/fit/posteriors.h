// The posteriors of one block of groups after another, as mixtures.
#pragma once

#include "fit/problem.h"

namespace conjugo {

template <class Strength, class Size>
auto shrinkages(const Strength& strengths, const Size& sizes) {
  return Cells((strengths + kTiny) / (strengths + kTiny + sizes));
}

// A posterior has one law for each member, each component and each node of the group's own precision. Everything else
// that is uncertain is merged by its moments.
class Posteriors {
 public:
  Posteriors(const ScalarFamily& family, const Law& law, const Learned& learned, bool own_spreads);

  // The result lasts until the next call. `shrinkage` may be null.
  Mixtures of(In states, In design, In spread_shapes, double* shrinkage);

  // The multiple of a state's precision under one law of the last result.
  double precision_of(std::size_t law, std::size_t row) const {
    return learned_.members[law / kinds_][0].prior.precision *
           (spread_nodes_ == 1 ? 1 : precisions_[law % spread_nodes_][static_cast<Index>(row)]);
  }

 private:
  Cells weights_of(const PriorNode& node);
  void add_plain(const Prior& prior, const Cells& weights, Out part);
  void add_structured(const Prior& prior, const Cells& weights);
  Out next_part(std::size_t kind);

  const ScalarFamily& family_;
  const Law& law_;
  const Learned& learned_;
  bool is_plain_;
  std::size_t spread_nodes_;
  std::size_t kinds_;
  std::size_t most_parts_;
  Scratch members_;
  Scratch parts_;  // by kind
  std::vector<std::size_t> used_;
  std::optional<BlockPriors> priors_;
  Scratch terms_;

  // Of the block in hand.
  In states_;
  In design_;
  double* shrinkage_ = nullptr;
  std::vector<Cells> precisions_;  // each node's multiple of the precision in the state
  std::vector<Cells> shares_;
  Cells relative_sizes_;  // size over strength at the mode, for ADM
  Cells density_;
  double density_at_ = kUndefined;
};

}  // namespace conjugo
