// The state is (size, sum of h.f, sum of h..., sum of x...), and all of it simply adds. The sum of x only starts the
// search for a mode. The spread within a group stays in the state, so the ledger's residual is zero.
#include "families/own.h"

#include <fmt/format.h>

#include <numeric>

#include "conjugo/error.h"
#include "core/constants.h"
#include "families/integrated.h"
#include "families/own_space.h"
#include "numerics/differences.h"
#include "numerics/factors.h"

namespace conjugo {
namespace {

enum StateColumn : std::size_t { kSize, kSelfProduct, kH };

Vector row_of(In block, std::size_t row, Index width) {
  return Eigen::Map<const Vector, 0, Eigen::InnerStride<kBlockRows>>(block[0] + row, width);
}

void set_row(Out block, std::size_t row, const Vector& values) {
  Eigen::Map<Vector, 0, Eigen::InnerStride<kBlockRows>>(block[0] + row, values.size()) = values;
}

// d(x, mu) for one x. Near x the product h(x).(f(mu) - f(x)) is mostly rounding, so in one dimension it gives way to
// the cubic through two points at which it still has seven digits.
class DevianceFrom {
 public:
  DevianceFrom(const OwnSpace& space, const Maps& maps, Vector point)
      : space_(space),
        maps_(maps),
        x_(std::move(point)),
        h_(space.h(x_)),
        self_(space.self_product(x_)),
        f_(space.f(x_)),
        least_(2e-9 * h_.cwiseAbs().dot(f_.cwiseAbs())),
        work_(h_.size()) {}

  const Vector& x() const { return x_; }

  double operator()(std::span<const double> mu) {
    const double plain = product(mu);
    if (mu.size() > 1 || !(plain < least_) || !std::isfinite(least_)) return std::max(plain, 0.0);
    if (!cubic_) cubic_ = fit_cubic();
    const double gap = mu[0] - x_[0];
    const auto [reach, even, odd] = *cubic_;
    return std::abs(gap) < reach ? gap * gap * (even + odd * gap) : std::max(plain, 0.0);
  }

 private:
  double product(std::span<const double> mu) {
    space_.definition().f(mu, {work_.data(), mu.size() + 1});
    return f_.allFinite() ? h_.dot(work_ - f_) : h_.dot(work_) - self_;
  }

  std::array<double, 3> fit_cubic() {
    const double reach = std::sqrt(4 * least_ / maps_.metric(x_[0]));
    const auto at = [&](double gap) { return product(std::array{x_[0] + gap}) / (gap * gap); };
    const double even = (at(reach) + at(-reach)) / 2;
    const bool fits = std::abs((at(reach / 2) + at(-reach / 2)) / 2 - even) < 1e-4 * even;
    return {fits ? reach : 0, even, (at(reach) - at(-reach)) / (2 * reach)};
  }

  const OwnSpace& space_;
  const Maps& maps_;
  Vector x_;
  Vector h_;
  double self_;
  Vector f_;
  double least_;
  Vector work_;
  std::optional<std::array<double, 3>> cubic_;  // its reach, and the coefficients of the square and the cube
};

class Own final : public Family {
 public:
  explicit Own(const OwnFamily& definition) : space_(definition), p_(space_.dimension()) {
    const bool has_dual = check_conditions(space_);
    middle_ = space_.unlink(Vector::Constant(p_, 0.3));
    const Range range = definition.domain[0];
    info_ = {.name = definition.name,
             .bases = {{definition.log_base ? "own" : "flat"}},
             .link = space_.is_periodic(0) ? Link::kAngle
                     : range == Range()    ? Link::kLine
                                           : Link::kLog,
             .counts = definition.counts,
             .own = true,
             .has_constants = definition.log_a != nullptr,
             .definition = definition.json};
    if (p_ > 1) info_.link = Link::kLine;
    if (definition.counts) info_.precision_flags = {"exposure", "trials"};
    describe_maps(has_dual);
    if (definition.log_a && !definition.counts && p_ == 1) examine_precision();
  }

  const FamilyInfo& info() const override { return info_; }
  const Maps& maps() const override { return maps_; }
  Shape shape() const override { return {static_cast<std::size_t>(p_), static_cast<std::size_t>(kH + 2 * p_ + 1)}; }
  bool can_estimate_precision() const override { return separable_; }

  std::optional<RowError> first_invalid(In rows) const override {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (auto error = out_of_range(rows, row, shape().value)) return error;
      const Vector x = point_in(rows, row);
      for (Index j = 0; j < p_; ++j) {
        const std::size_t column = kValueColumn + j;
        const auto [lower, upper] = space_.definition().domain[j];
        if (info_.counts && rows[column][row] != std::round(rows[column][row]))
          return RowError{row, column, "a count must be a whole number"};
        if (!space_.is_periodic(j) && !(x[j] >= lower && x[j] <= upper))
          return RowError{row, column, "this is outside the family's domain"};
      }
      if (!space_.h(x).allFinite() || !std::isfinite(space_.self_product(x)))
        return RowError{row, kValueColumn, "the family's formulas give no finite deviance from this value"};
      if (const double tau = separable_ ? 1 : rows[kPrecisionColumn][row]; tau > 0 && !std::isfinite(log_a(x, tau)))
        return RowError{row, kValueColumn, "the family's log_a is not finite for this value and its precision"};
    }
    return std::nullopt;
  }

