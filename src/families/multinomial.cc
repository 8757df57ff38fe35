// counts ~ Multinomial(their total, mu), and mu ~ Dirichlet(strength centre). The state is (size, counts...), and the
// likelihood is that of one Poisson cell per category, less the normaliser of their total. The hyperprior of the centre
// is Dirichlet(1/2), and an uncertain centre has each share's variance as its `spread`.
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/multinomial.cc"
#include <hwy/foreach_target.h>

#include "families/counts-inl.h"
#include "special/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

class Multinomial final : public VectorFamily {
 public:
  explicit Multinomial(std::size_t cells) : cells_(cells), maps_(simplex_maps(cells)) {}

  const FamilyInfo& info() const override {
    static const FamilyInfo kInfo{.name = "multinomial",
                                  .data = "counts in several categories, one column each",
                                  .prior = "Dirichlet",
                                  .bases = {{"mean"}},
                                  .link = Link::kSimplex,
                                  .counts = true,
                                  .uninformative_size = 1};
    return kInfo;
  }
  const Maps& maps() const override { return maps_; }
  Shape shape() const override { return {cells_, 1 + cells_}; }
  bool can_estimate_precision() const override { return false; }

  std::optional<RowError> first_invalid(In rows) const override {
    for (Cursor at(rows.rows); at; ++at) {
      std::optional<RowError> error;
      note_out_of_range(at, rows, 0, error);
      note_failure(at,
                   {at.load(rows[kPrecisionColumn]) == 1, kPrecisionColumn,
                    "the counts give their own total, so leave out --precision"},
                   error);
      for (std::size_t j = kValueColumn; j < kValueColumn + cells_; ++j)
        note_failure(at, whole_count(at.load(rows[j]), j), error);
      if (error) return error;
    }
    return std::nullopt;
  }

  void lift(In rows, bool /*common_precision*/, Out states, double* log_base) const override {
    for (Cursor at(rows.rows); at; ++at) {
      const Real weight = at.load(rows[kWeightColumn]);
      Real total = 0;
      Real log_a = 0;
      for (std::size_t j = 0; j < cells_; ++j) {
        const Real count = at.load(rows[kValueColumn + j]);
        at.store(states[1 + j], weight * count);
        total += count;
        if (log_base != nullptr) log_a += log_poisson_peak(count);
      }
      at.store(states[0], weight * total);
      if (log_base != nullptr) at.store(log_base, weight * (log_a - log_poisson_peak(total)));
    }
  }

  void absorb(In states, const double* log_base, double* const* records) const override {
    std::array<BlockColumn, 2> before;
    BlockColumn residuals{};
    for (std::size_t j = 0; j <= cells_; ++j) {
      for (std::size_t i = 0; i < states.rows; ++i) {
        before[j == 0 ? 0 : 1][i] = records[i][j];
        records[i][j] += states[j][i];
      }
      for (Cursor at(states.rows); at && j > 0 && log_base != nullptr; ++at) {
        const Real cell = pooling_deviance(at.load(before[0].data()), at.load(before[1].data()), at.load(states[0]),
                                           at.load(states[j]));
        at.store(residuals.data(), at.load(residuals.data()) + cell);
      }
    }
    for (std::size_t i = 0; i < states.rows; ++i) {
      double* const ledger = records[i] + 1 + cells_;
      ledger[kRowsColumn] += 1;
      ledger[kResidualColumn] += residuals[i];
      if (log_base != nullptr) ledger[kLogBaseColumn] += log_base[i];
    }
  }

  void pool(In states, std::span<double> total) const override {
    for (std::size_t j = 0; j <= cells_; ++j) total[j] += std::reduce(states[j], states[j] + states.rows);
  }

  // An event is an outcome other than the commonest. With two cells this is the binomial's rule.
  Pooled pooled(std::span<const double> total) const override {
    Pooled result;
    for (const double count : total.subspan(1))
      result.centre.push_back((count + 0.5) / (total[0] + 0.5 * static_cast<double>(cells_)));
    double unlike = 0;
    for (const double share : result.centre) unlike += share * (1 - share);
    result.size_of_one_event = result.natural_strength = 2 / unlike;
    return result;
  }

