// Makes a `Family` of a family kernel: the loops over blocks, written once.
#if defined(CONJUGO_FAMILIES_SCALAR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_SCALAR_INL_H_
#undef CONJUGO_FAMILIES_SCALAR_INL_H_
#else
#define CONJUGO_FAMILIES_SCALAR_INL_H_
#endif

#include "families/kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

template <FamilyKernel F>
class KernelFamily final : public ScalarFamily {
 public:
  const FamilyInfo& info() const override {
    static const FamilyInfo kInfo = F::info();
    return kInfo;
  }
  const Maps& maps() const override {
    static const Maps kMaps = F::maps();
    return kMaps;
  }

  Shape shape() const override { return {.state = F::kWidth}; }

  bool can_estimate_precision() const override { return HasNormaliser<F>; }

  std::optional<RowError> first_invalid(In rows) const override {
    for (Cursor at(rows.rows); at; ++at) {
      std::optional<RowError> error;
      note_out_of_range(at, rows, 1, error);
      if constexpr (HasRequirements<F>) {
        for (const Requirement& requirement :
             F::requirements(at.load(rows[kValueColumn]), at.load(rows[kPrecisionColumn])))
          note_failure(at, requirement, error);
      }
      if (error) return error;
    }
    return std::nullopt;
  }

  void lift(In rows, bool common_precision, Out states, double* log_base) const override {
    for (Cursor at(rows.rows); at; ++at) {
      const Real value = at.load(rows[kValueColumn]);
      const Real precision = at.load(rows[kPrecisionColumn]);
      const Real weight = at.load(rows[kWeightColumn]);
      const State<F> state = F::lift(value, precision, weight);
      for (std::size_t j = 0; j < F::kWidth; ++j) at.store(states[j], state[j]);
      if (log_base == nullptr) continue;
      Real log_a = 0;
      if constexpr (HasCarrier<F>) log_a = F::log_carrier(value, precision);
      if constexpr (HasNormaliser<F>) {
        if (!common_precision) log_a -= F::log_normaliser(max(precision, kTiny)).value;
      }
      at.store(log_base, select(precision > 0, weight * log_a, 0));
    }
  }

  void absorb(In states, const double* log_base, double* const* records) const override {
    std::array<double, F::kWidth * kBlockRows> before;
    add_rows(states, log_base, records, {before.data(), states.rows});
  }

  void absorb_closely(In states, const double* log_base, const double* extras, double* const* records) const override {
    constexpr std::size_t kExtra = F::kWidth + kLedgerWidth;
    if constexpr (requires { &F::add_closely; }) {
      for (std::size_t i = 0; i < states.rows; ++i) {
        double* const ledger = records[i] + F::kWidth;
        ledger[kResidualColumn] +=
            F::add_closely(records[i], records[i][kExtra], one_state(states, i), extras == nullptr ? 0 : extras[i]);
        ledger[kLogBaseColumn] += log_base == nullptr ? 0 : log_base[i];
        ledger[kRowsColumn] += 1;
      }
    } else if constexpr (F::kWidth == 2) {
      std::array<double, F::kWidth * kBlockRows> cells;
      const Out before{cells.data(), states.rows};
      add_rows(states, log_base, records, before);
      if (info().scatter != Scatter::kPearson) return;
      BlockColumn squares;
      for (Cursor at(states.rows); at; ++at) {
        const State<F> a = load(at, before);
        const State<F> b = load(at, states);
        at.store(squares.data(),
                 select(min(a[0], b[0]) > 0, a[0] * (b[0] / (a[0] + b[0])) * square(F::raw(a) - F::raw(b)), 0));
      }
      for (std::size_t i = 0; i < states.rows; ++i)
        records[i][kExtra] += squares[i] + (extras == nullptr ? 0 : extras[i]);
    } else {
      absorb(states, log_base, records);
    }
  }

