// What a prior of one coordinate has beyond a centre and a strength: covariates, a trend in size, and components.
#pragma once

#include "families/family.h"
#include "fit/covariates.h"

namespace conjugo {

// Prior::centre holds the centre, the slopes, the trend of the log strength, and then each later component's offsets
// from the first. With a = z . slopes, a group's prior in component c has
//   centre + offset_c + g(a),   log strength + offset_c + strength_power a + trend log size.
struct Structure {
  enum Offset : std::size_t { kLogStrength, kCentre, kLogWeight, kOffsets };

  Covariates covariates;  // with a trend, the last is the log of the size
  bool size_trend = false;
  bool bends = false;  // g(a) = 2 atan a, which goes once round a circle; else g(a) = a
  std::size_t components = 1;

  Structure() = default;
  Structure(const FamilyInfo& info, Covariates given);

  std::size_t trend() const { return 1 + covariates.slopes(); }
  std::size_t offsets(std::size_t component) const {
    return trend() + (size_trend ? 1 : 0) + kOffsets * (component - 1);
  }
  std::size_t size() const { return offsets(components); }
  bool is_plain() const { return components == 1 && covariates.columns.empty(); }
  bool moves_centre(std::size_t j) const {
    return j < trend() || (j >= offsets(1) && (j - offsets(1)) % kOffsets == kCentre);
  }

  // The mean z of all groups, by the terms of Prior::centre: the shares of the levels. It is 0 where g bends.
  Vector typical() const;

  // The components where z = 0, and the prior that has these in the place of its own.
  std::vector<PriorNode> components_of(const Prior& prior) const;
  Prior with_components(Prior prior, const std::vector<PriorNode>& parts) const;
};

// The variance of a conjugate prior on the link scale, where it is narrow.
double link_variance(const Family& family, double centre, double strength);

// The priors of one block of groups after another.
class BlockPriors {
 public:
  BlockPriors(const ScalarFamily& family, const Structure& structure);

  // `prior` must outlast the calls that follow.
  void set(const Prior& prior, In design);

  // The result lasts until the next call.
  Out of(std::size_t component);
  RowPriors rows(In priors) const { return {priors, structure_.covariates.columns.empty()}; }
  double weight(std::size_t component) const { return components_[component].weight; }

  // Calls take(priors, weight) for a rule over the uncertainty of each group's centre: one node, or three.
  void for_centres(std::size_t component, const std::function<void(Out, double)>& take);

  // Each component's terms, and each group's probability of it; gives the groups' log marginals.
  Cells mix(In states);
  In terms(std::size_t component) { return terms_.view(design_.rows).from(component * kTermColumns); }
  const Cells& share(std::size_t component) const { return shares_[component]; }

  const Cells& shifts() const { return shifts_; }  // a
  Cells link_slopes() const;                       // g'(a)

 private:
  const ScalarFamily& family_;
  const Structure& structure_;
  const Prior* prior_ = nullptr;
  In design_;
  std::vector<PriorNode> components_;
  Cells shifts_;
  Scratch priors_{RowPriors::kColumns};
  Scratch terms_;
  std::vector<Cells> shares_;
};

// Turns log weights into shares, row by row, and gives the log of their sum.
Cells to_shares(std::span<Cells> weights);

// Each group's probability of each of these priors; gives its log marginal under their mixture.
Cells shares_in(const Family& family, const std::vector<PriorNode>& mixture, In states, std::vector<Cells>& shares);

}  // namespace conjugo
