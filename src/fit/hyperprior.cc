#include "fit/hyperprior.h"

#include <cmath>

namespace conjugo {
namespace {

constexpr double kTrendSd = 1.5;

// A density of direction . x.
void add_along(Expansion& at, const Vector& direction, LogDensity density) {
  at.value += density.value;
  at.gradient += density.slope * direction;
  at.hessian.noalias() += density.curvature * direction * direction.transpose();
}

void add_centre_prior(const ScalarFamily& family, const Vector& to_centre, Expansion& at) {
  std::array<double, Sums::size(3)> cells{};
  const Sums sums{cells, 3};
  family.add_centre_prior({{to_centre.dot(at.x)}}, sums);
  add_along(at, to_centre, {sums.value(), sums.gradient(Sums::kCentre), sums.hessian(Sums::kCentre, Sums::kCentre)});
}

// Independent normal laws on `count` coordinates; or, `with_baseline`, on those and a zero, about a common level.
void add_normal(Expansion& at, Index first, Index count, double sd, bool with_baseline) {
  Matrix information = Matrix::Identity(count, count);
  if (with_baseline) information.array() -= 1 / static_cast<double>(count + 1);
  information /= sd * sd;
  const Vector pull = information * at.x.segment(first, count);
  at.value -= pull.dot(at.x.segment(first, count)) / 2;
  at.gradient.segment(first, count) -= pull;
  at.hessian.block(first, first, count, count) -= information;
}

// Each later component has the first one's hyperprior, and the weights are Dirichlet(2).
void add_components(const Frame& frame, Expansion& at) {
  const Structure& structure = frame.structure;
  const std::vector<PriorNode> parts = structure.components_of(frame.prior_at(at.x));
  const auto total = static_cast<double>(2 * parts.size());
  Vector weights = Vector::Zero(frame.size());
  at.value += 2 * std::log(parts[0].weight);
  for (std::size_t c = 1; c < parts.size(); ++c) {
    const auto place = [&](Structure::Offset offset) {
      return frame.centre() + static_cast<Index>(structure.offsets(c) + offset);
    };
    const Vector own_alpha = Vector::Unit(frame.size(), 0) - Vector::Unit(frame.size(), place(Structure::kLogStrength));
    add_along(at, own_alpha, log_alpha_prior(own_alpha.dot(at.x)));
    add_centre_prior(*frame.family->scalar(),
                     Vector::Unit(frame.size(), frame.centre()) + Vector::Unit(frame.size(), place(Structure::kCentre)),
                     at);

    const double weight = weights[place(Structure::kLogWeight)] = parts[c].weight;
    add_along(at, Vector::Unit(frame.size(), place(Structure::kLogWeight)),
              {2 * std::log(weight), 2 - total * weight, -total * weight});
  }
  add_along(at, weights, {0, 0, total});
}

}  // namespace

LogDensity log_alpha_prior(double alpha) {
  const double a = alpha - std::log(8);
  const double slope = -std::tanh(a / 2);
  return {-std::abs(a) - 2 * std::log1p(std::exp(-std::abs(a))), slope, -(1 - slope * slope) / 2};
}

LogDensity log_precision_prior(const FamilyInfo& info, double precision) {
  if (info.precision_has_units) return {};
  const double rest = 1 / (1 + precision);
  return {-std::log1p(1 / precision), rest, -precision * rest * rest};
}

double slope_prior_sd(const Frame& frame, const Covariate& covariate) {
  const Link link = frame.family->info().link;
  if (link == Link::kGaussian || link == Link::kLine) return kInfinity;
  return frame.structure.bends && !covariate.is_factor() ? 1 : 5;
}

Expansion hyperprior(const Frame& frame, const Vector& x) {
  const Family& family = *frame.family;
  Expansion at = frame.expand(x, [&](const Prior& prior, Sums sums) {
    sums.add(log_precision_prior(family.info(), prior.precision), Sums::kPrecision);
  });
  if (!at.is_finite()) return at;
  Index slope = frame.centre() + 1;
  for (const Covariate& covariate : frame.structure.covariates.columns) {
    add_normal(at, slope, static_cast<Index>(covariate.slopes()), slope_prior_sd(frame, covariate),
               covariate.is_factor());
    slope += static_cast<Index>(covariate.slopes());
  }
  add_along(at, Vector::Unit(frame.size(), 0), log_alpha_prior(x[0]));
  if (family.scalar() != nullptr) add_centre_prior(*family.scalar(), Vector::Unit(frame.size(), frame.centre()), at);
  if (frame.structure.size_trend) add_normal(at, slope, 1, kTrendSd, false);
  if (frame.structure.components > 1) add_components(frame, at);
  return at;
}

Objective with_hyperprior(const Frame& frame, Objective likelihood) {
  return [frame, likelihood = std::move(likelihood)](const Vector& x) {
    const Expansion prior = hyperprior(frame, x);
    Expansion at = likelihood(x);
    at.value += prior.value;
    at.gradient += prior.gradient;
    at.hessian += prior.hessian;
    return at;
  };
}

}  // namespace conjugo
