#include "fit/structure.h"

#include <cmath>
#include <numbers>

#include "special/blocks.h"

namespace conjugo {

// A factor alone turns the centre by any angle.
Structure::Structure(const FamilyInfo& info, Covariates given)
    : covariates(std::move(given)),
      bends(info.periodic() &&
            (covariates.columns.empty() || !std::ranges::all_of(covariates.columns, &Covariate::is_factor))) {}

Vector Structure::typical() const {
  Vector shares = Vector::Zero(static_cast<Index>(size()));
  double* first = shares.data() + 1;
  for (const Covariate& covariate : covariates.columns) {
    if (!bends && !covariate.shares.empty()) std::copy(covariate.shares.begin() + 1, covariate.shares.end(), first);
    first += covariate.slopes();
  }
  return shares;
}

std::vector<PriorNode> Structure::components_of(const Prior& prior) const {
  std::vector<PriorNode> parts{{{{prior.centre[0]}, prior.strength, prior.precision}, 1}};
  double total = 1;
  for (std::size_t c = 1; c < components; ++c) {
    const double* const offset = &prior.centre[offsets(c)];
    parts.push_back(
        {{{prior.centre[0] + offset[kCentre]}, prior.strength * std::exp(offset[kLogStrength]), prior.precision},
         std::exp(offset[kLogWeight])});
    total += parts.back().weight;
  }
  for (PriorNode& part : parts) part.weight /= total;
  return parts;
}

Prior Structure::with_components(Prior prior, const std::vector<PriorNode>& parts) const {
  prior.centre.resize(offsets(1));
  prior.centre[0] = parts[0].prior.centre[0];
  prior.strength = parts[0].prior.strength;
  for (const auto& [part, weight] : std::span(parts).subspan(1)) {
    prior.centre.insert(prior.centre.end(), {std::log(part.strength / prior.strength), part.centre[0] - prior.centre[0],
                                             std::log(weight / parts[0].weight)});
  }
  return prior;
}

double link_variance(const Family& family, double centre, double strength) {
  const auto at = [&](double link) { return family.unlink({&link, 1})[0]; };
  const double slope = family.info().link == Link::kLog || family.info().link == Link::kRapidity
                           ? (at(centre + 0.01) - at(centre - 0.01)) / 0.02
                           : 1;
  return 1 / (strength * family.maps().metric(at(centre)) * slope * slope);
}

Cells to_shares(std::span<Cells> weights) {
  std::vector<double*> columns(weights.size());
  std::ranges::transform(weights, columns.begin(), [](Cells& weight) { return weight.data(); });
  Cells log_totals(weights[0].size());
  normalise_logs({columns, static_cast<std::size_t>(log_totals.size()), log_totals.data()});
  return log_totals;
}

Cells shares_in(const Family& family, const std::vector<PriorNode>& mixture, In states, std::vector<Cells>& shares) {
  shares.clear();
  for (const auto& [prior, weight] : mixture) {
    BlockColumn values;
    family.log_marginals(prior, states, values.data());
    shares.emplace_back(std::log(weight) + cells_of({values.data(), states.rows}, 0));
  }
  return to_shares(shares);
}

BlockPriors::BlockPriors(const ScalarFamily& family, const Structure& structure)
    : family_(family),
      structure_(structure),
      terms_(structure.components * kTermColumns),
      shares_(structure.components) {}

void BlockPriors::set(const Prior& prior, In design) {
  prior_ = &prior;
  design_ = design;
  components_ = structure_.components_of(prior);
  shifts_ = structure_.covariates.times(design, prior.centre.data() + 1);
}

Out BlockPriors::of(std::size_t component) {
  const Prior& own = components_[component].prior;
  const Out priors = priors_.view(design_.rows);
  auto centres = place_in(priors, RowPriors::kCentre);
  auto log_strengths = place_in(priors, RowPriors::kLogStrength);
  centres = own.centre[0] + shifts_;
  if (structure_.bends && !structure_.covariates.columns.empty()) centres = own.centre[0] + 2 * shifts_.atan();
  log_strengths = std::log(own.strength) + family_.info().strength_power * shifts_;
  if (structure_.size_trend)
    log_strengths += prior_->centre[structure_.trend()] * cells_of(design_, structure_.covariates.columns.size() - 1);
  place_in(priors, RowPriors::kPrecision) = own.precision;
  return priors;
}

Cells BlockPriors::link_slopes() const {
  return structure_.bends ? Cells(2 / (1 + shifts_.square())) : Cells(Cells::Ones(shifts_.size()));
}

void BlockPriors::for_centres(std::size_t component, const std::function<void(Out, double)>& take) {
  if (prior_->spread.empty()) return take(of(component), 1);
  const auto size = static_cast<Index>(prior_->centre.size());
  const Eigen::Map<const Matrix> covariance(prior_->spread.data(), size, size);
  const auto offset = static_cast<Index>(component == 0 ? 0 : structure_.offsets(component) + Structure::kCentre);
  Vector with_centre = covariance.col(0);
  if (component > 0) with_centre += covariance.col(offset);
  const Cells slopes = link_slopes();
  const Cells across = structure_.covariates.times(design_, with_centre.data() + 1);
  const Cells with_shift =
      across +
      (size > 1 ? Cells(slopes * structure_.covariates.form(design_, covariance.data() + size + 1, size)) : across);
  const Cells variances =
      (with_centre[0] + (component > 0 ? with_centre[offset] : 0) + slopes * (across + with_shift)).max(kTiny);

  // Below this share of the prior's own variance, it widens no interval by a thousandth.
  const Out middle = of(component);
  const Prior& own = components_[component].prior;
  const Cells times_strengths = variances * cells_of(middle, RowPriors::kLogStrength).exp();
  const auto matters = times_strengths >= 2e-3 * link_variance(family_, own.centre[0], 1);
  if (!matters.any()) return take(middle, 1);
  take(middle, 2.0 / 3);
  const Cells sd = variances.sqrt();
  // It is a typical group's strength that a node fixes.
  const Vector with_typical = covariance * structure_.typical();
  const Cells with_strength = with_shift - with_typical[0] - (component > 0 ? with_typical[offset] : 0) -
                              structure_.covariates.times(design_, with_typical.data() + 1);
  for (const double z : {-std::numbers::sqrt3, std::numbers::sqrt3}) {
    const Out priors = of(component);
    place_in(priors, RowPriors::kCentre) += matters.select(z * sd, 0);
    place_in(priors, RowPriors::kLogStrength) +=
        matters.select(z * family_.info().strength_power * with_strength / sd, 0);
    take(priors, 1.0 / 6);
  }
}

Cells BlockPriors::mix(In states) {
  for (std::size_t c = 0; c < structure_.components; ++c) {
    family_.row_terms(rows(of(c)), states, terms_.view(states.rows).from(c * kTermColumns));
    shares_[c] = std::log(weight(c)) + cells_of(terms(c), kTermValue);
  }
  if (structure_.components > 1) return to_shares(shares_);
  return std::exchange(shares_[0], Cells::Ones(shares_[0].size()));
}

}  // namespace conjugo