  // Two rows of a block may share a group, so the additions go one by one. The residuals, which need logarithms, then
  // follow in vectors from the states as they were before each addition.
  static void add_rows(In states, const double* log_base, double* const* records, Out before) {
    for (std::size_t i = 0; i < states.rows; ++i) {
      double* const record = records[i];
      OneState<F> state;
      for (std::size_t j = 0; j < F::kWidth; ++j) before[j][i] = state[j] = record[j];
      state = F::add(state, one_state(states, i));
      for (std::size_t j = 0; j < F::kWidth; ++j) record[j] = state[j];
      record[F::kWidth + kRowsColumn] += 1;
    }
    if (log_base == nullptr) return;
    BlockColumn residuals;
    for (Cursor at(states.rows); at; ++at) at.store(residuals.data(), F::residual(load(at, before), load(at, states)));
    for (std::size_t i = 0; i < states.rows; ++i) {
      records[i][F::kWidth + kLogBaseColumn] += log_base[i];
      records[i][F::kWidth + kResidualColumn] += residuals[i];
    }
  }

  void pool(In states, std::span<double> total) const override {
    OneState<F> sum = one_state(total);
    for (std::size_t i = 0; i < states.rows; ++i) sum = F::add(sum, one_state(states, i));
    std::ranges::copy(sum, total.begin());
  }
  Pooled pooled(std::span<const double> total) const override { return F::pooled(one_state(total)); }

  void raw(In states, Out estimates) const override {
    for (Cursor at(states.rows); at; ++at) {
      const State<F> state = load(at, states);
      at.store(estimates[0], select(state[0] > 0, F::raw(state), kUndefined));
    }
  }

  void add_log_marginal(const Prior& prior, In states, const double* copies, bool precision_derivatives,
                        Sums sums) const override {
    if constexpr (HasNormaliser<F>) {
      if (precision_derivatives) return add_terms<true>(prior, states, copies, sums);
    }
    add_terms<false>(prior, states, copies, sums);
  }

  void add_precision_terms(double precision, double total_weight, Sums sums) const override {
    if constexpr (HasNormaliser<F>) {
      const Smooth log_z = F::log_normaliser(precision);
      sums.value() -= total_weight * first_lane(log_z.value);
      sums.gradient(Sums::kPrecision) -= total_weight * first_lane(log_z.first);
      sums.hessian(Sums::kPrecision, Sums::kPrecision) -= total_weight * first_lane(log_z.first + log_z.second);
    }
  }

  void add_centre_prior(const Prior& prior, Sums sums) const override {
    if constexpr (HasCentrePrior<F>) sums.add(F::centre_prior(prior.centre[0]), Sums::kCentre);
  }

  void posterior(const Prior& prior, In states, Out parameters) const override {
    const auto prepared = F::prepare(broadcast(prior));
    for (Cursor at(states.rows); at; ++at) {
      const Member law = F::posterior(prepared, load_ahead(at, states));
      at.store(parameters[0], law.first);
      at.store(parameters[1], law.second);
    }
  }

  void row_terms(RowPriors priors, In states, Out terms) const override {
    auto prepared = F::prepare(load(Cursor(states.rows), priors));
    for (Cursor at(states.rows); at; ++at) {
      if (at.row > 0 && !priors.uniform) prepared = F::prepare(load(at, priors));
      const Terms one = F::log_marginal(prepared, load(at, states));
      const std::array all{one.value, one.s, one.t, one.u, one.ss, one.st, one.su, one.tt, one.tu, one.uu};
      for (std::size_t j = 0; j < kTermColumns; ++j) at.store(terms[j], all[j]);
    }
  }

  void row_posteriors(RowPriors priors, In states, Out parameters) const override {
    for (Cursor at(states.rows); at; ++at) {
      const Member law = F::posterior(F::prepare(load(at, priors)), load(at, states));
      at.store(parameters[0], law.first);
      at.store(parameters[1], law.second);
    }
  }

