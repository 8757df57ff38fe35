// The dual structure of a family.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <ranges>

#include "analysis/conjugate_state.h"
#include "core/constants.h"
#include "core/parallel.h"
#include "distributions/definition.h"
#include "families/registry.h"

namespace conjugo {
namespace {

Conjugate named(const FamilyOptions& options) {
  const std::shared_ptr<const Family> family = make_family(options.family, options.own, {options.coordinates});
  return {family,
          options.log_base ? measure_from(*family, "given", options.log_base) : measure_of(*family, options.base)};
}

// (theta1 - theta2).(eta2 - eta3)
double cross_term(const Point& first_theta, const Dual& second, const Dual& third) {
  double sum = 0;
  for (std::size_t j = 0; j < first_theta.size(); ++j)
    sum += (first_theta[j] - second.theta[j]) * (second.eta[j] - third.eta[j]);
  return sum;
}

Point theta_of(Point h) {
  const double last = h.back();
  h.pop_back();
  for (double& x : h) x /= last;
  return h;
}

}  // namespace

Conjugate::Conjugate(const FamilyOptions& options) : Conjugate(named(options)) {}

Conjugate::Conjugate(std::shared_ptr<const Family> family, Measure base) {
  Maps maps = base.is_swapped ? swapped(family->maps()) : family->maps();
  state_ = std::make_shared<State>(std::move(family), std::move(base), std::move(maps));
}

void Conjugate::State::require_dual() const {
  if (maps.has_dual) return;
  throw InputError(fmt::format(
      "the {} family has no dual coordinates: like every circle and sphere, it meets condition C.4' and not C.4.",
      family->info().name));
}

void Conjugate::State::require_scalar() const {
  if (!is_scalar()) throw InputError("that is done by quadrature, so only for a parameter of one coordinate.");
}

void Conjugate::State::check(const Point& point) const {
  if (point.size() != family->shape().value)
    throw InputError(fmt::format("a point of the {} family has {} coordinates here, not {}.", family->info().name,
                                 family->shape().value, point.size()));
  const auto is_nan = [](double x) { return std::isnan(x); };
  const bool inside = is_scalar() ? maps.periodic || (point[0] >= maps.range.lower && point[0] <= maps.range.upper)
                                  : std::ranges::none_of(family->link(point), is_nan);
  if (!inside || !std::ranges::all_of(point, [](double x) { return std::abs(x) <= kLargestNumber; })) {
    throw InputError(fmt::format("{:.6g} is outside the range of the {} family.",
                                 fmt::join(std::span(point).first(std::min<std::size_t>(point.size(), 8)), ":"),
                                 family->info().name));
  }
}

bool Conjugate::State::is_interior(const Point& point) const {
  return is_scalar() ? maps.periodic || maps.range.contains(point[0])
                     : link() != Link::kSimplex || std::ranges::count(point, 0) == 0;
}

double Conjugate::State::mean_length(double strength) const {
  const double gap = family->normaliser(std::max(strength, kTiny)).mean_deviance;
  return maps.has_dual ? 1 + gap : 1 - gap;
}

Point Conjugate::h(const Point& x) const { return state_->maps.h_at(state_->checked(x)); }
Point Conjugate::f(const Point& mu) const { return state_->maps.f_at(state_->checked(mu)); }
bool Conjugate::has_dual() const { return state_->maps.has_dual; }

void Conjugate::State::deviances(In x, In mu, double* values) const {
  const std::size_t width = family->shape().value;
  const bool is_angle = width == 1 && family->info().angular();
  Scratch scratch(2 * width + 1);
  Out open = scratch.view(0);  // the rows that are left to the family
  std::array<std::size_t, kBlockRows> rows;
  Point first(width);
  Point second(width);
  for (std::size_t i = 0; i < x.rows; ++i) {
    const bool defined = is_defined(read_point(x, i, first)) && is_defined(read_point(mu, i, second));
    values[i] = defined ? 0 : kUndefined;
    if (!defined || first == second) continue;
    // A parameter on the edge cannot give a value that is off that edge.
    for (std::size_t j = is_interior(second) ? width : 0; j < width; ++j) {
      if (first[j] != second[j] && (is_scalar() || second[j] == 0)) values[i] = kInfinity;
    }
    if (values[i] > 0) continue;
    for (std::size_t j = 0; j < width; ++j) {
      open[j][open.rows] = is_angle ? std::remainder(first[j], kTurn) : first[j];
      open[width + j][open.rows] = is_angle ? std::remainder(second[j], kTurn) : second[j];
    }
    rows[open.rows++] = i;
  }
  if (open.rows > 0) family->deviances(open, open.from(width), open[2 * width]);
  for (std::size_t k = 0; k < open.rows; ++k) values[rows[k]] = open[2 * width][k];
}

double Conjugate::deviance(const Point& x, const Point& mu) const {
  state_->check(x);
  state_->check(mu);
  double value = 0;
  if (x.size() == 1) {
    state_->deviances({x.data(), 1}, {mu.data(), 1}, &value);
  } else {
    state_->deviances(Repeated(x).first(1).block, Repeated(mu).first(1).block, &value);
  }
  return value;
}

Dual Conjugate::dual(const Point& mu) const {
  state_->require_dual();
  Dual result{f(mu), theta_of(h(mu))};
  result.psi = result.eta.back();
  result.eta.pop_back();
  result.phi = -result.psi;
  for (std::size_t j = 0; j < result.eta.size(); ++j) {
    result.eta[j] = -result.eta[j];
    result.phi += result.theta[j] == 0 ? 0 : result.theta[j] * result.eta[j];
  }
  return result;
}

Point Conjugate::psi_hessian(const Point& mu) const {
  state_->require_dual();
  const Maps& maps = state_->maps;
  if (!state_->is_scalar()) return maps.hessian(state_->checked(mu));
  return {maps.metric(mu[0]) / (h(mu)[1] * std::pow(maps.eta_slope(mu[0]), 2))};
}

double Conjugate::loss(const Point& first, const Point& second) const {
  state_->require_dual();
  return deviance(first, second) / state_->last_of_h(first);
}

double Conjugate::three_point(const Point& first, const Point& second, const Point& third) const {
  return cross_term(theta_of(h(first)), dual(second), dual(third));
}

double Conjugate::mean_length(const Point& mu, double precision) const {
  if (!(precision > 0 && precision <= kLargestNumber)) throw InputError("a precision must be above 0 and finite.");
  return state_->maps.mean_length ? state_->maps.mean_length(state_->checked(mu), precision)
                                  : state_->mean_length(precision);
}

double Conjugate::divergence(const Point& first, const Point& second, double precision) const {
  return precision * mean_length(first, precision) * deviance(first, second);
}

// (h(y) - h(fitted)).(f(other) - f(fitted)) is what is left of the three deviances. In a natural family that is
// (y - fitted)(eta fitted - eta other), which the likelihood equations of the canonical link cancel.
GlmIdentity Conjugate::glm_identity(const std::vector<Term>& data, const std::vector<Point>& fitted,
                                    const std::vector<Point>& other) const {
  if (fitted.size() != data.size() || other.size() != data.size())
    throw InputError("each value needs one fitted mean and one other.");
  std::array<double, 4> sums{};
  add_chunks(data.size(), kBlockRows, sums, [&](std::size_t begin, std::size_t end, std::span<double> part) {
    const Maps& maps = state_->maps;
    const std::size_t width = state_->family->shape().value;
    Scratch scratch(3 * width + 1);
    const Out points = scratch.view(end - begin);
    std::array<Point, 4> mapped;
    mapped.fill(Point(maps.dimension + 1));
    for (std::size_t i = begin; i < end; ++i) {
      const auto& [y, precision] = data[i];
      for (const auto& [k, point] : std::views::enumerate(std::array{&y, &fitted[i], &other[i]})) {
        state_->check(*point);
        for (std::size_t j = 0; j < width; ++j) points[k * width + j][i - begin] = (*point)[j];
      }
      if (!state_->is_interior(fitted[i]) || !state_->is_interior(other[i]) || !(precision >= 0))
        throw InputError(fmt::format(
            "row {}: a mean must be strictly inside the family's range, and a precision at least 0.", i + 1));
      maps.h(y, mapped[0]);
      maps.h(fitted[i], mapped[1]);
      maps.f(other[i], mapped[2]);
      maps.f(fitted[i], mapped[3]);
      for (std::size_t j = 0; j <= maps.dimension; ++j)
        part[3] += precision * (mapped[0][j] - mapped[1][j]) * (mapped[2][j] - mapped[3][j]);
    }
    const auto total_deviance = [&](std::size_t from, std::size_t to) {
      double* const values = points[3 * width];
      state_->deviances(points.from(from * width), points.from(to * width), values);
      double sum = 0;
      for (std::size_t i = begin; i < end; ++i) sum += data[i].strength * values[i - begin];
      return sum;
    };
    part[0] += total_deviance(0, 2);
    part[1] += total_deviance(0, 1);
    part[2] += total_deviance(1, 2);
  });
  return {sums[0], sums[1], sums[2], sums[3]};
}

}  // namespace conjugo