  void lift(In rows, bool common_precision, Out states, double* log_base) const override {
    Vector state(shape().state);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      const Vector x = point_in(rows, row);
      const double precision = rows[kPrecisionColumn][row];
      const double weight = rows[kWeightColumn][row];
      state << 1, space_.self_product(x), space_.h(x), x;
      set_row(states, row, weight * precision * state);
      if (log_base == nullptr) continue;
      log_base[row] = precision > 0 ? weight * (log_a(x, precision) - (common_precision ? log_a(middle_, 1) : 0)) : 0;
    }
  }

  void absorb(In states, const double* log_base, double* const* records) const override {
    const std::size_t width = shape().state;
    for (std::size_t row = 0; row < states.rows; ++row) {
      for (std::size_t j = 0; j < width; ++j) records[row][j] += states[j][row];
      records[row][width + kRowsColumn] += 1;
      if (log_base != nullptr) records[row][width + kLogBaseColumn] += log_base[row];
    }
  }

  void pool(In states, std::span<double> total) const override {
    for (std::size_t j = 0; j < total.size(); ++j) total[j] += std::reduce(states[j], states[j] + states.rows);
  }

  Pooled pooled(std::span<const double> total) const override {
    const Vector centre = space_.link(resultant(to_vector(total)).centre);
    return {to_point(centre.allFinite() ? centre : Vector::Zero(p_))};
  }

  void raw(In states, Out estimates) const override {
    for (std::size_t row = 0; row < states.rows; ++row)
      set_row(estimates, row, resultant(state_in(states, row)).centre);
  }

  void add_precision_terms(double precision, double total_weight, Sums sums) const override {
    if (!separable_) return;
    const Function term = [&](double log_precision) { return total_weight * log_a(middle_, std::exp(log_precision)); };
    const double t = std::log(precision);
    sums.add({term(t), derivative(term, t, 0.2), derivative(term, t, 0.2, 2)}, Sums::kPrecision);
  }

  void log_marginals(const Prior& /*prior*/, In states, double* values) const override {
    std::fill_n(values, states.rows, kUndefined);
  }

  void deviances(In x, In mu, double* values) const override {
    std::optional<DevianceFrom> from;
    Point point(p_);
    for (std::size_t row = 0; row < x.rows; ++row) {
      const Vector here = row_of(x, row, p_);
      if (!from || !std::ranges::equal(from->x(), here)) from.emplace(space_, maps_, here);
      for (Index j = 0; j < p_; ++j) point[j] = mu[j][row];
      values[row] = (*from)(point);
    }
  }

  void meet(const Prior& prior, In states, Out meetings) const override {
    DevianceFrom from_centre(space_, maps_, space_.unlink(to_vector(prior.centre)));
    Vector own(shape().state);
    own << 1, 0, space_.h(from_centre.x()), from_centre.x();
    for (std::size_t row = 0; row < states.rows; ++row) {
      const Vector data = prior.precision * state_in(states, row);
      const auto [mode, strength] = resultant(prior.strength * own + data);
      const Vector at = mode.allFinite() ? mode : from_centre.x();
      const Vector h = data.segment(kH, p_ + 1);
      const Vector f = space_.f(at);
      const double noise = f.allFinite() ? 4e-16 * h.cwiseAbs().dot(f.cwiseAbs()) : 0;
      const double within = f.allFinite() ? h.dot(f) - data[kSelfProduct] : 0;
      if (noise > 1e-5 * std::max(within, 1.0)) {
        throw InputError(
            fmt::format("the family's formulas lose their digits near x = {:.6g}: h(x).f(x) is {:.2g} times the "
                        "deviances that matter. Measure the values from a nearer origin.",
                        at[0], noise / 4e-16));
      }
      meetings[kMetStrength][row] = strength;
      meetings[kMetResidual][row] = (within > noise ? within : 0) + prior.strength * from_centre(to_point(at));
      set_row(meetings.from(kMetMode), row, mode);
    }
  }

  Point link(std::span<const double> centre) const override { return to_point(space_.link(to_vector(centre))); }
  Point unlink(std::span<const double> centre) const override { return to_point(space_.unlink(to_vector(centre))); }

 private:
  double log_a(const Vector& x, double precision) const {
    return info_.has_constants ? space_.definition().log_a({x.data(), shape().value}, precision) : 0;
  }