  void log_marginals(const Prior& prior, In states, double* values) const override {
    const auto prepared = F::prepare(broadcast(prior));
    for (Cursor at(states.rows); at; ++at) at.store(values, F::log_marginal(prepared, load(at, states)).value);
  }

  std::vector<double> link(std::span<const double> centre) const override { return {F::link(centre[0])}; }
  std::vector<double> unlink(std::span<const double> centre) const override { return {F::unlink(centre[0])}; }

 private:
  static HWY_INLINE State<F> load(Cursor at, In states) {
    State<F> state;
    for (std::size_t j = 0; j < F::kWidth; ++j) state[j] = at.load(states[j]);
    return state;
  }
  // In a pass over a table. The processor's own prefetching stops at the end of each page.
  static HWY_INLINE State<F> load_ahead(Cursor at, In states) {
    for (std::size_t j = 0; j < F::kWidth; ++j) prefetch_ahead(states[j] + at.row);
    return load(at, states);
  }
  static HWY_INLINE Hyperparameters load(Cursor at, RowPriors priors) {
    return {at.load(priors.block[RowPriors::kCentre]), exp(at.load(priors.block[RowPriors::kLogStrength])),
            at.load(priors.block[RowPriors::kPrecision])};
  }
  static HWY_INLINE OneState<F> one_state(In states, std::size_t row) {
    OneState<F> state;
    for (std::size_t j = 0; j < F::kWidth; ++j) state[j] = states[j][row];
    return state;
  }
  static OneState<F> one_state(std::span<const double> cells) {
    OneState<F> state;
    std::ranges::copy(cells, state.begin());
    return state;
  }
  static HWY_INLINE Hyperparameters broadcast(const Prior& prior) {
    return {prior.centre[0], prior.strength, prior.precision};
  }

  template <bool kWithPrecision>
  static void add_terms(const Prior& prior, In states, const double* copies, Sums sums) {
    const auto prepared = F::prepare(broadcast(prior));
    Terms total{};
    if constexpr (HasRatio<F>) {
      if (copies == nullptr) {
        SumOfLogs logs;
        for (Cursor at(states.rows); at; ++at) {
          const TermsButForLog one = F::log_marginal_but_for_log(prepared, load_ahead(at, states));
          logs.add(at.or_else(one.ratio, 1));
          add_to<kWithPrecision>(total, one.terms, at.or_else(1, 0));
        }
        total.value += 0.5 * logs.value();
        return add_lanes(total, sums);
      }
    }
    for (Cursor at(states.rows); at; ++at) {
      add_to<kWithPrecision>(total, F::log_marginal(prepared, load_ahead(at, states)),
                             at.or_else(copies == nullptr ? 1 : at.load(copies), 0));
    }
    add_lanes(total, sums);
  }

  template <bool kWithPrecision>
  static HWY_INLINE void add_to(Terms& total, const Terms& one, Real count) {
    total.value += count * one.value;
    total.s += count * one.s;
    total.u += count * one.u;
    total.ss += count * one.ss;
    total.su += count * one.su;
    total.uu += count * one.uu;
    if constexpr (kWithPrecision) {
      total.t += count * one.t;
      total.st += count * one.st;
      total.tt += count * one.tt;
      total.tu += count * one.tu;
    }
  }

  static HWY_INLINE void add_lanes(const Terms& total, Sums sums) {
    sums.add({sum_of_lanes(total.value), sum_of_lanes(total.s), sum_of_lanes(total.ss)}, Sums::kStrength);
    sums.add({0, sum_of_lanes(total.t), sum_of_lanes(total.tt)}, Sums::kPrecision);
    sums.add({0, sum_of_lanes(total.u), sum_of_lanes(total.uu)}, Sums::kCentre);
    sums.hessian(Sums::kStrength, Sums::kPrecision) += sum_of_lanes(total.st);
    sums.hessian(Sums::kStrength, Sums::kCentre) += sum_of_lanes(total.su);
    sums.hessian(Sums::kPrecision, Sums::kCentre) += sum_of_lanes(total.tu);
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
