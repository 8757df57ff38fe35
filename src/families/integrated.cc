#include "families/integrated.h"

#include <Eigen/Core>
#include <cmath>

#include "core/constants.h"
#include "families/integrated_law.h"
#include "numerics/differences.h"

namespace conjugo {
namespace {

using Pair = Eigen::Vector2d;

// A log marginal likelihood, or a log normaliser, with its derivatives in the coordinates of `Sums`.
struct Terms {
  double value = 0;
  Eigen::Vector3d first = Eigen::Vector3d::Zero();
  Eigen::Matrix3d second = Eigen::Matrix3d::Zero();
};

// The prior's h on the link scale, with its two derivatives, each times the strength.
struct Pull {
  Pair h;
  Pair slope;
  Pair bend;
  Pair f;
};

// Beyond some strength a marginal likelihood is a series in 1 / strength. From its two derivatives there, this gives it
// where 1 / strength has fallen to `share` of that.
Terms extrapolated(Terms at, double share) {
  constexpr Index kAlong = Sums::kStrength;
  const double square = (at.second(kAlong, kAlong) + at.first[kAlong]) / 2;
  const double linear = -at.first[kAlong] - 2 * square;
  at.value += linear * (share - 1) + square * (share * share - 1);
  at.first += (1 - share) * at.second.col(kAlong);
  at.second.row(kAlong) *= share;
  at.second.col(kAlong) *= share;
  at.first[kAlong] = -share * (linear + 2 * square * share);
  at.second(kAlong, kAlong) = share * (linear + 4 * square * share);
  return at;
}

class Integrated final : public ScalarFamily {
 public:
  Integrated(std::shared_ptr<const Family> family, Measure base)
      : family_(std::move(family)), base_(std::move(base)), info_(family_->info()) {
    info_.posterior_law = [this](const IntervalOptions& options) { return integrated_law(*family_, base_, options); };
    info_.predictive = {};
  }

  const FamilyInfo& info() const override { return info_; }
  const Maps& maps() const override { return family_->maps(); }
  Shape shape() const override { return family_->shape(); }
  bool can_estimate_precision() const override { return family_->can_estimate_precision(); }
  std::optional<RowError> first_invalid(In rows) const override { return family_->first_invalid(rows); }
  void lift(In rows, bool common_precision, Out states, double* log_base) const override {
    family_->lift(rows, common_precision, states, log_base);
  }
  void absorb(In states, const double* log_base, double* const* records) const override {
    family_->absorb(states, log_base, records);
  }
  void pool(In states, std::span<double> total) const override { family_->pool(states, total); }
  void raw(In states, Out estimates) const override { family_->raw(states, estimates); }
  void add_precision_terms(double precision, double total_weight, Sums sums) const override {
    family_->add_precision_terms(precision, total_weight, sums);
  }
  void deviances(In x, In mu, double* values) const override { family_->deviances(x, mu, values); }
  void meet(const Prior& prior, In states, Out meetings) const override { family_->meet(prior, states, meetings); }
  Point link(std::span<const double> centre) const override { return family_->link(centre); }
  Point unlink(std::span<const double> centre) const override { return family_->unlink(centre); }

  Pooled pooled(std::span<const double> total) const override {
    Pooled result = family_->pooled(total);
    result.natural_strength = sharp_strength(point_at(result.centre[0])) / 10;
    if (info_.counts) result.size_of_one_event = 1 / link_metric(result.centre[0]);
    return result;
  }

  void log_marginals(const Prior& prior, In states, double* values) const override {
    for_terms(prior, states, false, [&](std::size_t row, const Terms& terms) { values[row] = terms.value; });
  }

  void add_log_marginal(const Prior& prior, In states, const double* copies, bool /*precision_derivatives*/,
                        Sums sums) const override {
    for_terms(prior, states, true, [&](std::size_t row, const Terms& terms) {
      const double count = copies == nullptr ? 1 : copies[row];
      sums.value() += count * terms.value;
      for (Index i = 0; i < 3; ++i) {
        sums.gradient(i) += count * terms.first[i];
        for (Index j = i; j < 3; ++j) sums.hessian(i, j) += count * terms.second(i, j);
      }
    });
  }

  // Jeffreys's prior, which is the default of every built-in family.
  void add_centre_prior(const Prior& prior, Sums sums) const override {
    const double u = prior.centre[0];
    const Expansion at = by_differences([&](const Vector& x) { return std::log(link_metric(x[0])) / 2; },
                                        0.02 * step_at(u))(Vector{{u}});
    sums.add({at.value, at.gradient[0], at.hessian(0, 0)}, Sums::kCentre);
  }

  void posterior(const Prior& prior, In states, Out parameters) const override {
    Scratch scratch(kMetMode + 1);
    const Out met = scratch.view(states.rows);
    meet(prior, states, met);
    std::copy_n(met[kMetMode], met.rows, parameters[0]);
    std::copy_n(met[kMetStrength], met.rows, parameters[1]);
  }

