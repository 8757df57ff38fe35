// An uncertain centre is given this family's own law, whose concentration is the prior's `spread`. A group's likelihood
// is then taken at its mean deviance from that law. This is exact where the strength is very small or very large, and
// as the dimension grows; the Laplace approximation fails in all three.
#include "families/manifold.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "core/constants.h"
#include "core/parallel.h"
#include "families/manifold-inl.h"

namespace conjugo {
namespace {

namespace geometry = HWY_NAMESPACE::on_manifold;
using Coordinates = Eigen::Map<Eigen::VectorXd>;
using ConstCoordinates = Eigen::Map<const Eigen::VectorXd>;

ConstCoordinates point(std::span<const double> x) { return {x.data(), std::ssize(x)}; }

void gather(In block, std::size_t row, std::span<double> cells) {
  for (std::size_t j = 0; j < cells.size(); ++j) cells[j] = block[j][row];
}

}  // namespace

ManifoldFamily::ManifoldFamily(Manifold manifold, std::size_t value_columns)
    : manifold_(manifold),
      values_(value_columns),
      coordinates_(manifold.dimension + (manifold.is_sphere ? 1 : 0)),
      maps_(manifold_maps(manifold.is_sphere, manifold.dimension,
                          [this](std::span<const double> x) { return link(x); })) {}

// The law's table takes milliseconds, which a list of the families must not pay.
const RadialLaw& ManifoldFamily::law() const {
  std::call_once(tabulated_, [this] { with_threads(1, [this] { law_ = radial_law(manifold_); }); });
  return *law_;
}

ManifoldFamily::Spread ManifoldFamily::spread_at(double concentration) const {
  std::array<double, (1 + RadialLaw::kColumns) * kBlockRows> cells;
  const Out block{cells.data(), 1};
  block[0][0] = concentration;
  law().normalise(block, block.from(1));
  return {block[1][0], block[2][0], block[3][0]};
}

ManifoldFamily::Spread ManifoldFamily::centre_law(const Prior& prior) const {
  return prior.spread.empty() ? Spread{0, 1, 0} : spread_at(prior.spread[0]);
}

double ManifoldFamily::deviance(std::span<const double> a, std::span<const double> b) const {
  if (manifold_.is_sphere) return (point(a) - point(b)).squaredNorm() / 2;
  return geometry::hyperbolic_deviance<double>([&](std::size_t j) { return a[j]; }, b);
}

// Adds other_length h(other) to length h(centre), and gives the residual.
double ManifoldFamily::add(double& length, std::span<double> centre, double other_length,
                           std::span<const double> other) const {
  if (other_length == 0) return 0;
  if (length == 0) std::ranges::copy(other, centre.begin());
  const double apart = deviance(centre, other);
  const double own = length;
  length = own + other_length;
  if (apart == 0) return 0;
  Coordinates sum(centre.data(), std::ssize(centre));
  length = manifold_.is_sphere ? (own * sum + other_length * point(other)).norm()
                               : geometry::combined(-1, own, other_length, apart);
  if (length > 0) sum = own / length * sum + other_length / length * point(other);
  return geometry::residual_of(own, other_length, apart, length);
}

double ManifoldFamily::add_state(std::span<double> total, In states, std::size_t row, std::span<double> scratch) const {
  gather(states.from(kCentre), row, scratch);
  total[kSize] += states[kSize][row];
  return add(total[kLength], total.subspan(kCentre, coordinates_), states[kLength][row], scratch);
}

std::string_view ManifoldFamily::place(std::span<const double> values, std::span<double> point) const {
  std::ranges::copy(values, point.begin());
  return {};
}

void ManifoldFamily::values_of(std::span<const double> point, std::span<double> values) const {
  std::ranges::copy(point, values.begin());
}

std::optional<RowError> ManifoldFamily::first_invalid(In rows) const {
  std::vector<double> values(values_);
  std::vector<double> unused(coordinates_);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    if (auto error = out_of_range(rows, row, values_)) return error;
    gather(rows.from(kValueColumn), row, values);
    if (const std::string_view rule = place(values, unused); !rule.empty())
      return RowError{row, kValueColumn + values_ - 1, rule};
  }
  return std::nullopt;
}

