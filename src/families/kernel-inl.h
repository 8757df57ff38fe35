// What a family with a one-dimensional parameter supplies. scalar-inl.h makes a `Family` of it.
#if defined(CONJUGO_FAMILIES_KERNEL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_KERNEL_INL_H_
#undef CONJUGO_FAMILIES_KERNEL_INL_H_
#else
#define CONJUGO_FAMILIES_KERNEL_INL_H_
#endif

#include <concepts>

#include "families/family.h"
#include "laws/members-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// A group's log marginal likelihood, log Z(posterior) - log Z(prior) - residual, and its derivatives in
// s = log strength, t = log precision and u = centre on the link scale.
struct Terms {
  Real value;
  Real s, t, u;
  Real ss, st, su, tt, tu, uu;
};

struct Hyperparameters {
  Real centre;  // on the link scale
  Real strength;
  Real precision;
};

struct Requirement {
  Mask holds;
  std::size_t column;
  const char* rule;
};

template <class F>
using State = std::array<Real, F::kWidth>;
template <class F>
using OneState = std::array<double, F::kWidth>;

template <class F>
concept FamilyKernel = requires(Real value, Real precision, Real weight, State<F> state, OneState<F> one,
                                Hyperparameters hyperparameters, double link) {
  { F::info() } -> std::same_as<FamilyInfo>;
  { F::maps() } -> std::same_as<Maps>;
  { F::lift(value, precision, weight) } -> std::same_as<State<F>>;  // weight times precision times h(value)
  { F::add(one, one) } -> std::same_as<OneState<F>>;                // the update; zeros are the empty state
  { F::residual(state, state) } -> std::same_as<Real>;              // the deviance that adding two states leaves
  { F::raw(state) } -> std::same_as<Real>;
  { F::log_marginal(F::prepare(hyperparameters), state) } -> std::same_as<Terms>;
  { F::posterior(F::prepare(hyperparameters), state) } -> std::same_as<Member>;
  { F::pooled(one) } -> std::same_as<Pooled>;
  { F::link(link) } -> std::same_as<double>;
  { F::unlink(link) } -> std::same_as<double>;
};

// The rest is optional. A row must meet these, beyond holding numbers in range.
template <class F>
concept HasRequirements = requires(Real value, Real precision) {
  { F::requirements(value, precision)[0] } -> std::convertible_to<Requirement>;
};

// log a(x; precision) = log_carrier(x, precision) - log_normaliser(precision); each is zero if left out. A family
// with a normaliser has a carrier free of the precision, so a common precision can be estimated.
template <class F>
concept HasCarrier = requires(Real value, Real precision) {
  { F::log_carrier(value, precision) } -> std::same_as<Real>;
};
template <class F>
concept HasNormaliser = requires(Real precision) {
  { F::log_normaliser(precision) } -> std::same_as<Smooth>;
};

// The value of log_marginal is that of these terms plus half the log of a ratio. A block's ratios then share one
// logarithm.
struct TermsButForLog {
  Terms terms;
  Real ratio;
};
template <class F>
concept HasRatio = requires(Hyperparameters prior, State<F> state) {
  { F::log_marginal_but_for_log(prior, state) } -> std::same_as<TermsButForLog>;
};

// The hyperprior of the centre on its link scale, where it is not flat.
template <class F>
concept HasCentrePrior = requires(double link) {
  { F::centre_prior(link) } -> std::same_as<LogDensity>;
};

HWY_INLINE void note_failure(Cursor at, const Requirement& requirement, std::optional<RowError>& error) {
  if (HWY_LIKELY(all(requirement.holds))) return;
  const std::size_t row =
      at.row + static_cast<std::size_t>(min_of_lanes(select(requirement.holds, double{kLanes}, lane_numbers())));
  if (!error || row < error->row) error = {row, requirement.column, requirement.rule};
}

// What every family requires.
HWY_INLINE void note_out_of_range(Cursor at, In rows, std::size_t values, std::optional<RowError>& error) {
  for (std::size_t column = kValueColumn; column < kValueColumn + values; ++column) {
    note_failure(at, {abs(at.load(rows[column])) <= kLargestNumber, column, ""}, error);
  }
  for (const std::size_t column : {kPrecisionColumn, kWeightColumn}) {
    const Real x = at.load(rows[column]);
    note_failure(at, {(x == 0) | ((x >= 1 / kLargestNumber) & (x <= kLargestNumber)), column, ""}, error);
  }
}

HWY_INLINE Mask is_count(Real x) { return (x >= 0) & (x <= 0x1p53) & (x == round(x)); }
HWY_INLINE Requirement whole_count(Real x, std::size_t column = kValueColumn) {
  return {is_count(x), column, "a count must be a whole number from 0 to 2^53"};
}
HWY_INLINE Requirement positive_value(Real x) {
  return {x >= 1 / kLargestNumber, kValueColumn, "a value must be above 0 (at least 1e-100)"};
}

HWY_INLINE Smooth gaussian_log_normaliser(Real precision) { return {0.5 * (kLogTurn - log(precision)), -0.5, 0.5}; }

// Adds two states (size, mean). Moving from the heavier one keeps the digits, and keeps equal means equal.
inline std::array<double, 2> add_means(const std::array<double, 2>& a, const std::array<double, 2>& b) {
  const double size = a[0] + b[0];
  const bool first_heavier = a[0] >= b[0];
  const double from = first_heavier ? a[1] : b[1];
  const double to = first_heavier ? b[1] : a[1];
  return {size, from + (to - from) * (std::min(a[0], b[0]) / std::max(size, kTiny))};
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