  void raw(In states, Out estimates) const override {
    for (std::size_t j = 0; j < cells_; ++j) {
      for (Cursor at(states.rows); at; ++at) at.store(estimates[j], at.load(states[1 + j]) / at.load(states[0]));
    }
  }

  void add_precision_terms(double /*precision*/, double /*total_weight*/, Sums /*sums*/) const override {}

  void log_marginals(const Prior& prior, In states, double* values) const override {
    std::fill_n(values, kBlockRows, 0);
    for_terms(prior, states, [&](std::size_t /*cell*/, Cursor at, const Terms& terms) HWY_ATTR {
      at.store(values, at.load(values) + terms.value);
    });
  }

  // The value and its slope in the strength; then each cell's two derivatives in the log of its share.
  std::size_t centre_sums() const override { return 2 + 2 * cells_; }
  void add_centre_sums(const Prior& prior, In states, const double* copies, std::span<double> sums) const override {
    Terms total{};
    for_terms(prior, states, [&](std::size_t cell, Cursor at, const Terms& terms) HWY_ATTR {
      const Real count = at.or_else(copies == nullptr ? 1 : at.load(copies), 0);
      total.value += count * terms.value;
      total.s += count * terms.s;
      total.u += count * terms.u;
      total.uu += count * terms.uu;
      if (cell == cells_ || at.row + kLanes < at.rows) return;
      sums[2 + 2 * cell] += sum_of_lanes(total.u);
      sums[3 + 2 * cell] += sum_of_lanes(total.uu);
      total.u = total.uu = 0;
    });
    sums[0] += sum_of_lanes(total.value);
    sums[1] += sum_of_lanes(total.s);
  }

  // Each cell's likelihood is taken for count log(share) + slope share, which matches two derivatives and keeps shares
  // positive. The shares that maximise the sum are count / (multiplier - slope).
  CentreStep step_centre(Prior& prior, std::span<const double> sums, bool integrate) const override {
    std::vector<double>& shares = prior.centre;
    CentreStep step{sums[0], sums[1]};
    std::vector<double> counts(cells_);
    std::vector<double> slopes(cells_);
    for (std::size_t j = 0; j < cells_; ++j) {
      counts[j] = std::max(sums[2 + 2 * j] - sums[3 + 2 * j], 0.0) + (integrate ? 0.5 : 0);
      slopes[j] = sums[3 + 2 * j] / shares[j];
      if (!integrate && counts[j] < 1e-3) counts[j] = 0;  // a cell that has an event has at least one
    }
    double multiplier = -kInfinity;
    for (std::size_t j = 0; j < cells_; ++j)
      multiplier = counts[j] > 0 ? std::max(multiplier, slopes[j] + counts[j]) : multiplier;
    double excess = 1;
    for (int steps = 0; excess > 1e-15 && steps < 100; ++steps) {
      double total = 0;
      double fall = 0;
      for (std::size_t j = 0; j < cells_; ++j) {
        if (counts[j] == 0) continue;
        total += counts[j] / (multiplier - slopes[j]);
        fall += counts[j] / std::pow(multiplier - slopes[j], 2);
      }
      excess = total - 1;
      multiplier += excess * total / fall;
    }

    double total_variance = 0;
    prior.spread.clear();
    for (std::size_t j = 0; j < cells_; ++j) {
      const double share = counts[j] > 0 ? counts[j] / (multiplier - slopes[j]) : kLeastShare;
      step.move += std::max(counts[j], 1.0) * std::pow(std::log(share / shares[j]), 2);
      if (integrate) {
        step.value += std::log(shares[j]) / 2;
        step.log_volume -= std::log(counts[j]) / 2;
        total_variance += prior.spread.emplace_back(shares[j] * shares[j] / counts[j]);
      }
      shares[j] = share;
    }
    for (double& variance : prior.spread) variance *= 1 - variance / total_variance;  // given that the shares sum to 1
    if (integrate) step.log_volume += (static_cast<double>(cells_ - 1) * kLogTurn - std::log(total_variance)) / 2;
    return step;
  }