void ManifoldFamily::lift(In rows, bool common_precision, Out states, double* log_base) const {
  std::vector<double> values(values_);
  std::vector<double> centre(coordinates_);
  Scratch scratch(RadialLaw::kColumns);
  const Out own = scratch.view(rows.rows);
  if (log_base != nullptr && !common_precision) law().normalise(rows.from(kPrecisionColumn), own);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    states[kSize][row] = states[kLength][row] = rows[kWeightColumn][row] * rows[kPrecisionColumn][row];
    gather(rows.from(kValueColumn), row, values);
    place(values, centre);
    for (std::size_t j = 0; j < coordinates_; ++j) states[kCentre + j][row] = centre[j];
    if (log_base == nullptr) continue;
    log_base[row] =
        common_precision || states[kSize][row] == 0 ? 0 : -rows[kWeightColumn][row] * own[RadialLaw::kLogZ][row];
  }
}

void ManifoldFamily::absorb(In states, const double* log_base, double* const* records) const {
  std::vector<double> scratch(coordinates_);
  const std::size_t width = shape().state;
  for (std::size_t row = 0; row < states.rows; ++row) {
    double* const ledger = records[row] + width;
    const double residual = add_state({records[row], width}, states, row, scratch);
    ledger[kRowsColumn] += 1;
    if (log_base == nullptr) continue;
    ledger[kResidualColumn] += residual;
    ledger[kLogBaseColumn] += log_base[row];
  }
}

void ManifoldFamily::pool(In states, std::span<double> total) const {
  std::vector<double> scratch(coordinates_);
  for (std::size_t row = 0; row < states.rows; ++row) add_state(total, states, row, scratch);
}

// A law in p dimensions is diffuse up to a concentration of about p.
Pooled ManifoldFamily::pooled(std::span<const double> total) const {
  return {.centre = {total.begin() + kCentre, total.end()},
          .natural_strength = static_cast<double>(manifold_.dimension)};
}

void ManifoldFamily::raw(In states, Out estimates) const {
  std::vector<double> centre(coordinates_);
  std::vector<double> values(values_);
  for (std::size_t row = 0; row < states.rows; ++row) {
    gather(states.from(kCentre), row, centre);
    values_of(centre, values);
    const bool defined = states[kLength][row] > 1e-13 * states[kSize][row];
    for (std::size_t j = 0; j < values_; ++j) estimates[j][row] = defined ? values[j] : kUndefined;
  }
}

std::vector<double> ManifoldFamily::link(std::span<const double> centre) const {
  std::vector<double> result(coordinates_);
  if (!place(centre, result).empty()) result[0] = kUndefined;
  return result;
}

std::vector<double> ManifoldFamily::unlink(std::span<const double> centre) const {
  std::vector<double> values(values_);
  values_of(centre, values);
  return values;
}

// Second derivatives come from differences.
void ManifoldFamily::add_precision_terms(double precision, double total_weight, Sums sums) const {
  const Spread row = spread_at(precision);
  sums.value() -= total_weight * row.log_z;
  sums.gradient(Sums::kPrecision) += total_weight * precision * row.gap;
}

manifold::Meetings ManifoldFamily::compare(const Prior& prior, In states, const double* copies,
                                           std::span<double> sums) const {
  return meet_on_manifold(
      {manifold_, law(), prior, spread_at(prior.strength), centre_law(prior), states, copies, sums});
}

void ManifoldFamily::log_marginals(const Prior& prior, In states, double* values) const {
  std::copy_n(compare(prior, states).log_marginal.data(), states.rows, values);
}

void ManifoldFamily::add_centre_sums(const Prior& prior, In states, const double* copies,
                                     std::span<double> sums) const {
  compare(prior, states, copies, sums);
}

// The slope of the likelihood in h(centre) is the weighted sum of the groups' own h. The centre moves to its direction,
// and its length is the concentration of the centre's law. That sum is taken apart along and across the centre.
CentreStep ManifoldFamily::step_centre(Prior& prior, std::span<const double> sums, bool integrate) const {
  const double sign = manifold_.sign();
  const Spread before = centre_law(prior);
  const double was = prior.spread.empty() ? 0 : prior.spread[0];
  CentreStep step{sums[kValue] + before.log_z + was * before.gap, sums[kStrengthSlope], sums[kPrecisionSlope]};

  Coordinates centre(prior.centre.data(), std::ssize(prior.centre));
  const double along = sums[kWeight] - sign * sums[kWeightedDeviance];
  const Eigen::VectorXd across = point(sums.subspan(kPull)) + sign * sums[kWeightedDeviance] * centre;
  double across_squared = across.squaredNorm();
  if (const double radius = centre.norm(); !manifold_.is_sphere && radius > 0) {
    const double outward = across.dot(centre) / radius;
    across_squared = (across - outward / radius * centre).squaredNorm() + outward * outward / (1 + radius * radius);
  }
  const double length = std::sqrt(std::max(along * along + sign * across_squared, 1e-16 * along * along));
  if (length > 1e-14 * sums[kWeight]) {
    centre = along / length * centre + across / length;
    if (manifold_.is_sphere) centre.normalize();
    step.move = across_squared / length + (along < 0 ? length : 0);
  }
  if (integrate) {
    prior.spread = {length};
    step.move += was > 0 || length == 0
                     ? std::pow((length - was) / (1 + length), 2) * static_cast<double>(manifold_.dimension)
                     : 1;
  }
  return step;
}