 private:
  double point_at(double link) const { return unlink({&link, 1})[0]; }
  double step_at(double link) const { return info_.link == Link::kLine ? std::max(1.0, std::abs(link) / 100) : 1; }

  double link_metric(double link) const {
    const double x = point_at(link);
    return maps().metric(x) * (info_.link == Link::kLog ? std::pow(RangeMap(maps().range).stretch(x), 2) : 1);
  }

  Pair pair_of(const OwnFamily::Map& map, double x) const {
    Pair values;
    map({&x, 1}, {values.data(), 2});
    return values;
  }

  // The strength at which a law about x is so narrow that the deviance is nearly quadratic over it; 0 if it always is.
  double sharp_strength(double x) const {
    const BatchFunction deviance = deviance_from(*family_, x);
    const double start = 0.01 * std::min(RangeMap(maps().range).stretch(x), maps().periodic ? 1 : kInfinity);
    double near = value_at(deviance, x + (maps().periodic ? 0.01 : start));
    for (int doublings = 1; doublings < 50; ++doublings) {
      const double far = value_at(deviance, x + std::ldexp(maps().periodic ? 0.01 : start, doublings));
      if (!(std::abs(far / (4 * near) - 1) < 0.1)) return near > 0 ? 0.5 / near : 0;
      near = far;
    }
    return 0;
  }

  // log Z of the law with this mode and strength, less the residual. The derivatives are cumulants of the prior's and
  // the data's shares of the exponent.
  Terms integral(const Pull* pull, double mode, double strength, double residual) const {
    const Density law = conjugate_density(*family_, base_, mode, strength, pull == nullptr ? 1e-10 : 1e-7);
    Terms terms{law.is_proper() ? law.log_mass() - residual : kUndefined};
    if (pull == nullptr || !law.is_proper()) return terms;
    const Pair whole = strength > 0 && !std::isnan(mode) ? Pair(strength * pair_of(maps().h, mode)) : Pair::Zero();
    const Pair at_mode = whole.isZero(0) ? Pair::Zero() : pair_of(maps().f, mode);
    const Rule rule = law.rule();
    double bend = 0;
    std::vector<Eigen::Vector3d> slopes(rule.nodes.size());
    for (std::size_t j = 0; j < slopes.size(); ++j) {
      const Pair f = pair_of(maps().f, rule.nodes[j]);
      const double own = pull->h.dot(f - pull->f);
      slopes[j] = -Eigen::Vector3d(own, whole.dot(f - at_mode) + residual - own, pull->slope.dot(f - pull->f));
      terms.first += rule.weights[j] * slopes[j];
      bend -= rule.weights[j] * pull->bend.dot(f - pull->f);
    }
    for (std::size_t j = 0; j < slopes.size(); ++j)
      terms.second += rule.weights[j] * (slopes[j] - terms.first) * (slopes[j] - terms.first).transpose();
    terms.second.diagonal() += Eigen::Vector3d(terms.first[0], terms.first[1], bend);
    terms.second(2, 0) = terms.second(0, 2) += terms.first[2];
    return terms;
  }

  // The two integrals nearly cancel under a strong prior, and their derivatives sooner. So the prior is never stronger
  // than a multiple of the data and of the family's own scale, and the rest is extrapolated.
  template <class Take>
  void for_terms(Prior prior, In states, bool derivatives, Take take) const {
    const double link = prior.centre[0];
    const double centre = point_at(link);
    const double size = prior.precision * *std::max_element(states[0], states[0] + states.rows);
    const double most = (derivatives ? 300 : 1e5) * std::max({size, sharp_strength(centre), kTiny});
    const double share = most / prior.strength;
    prior.strength = std::min(prior.strength, most);

    std::optional<Pull> pull;
    if (derivatives || share < 1) {
      const Path h = [&](double t) { return Vector(prior.strength * pair_of(maps().h, point_at(link + t))); };
      pull = {h(0), derivative(h, 0.3 * step_at(link)), derivative(h, 0.3 * step_at(link), 2),
              pair_of(maps().f, centre)};
    }
    const Pull* const wanted = pull ? &*pull : nullptr;
    const Terms before = integral(wanted, centre, prior.strength, 0);
    Scratch scratch(kMetMode + 1);
    const Out met = scratch.view(states.rows);
    if (!std::isnan(before.value)) meet(prior, states, met);
    for (std::size_t row = 0; row < states.rows; ++row) {
      const Terms after = std::isnan(before.value)
                              ? before
                              : integral(wanted, met[kMetMode][row], met[kMetStrength][row], met[kMetResidual][row]);
      const Terms terms{after.value - before.value, after.first - before.first, after.second - before.second};
      take(row, share < 1 ? extrapolated(terms, share) : terms);
    }
  }

  std::shared_ptr<const Family> family_;
  Measure base_;
  FamilyInfo info_;
};

}  // namespace

std::shared_ptr<const Family> integrated_family(std::shared_ptr<const Family> family, Measure base) {
  return std::make_shared<Integrated>(std::move(family), std::move(base));
}

}  // namespace conjugo
