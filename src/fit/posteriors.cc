#include "fit/posteriors.h"

#include <cmath>
#include <numbers>

#include "fit/replicates.h"
#include "numerics/differences.h"

namespace conjugo {
namespace {

// Gives the total weight.
Cells normalise(Out mixtures, std::size_t members) {
  Cells total = cells_of(mixtures, 0);
  for (std::size_t j = 1; j < members; ++j) total += cells_of(mixtures, Mixtures::kColumns * j);
  for (std::size_t j = 0; j < members; ++j) place_in(mixtures, Mixtures::kColumns * j) /= total;
  return total;
}

}  // namespace

Posteriors::Posteriors(const ScalarFamily& family, const Law& law, const Learned& learned, bool own_spreads)
    : family_(family),
      law_(law),
      learned_(learned),
      is_plain_(learned.structure.is_plain() && !own_spreads),
      spread_nodes_(own_spreads ? 3 : 1),
      kinds_(learned.structure.components * spread_nodes_),
      most_parts_((is_plain_ ? 1 : 3) * std::ranges::max_element(learned.members, {}, &MemberNodes::size)->size()),
      members_(Mixtures::kColumns * kinds_ * learned.members.size()),
      parts_(Mixtures::kColumns * kinds_ * most_parts_),
      terms_(kinds_ > 1 ? std::size_t{kTermColumns} : 0) {
  if (!is_plain_) priors_.emplace(family, learned.structure);
}

Mixtures Posteriors::of(In states, In design, In spread_shapes, double* shrinkage) {
  states_ = states;
  design_ = design;
  shrinkage_ = shrinkage;
  if (shrinkage != nullptr) std::fill_n(shrinkage, states.rows, 0);
  if (learned_.adm_information) {
    relative_sizes_ =
        learned_.mode.precision / learned_.mode.strength * cells_of(states, 0) *
        (-family_.info().strength_power * learned_.structure.covariates.times(design, learned_.mode.centre.data() + 1))
            .exp();
    density_at_ = kUndefined;
  }
  // The cube root of a gamma variable is nearly normal.
  precisions_.clear();
  for (std::size_t h = 0; spread_nodes_ > 1 && h < spread_nodes_; ++h) {
    const auto shapes = cells_of(spread_shapes, 0);
    const double z = std::numbers::sqrt3 * (static_cast<double>(h) - 1);
    precisions_.emplace_back((1 - 1 / (9 * shapes) + z / (3 * shapes.sqrt())).max(0.15).cube() /
                             shapes.unaryExpr(&plug_in_share));
  }

  const Out members = members_.view(states.rows);
  const std::size_t count = kinds_ * learned_.members.size();
  for (std::size_t j = 0; j < learned_.members.size(); ++j) {
    const MemberNodes& nodes = learned_.members[j];
    used_.assign(kinds_, 0);
    for (const PriorNode& node : nodes) {
      if (is_plain_) {
        add_plain(node.prior, weights_of(node),
                  nodes.size() == 1 ? members.from(Mixtures::kColumns * j) : next_part(0));
      } else {
        add_structured(node.prior, weights_of(node));
      }
    }
    for (std::size_t kind = 0; kind < kinds_ && used_[kind] > 0; ++kind) {
      const Out member = members.from(Mixtures::kColumns * (j * kinds_ + kind));
      const Out parts = parts_.view(states.rows).from(Mixtures::kColumns * kind * most_parts_);
      if (used_[kind] == 1) {
        std::copy_n(parts[0], Mixtures::kColumns * kBlockRows, member[0]);
      } else {
        place_in(member, 0) = normalise(parts, used_[kind]);
        law_.collapse({parts, used_[kind]}, member.from(1));
      }
    }
  }
  if (count > 1 || learned_.members[0].size() > 1) {
    const Cells total = normalise(members, count);
    if (shrinkage != nullptr) place_in({shrinkage, states.rows}, 0) /= total;
  }
  return {members, count};
}

Out Posteriors::next_part(std::size_t kind) {
  return parts_.view(states_.rows).from(Mixtures::kColumns * (kind * most_parts_ + used_[kind]++));
}

void Posteriors::add_plain(const Prior& prior, const Cells& weights, Out part) {
  place_in(part, 0) = weights;
  family_.posterior(prior, states_, part.from(1));
  if (shrinkage_ != nullptr)
    place_in({shrinkage_, part.rows}, 0) +=
        weights * shrinkages(prior.strength, prior.precision * cells_of(states_, 0));
}

// The group's own data weigh the components, and the nodes of its precision: its mean is one more row, whose normaliser
// goes as the root of that precision.
void Posteriors::add_structured(const Prior& prior, const Cells& weights) {
  if (!priors_) return;
  BlockPriors& priors = *priors_;
  priors.set(prior, design_);
  const auto with_precision = [&](Out own, std::size_t h) -> RowPriors {
    if (spread_nodes_ == 1) return priors.rows(own);
    place_in(own, RowPriors::kPrecision) = prior.precision * precisions_[h];
    return {own};
  };
  shares_.assign(kinds_, Cells::Ones(weights.size()));
  for (std::size_t kind = 0; kinds_ > 1 && kind < kinds_; ++kind) {
    const std::size_t c = kind / spread_nodes_;
    const std::size_t h = kind % spread_nodes_;
    family_.row_terms(with_precision(priors.of(c), h), states_, terms_.view(states_.rows));
    shares_[kind] = std::log(priors.weight(c) * (h == 1 ? 4 : 1)) + cells_of(terms_.view(states_.rows), kTermValue);
    if (spread_nodes_ > 1) shares_[kind] += precisions_[h].log() / 2;
  }
  if (kinds_ > 1) to_shares(shares_);

  for (std::size_t c = 0; c < learned_.structure.components; ++c) {
    priors.for_centres(c, [&](Out own, double weight) {
      for (std::size_t h = 0; h < spread_nodes_; ++h) {
        const Out part = next_part(c * spread_nodes_ + h);
        place_in(part, 0) = weight * weights * shares_[c * spread_nodes_ + h];
        family_.row_posteriors(with_precision(own, h), states_, part.from(1));
        if (shrinkage_ == nullptr) continue;
        place_in({shrinkage_, part.rows}, 0) +=
            cells_of(part, 0) * shrinkages(Cells(cells_of(own, RowPriors::kLogStrength).exp()),
                                           cells_of(own, RowPriors::kPrecision) * cells_of(states_, 0));
      }
    });
  }
}

// Under ADM a group's shrinkage is Beta(information / (1 - b), information / b), where b is its value at the mode.
// At a distance t in alpha that has the log density information (t / b - log(b + (1 - b) e^t) / (b (1 - b))).
Cells Posteriors::weights_of(const PriorNode& node) {
  if (!learned_.adm_information) return Cells::Constant(static_cast<Index>(states_.rows), node.weight);
  const Prior& mode = learned_.mode;
  double t = std::log(mode.strength / mode.precision / (node.prior.strength / node.prior.precision));
  if (!is_plain_)
    t += family_.info().strength_power *
         learned_.structure.typical().dot(to_vector(mode.centre) - to_vector(node.prior.centre));
  if (!(std::abs(t - density_at_) < 1e-12)) {
    density_at_ = t;
    density_ = relative_sizes_.unaryExpr([t, information = *learned_.adm_information](double size) {
      // The form is symmetric in (b, t) and (1 - b, -t). Take the one that does not cancel.
      const double less = std::max(std::min(size, 1.0) / (size + 1), 1e-100);
      const double shift = size < 1 ? t : -t;
      const double drop = (shift - std::log1p(less * std::expm1(shift)) / less) / (1 - less);
      return std::exp(std::max(information * drop, -200.0));
    });
  }
  return node.weight * density_;
}

}  // namespace conjugo