  Estimator estimator(const IntervalOptions& options) const override {
    return [this, law = std::shared_ptr(beta_law(options))](std::span<const MemberNodes> members, In shares, In states,
                                                            EstimateColumns out) {
      estimate(*law, members, shares, states, out);
    };
  }

  std::vector<double> link(std::span<const double> centre) const override {
    const double total = std::reduce(centre.begin(), centre.end());
    std::vector<double> shares;
    for (const double share : centre)
      shares.push_back(share >= 0 && std::abs(total - 1) < 0.02 ? std::max(share / total, kLeastShare) : kUndefined);
    return shares;
  }
  std::vector<double> unlink(std::span<const double> centre) const override {
    std::vector<double> shares;
    for (const double share : centre) shares.push_back(share > kLeastShare ? share : 0);
    return shares;
  }

 private:
  static constexpr double kLeastShare = 1e-100;  // stands for none

  // Calls take(cell, cursor, terms) for each cell in turn, and last for their total.
  template <class Take>
  HWY_INLINE void for_terms(const Prior& prior, In states, Take take) const {
    for (std::size_t j = 0; j < cells_; ++j) {
      const Cell cell(prior.centre[j], prior.strength);
      for (Cursor at(states.rows); at; ++at) {
        const Real size = at.load(states[0]);
        const Real count = at.load(states[1 + j]);
        take(j, at,
             cell.terms(prior.strength, size, count, count - size * prior.centre[j], 1 / (prior.strength + size)));
      }
    }
    const Smooth prior_z = scaled_log_gamma(prior.strength);
    for (Cursor at(states.rows); at; ++at) {
      const Real total = prior.strength + at.load(states[0]);
      const Smooth posterior_z = scaled_log_gamma(total);
      take(cells_, at,
           Terms{.value = prior_z.value - posterior_z.value,
                 .s = prior_z.first - prior.strength / total * posterior_z.first});
    }
  }

  // One cell's share is beta. The centre's uncertainty adds to its variance. A precision is never estimated, so a
  // member with several nodes is there to be merged.
  void estimate(const Law& law, std::span<const MemberNodes> members, In shares, In states, EstimateColumns out) const {
    const std::size_t count = std::max(members.size(), members[0].size());
    Scratch scratch(Mixtures::kColumns * (count + 1));
    const Out parts = scratch.view(states.rows);
    const Out spare = parts.from(Mixtures::kColumns * count);
    for (std::size_t j = 0; j < cells_; ++j) {
      for (std::size_t n = 0; n < count; ++n) {
        const auto& [prior, weight] = members.size() == 1 ? members[0][n] : members[n][0];
        const Out part = parts.from(Mixtures::kColumns * n);
        const double share = prior.centre[j] > kLeastShare ? prior.centre[j] : 0;
        for (Cursor at(states.rows); at; ++at) {
          const Real total = prior.strength + at.load(states[0]);
          const Real a = prior.strength * share + at.load(states[1 + j]);
          const Real b = prior.strength * (1 - share) + max(at.load(states[0]) - at.load(states[1 + j]), 0);
          const Real added =
              prior.spread.empty() ? 0 : min(prior.strength * prior.spread[j] * prior.strength / (a * b), 0.999);
          const Real kept = (1 - added) / (1 + added * total);
          at.store(part[0], weight * at.load(shares[members.size() == 1 ? 0 : n]));
          at.store(part[1], a * kept);
          at.store(part[2], b * kept);
        }
      }
      if (members.size() < count) {
        law.collapse({parts, count}, spare);
        std::fill_n(parts[0], states.rows, 1);
        std::copy_n(spare[0], 2 * kBlockRows, parts[1]);
      }
      const EstimateColumns cell = out.from_row(j * out.stride);
      law.describe({parts, members.size()}, cell.estimate, cell.sd);
      law.interval({parts, members.size()}, cell.lower, cell.upper);
    }
  }

  std::size_t cells_;
  Maps maps_;
};

std::unique_ptr<Family> multinomial_family_on_target(const FamilySpec& spec) {
  return std::make_unique<Multinomial>(std::max<std::size_t>(spec.value_columns, 2));
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::unique_ptr<Family>, multinomial_family, FamilySpec)