// A node's posterior has a mean h of some length along some centre. The estimate is the direction of their sum. About
// it, each member is taken for the law with the same mean deviance.
void ManifoldFamily::estimate(std::span<const MemberNodes> members, In shares, In states, EstimateColumns out,
                              Out mixtures) const {
  const double sign = manifold_.sign();
  std::vector<const PriorNode*> nodes;
  std::vector<const double*> share_of_node;
  for (std::size_t j = 0; j < members.size(); ++j) {
    for (const PriorNode& node : members[j]) nodes.push_back(&node);
    share_of_node.resize(nodes.size(), shares[j]);
  }

  // Per node: the length of the centre's own mean, then for each group the posterior's length over its total, and gap.
  std::vector<Spread> centres;
  std::vector<double> scales(nodes.size() * states.rows);
  std::vector<double> gaps(scales.size());
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const Prior& prior = nodes[n]->prior;
    const manifold::Meetings m = compare(prior, states);
    const Spread centre = centres.emplace_back(centre_law(prior));
    for (std::size_t row = 0; row < states.rows; ++row) {
      const double total = m.total[row];
      const double lost = std::pow(prior.strength / total, 2) * centre.gap * (1 + centre.length);
      const double length = m.posterior(RadialLaw::kLength)[row];
      scales[row * nodes.size() + n] = length / total;
      gaps[row * nodes.size() + n] =
          m.posterior(RadialLaw::kGap)[row] + length * lost / (1 + std::sqrt(std::max(1 - sign * lost, 0.0)));
    }
  }

  std::vector<double> own(coordinates_);
  std::vector<double> mean(coordinates_);
  std::vector<double> values(values_);
  std::vector<double> lengths(nodes.size());
  std::vector<double> modes(nodes.size() * coordinates_);
  const auto mode_of = [&](std::size_t n) { return std::span(modes).subspan(n * coordinates_, coordinates_); };
  for (std::size_t row = 0; row < states.rows; ++row) {
    gather(states.from(kCentre), row, own);
    double mean_length = 0;
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      const Prior& prior = nodes[n]->prior;
      std::ranges::copy(prior.centre, mode_of(n).begin());
      lengths[n] = prior.strength * centres[n].length;
      add(lengths[n], mode_of(n), prior.precision * states[kLength][row], own);
      lengths[n] *= scales[row * nodes.size() + n];
      add(mean_length, mean, nodes[n]->weight * share_of_node[n][row] * lengths[n], mode_of(n));
    }
    values_of(mean, values);
    for (std::size_t j = 0; out.estimate != nullptr && j < values_; ++j) {
      out.estimate[j * out.stride + row] = mean_length > 1e-12 ? values[j] : kUndefined;
    }
    for (std::size_t j = 0, n = 0; j < members.size(); ++j) {
      double weight = 0;
      double length = 0;
      double gap = 0;
      for (const PriorNode& node : members[j]) {
        const double turned = lengths[n] > 0 ? lengths[n] * deviance(mode_of(n), mean) : 0;
        weight += node.weight;
        length += node.weight * (lengths[n] - sign * turned);
        gap += node.weight * (gaps[row * nodes.size() + n++] + turned);
      }
      const Out member = mixtures.from(Mixtures::kColumns * j);
      member[0][row] = weight * shares[j][row];
      member[1][row] = length / weight;
      member[2][row] = gap / weight;
    }
  }
}

VectorFamily::Estimator ManifoldFamily::estimator(const IntervalOptions& options) const {
  return [this, caps = law().caps(options)](std::span<const MemberNodes> members, In shares, In states,
                                            EstimateColumns out) {
    Scratch scratch(Mixtures::kColumns * members.size());
    const Out mixtures = scratch.view(states.rows);
    estimate(members, shares, states, out, mixtures);
    if (out.radius == nullptr) return;
    for (std::size_t j = 0; j < members.size(); ++j) {
      const Out member = mixtures.from(Mixtures::kColumns * j);
      law().concentration_for(member.from(1), out.radius);
      std::copy_n(out.radius, states.rows, member[2]);
    }
    caps({mixtures, members.size()}, out.radius);
    for (double& radius : std::span(out.radius, states.rows)) radius *= radius_unit();
  };
}

}  // namespace conjugo