  Vector point_in(In rows, std::size_t row) const {
    Vector value = row_of(rows.from(kValueColumn), row, p_);
    if (!info_.counts) return value;
    return rows[kPrecisionColumn][row] == 0 && value.isZero(0) ? middle_ : value / rows[kPrecisionColumn][row];
  }

  Vector state_in(In states, std::size_t row) const { return row_of(states, row, static_cast<Index>(shape().state)); }

  // With dual coordinates the last of h is positive, so that terms cannot cancel.
  Resultant resultant(const Vector& state) const {
    const Vector start = state[kSize] > 0 ? Vector(state.tail(p_) / state[kSize]) : middle_;
    return space_.resolve(state.segment(kH, p_ + 1), start, maps_.has_dual ? 0 : state[kSize] * space_.h(start).norm());
  }

  // A common precision can be estimated if log a(x; tau) is a function of x plus one of tau. It has units if that is
  // half its log, as for the normal.
  void examine_precision() {
    const auto rise = [&](const Vector& x, double tau) { return log_a(x, tau) - log_a(x, 1); };
    separable_ = std::ranges::all_of(trial_points(space_), [&](const Vector& x) {
      return std::abs(rise(x, 0.3) - rise(middle_, 0.3)) + std::abs(rise(x, 7) - rise(middle_, 7)) < 1e-9;
    });
    info_.precision_has_units = std::abs(rise(middle_, 7) - std::log(7) / 2) < 1e-9;
  }

  void describe_maps(bool has_dual) {
    const OwnFamily& definition = space_.definition();
    maps_ = {.dimension = static_cast<std::size_t>(p_), .h = definition.h, .f = definition.f, .has_dual = has_dual};
    maps_.mean_length = [this](std::span<const double> mu, double precision) { return mean_length(mu, precision); };
    if (p_ > 1) {
      maps_.hessian = [this](std::span<const double> point) {
        const Vector x = to_vector(point);
        const Vector h = space_.h(x);
        const Matrix slopes = space_.slopes(maps_.h, x);
        const Matrix theta = (slopes.topRows(p_) - h.head(p_) / h[p_] * slopes.row(p_)) / h[p_];
        return to_point(
            Matrix(-theta * solve_square(space_.slopes(maps_.f, x).topRows(p_), Matrix::Identity(p_, p_))).reshaped());
      };
      return;
    }
    maps_.range = definition.domain[0];
    maps_.periodic = space_.is_periodic(0);
    maps_.log_base = definition.log_base;
    maps_.eta_slope = [this](double x) { return std::abs(space_.slopes(maps_.f, Vector{{x}})(0, 0)); };
    maps_.metric = [this](double x) {
      return -space_.slopes(maps_.h, Vector{{x}}).col(0).dot(space_.slopes(maps_.f, Vector{{x}}).col(0));
    };
  }

  // 1 if some component of h is constant. Else it takes the sampling law, and is NaN without one.
  double mean_length(std::span<const double> mu, double precision) const {
    const Vector h = space_.h(to_vector(mu));
    const Vector elsewhere = space_.h(space_.unlink(space_.link(to_vector(mu)).array() + 0.7));
    if ((h.array() == elsewhere.array() && h.array() == space_.h(middle_).array() && h.array() != 0).any()) return 1;
    if (p_ > 1 || !info_.has_constants || info_.counts) return kUndefined;
    const auto log_density = [&](double x) {
      return log_a(Vector{{x}}, precision) - precision * DevianceFrom(space_, maps_, Vector{{x}})(mu);
    };
    const Density law(in_batches(log_density), maps_.range, {{mu[0], 1 / std::sqrt(precision * maps_.metric(mu[0]))}});
    return law.mean([&](double x) { return space_.h(Vector{{x}}).dot(h); }) / h.squaredNorm();
  }

  OwnSpace space_;
  Index p_;
  Vector middle_;
  FamilyInfo info_;
  Maps maps_;
  bool separable_ = false;
};

}  // namespace

void check_own_dimension(std::size_t dimension) {
  if (dimension >= 1 && dimension <= kMostOwnCoordinates) return;
  throw InputError(
      fmt::format("the family has {} coordinates, and must have from 1 to {}.", dimension, kMostOwnCoordinates));
}

std::shared_ptr<const Family> own_family(const OwnFamily& definition) {
  check_own_dimension(definition.domain.size());
  if (!definition.h || !definition.f) throw InputError("the family needs both h and f.");
  for (const Range& range : definition.domain) {
    if (!(range.lower < range.upper))
      throw InputError(
          fmt::format("the family's domain runs from {} to {}, and holds no point.", range.lower, range.upper));
  }
  const auto family = std::make_shared<const Own>(definition);
  return definition.domain.size() > 1 ? family : integrated_family(family, measure_of(*family, ""));
}

}  // namespace conjugo
