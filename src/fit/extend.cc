#include "fit/extend.h"

#include <fmt/format.h>

#include <cmath>

#include "conjugo/error.h"
#include "core/parallel.h"
#include "fit/extremes.h"
#include "fit/hyperprior.h"
#include "fit/learn.h"
#include "fit/state_grid.h"
#include "numerics/factors.h"

namespace conjugo {
namespace {

// Gains in log likelihood. A component costs what AIC charges; on a large table, where it also costs time, more.
constexpr double kComponentCost = 3;
constexpr double kLargeComponentCost = 8;
constexpr double kWorthAPass = 4.5;  // on a subsample

// A peak of the hyperparameters' posterior.
struct Candidate {
  Frame frame;
  Expansion peak;
  double likelihood = -kInfinity;  // or there is no such peak

  Prior prior() const { return frame.prior_at(peak.x); }
};

// A `guide` is a sample that stands for the groups.
Candidate climb(const Frame& frame, const Groups& groups, const Prior& from, const Groups* guide = nullptr,
                double tolerance = 0.02) {
  const auto posterior_of = [&](const Groups& some) {
    return with_hyperprior(frame, marginal_likelihood(frame, some));
  };
  const Objective posterior = posterior_of(groups);
  const Expansion start = posterior(frame.coordinates_of(from));
  const NewtonOptions options = frame.newton(0, tolerance);
  Candidate found{frame, guide != nullptr && groups.terms() > 4 * guide->terms()
                             ? maximise(posterior, posterior_of(*guide), start, options)
                             : maximise(posterior, start, options)};
  if (found.peak.is_finite() && frame.contains(found.peak.x, 20) && std::isfinite(log_information(found.peak, 0)))
    found.likelihood = found.peak.value - hyperprior(frame, found.peak.x).value;
  return found;
}

// The best of adding a wide component, and of splitting each one in two. The groups are at hand.
Candidate grown(const Candidate& from, const Groups& groups) {
  Frame frame = from.frame;
  ++frame.structure.components;
  const std::vector<PriorNode> parts = from.frame.structure.components_of(from.prior());
  std::vector starts(1 + parts.size(), parts);
  PriorNode wide = *std::ranges::min_element(parts, {}, [](const PriorNode& part) { return part.prior.strength; });
  for (PriorNode& part : starts[0]) part.prior.strength *= 1.5;
  wide.prior.strength = wide_strength(frame, wide.prior);
  wide.weight /= 12;
  starts[0].push_back(wide);
  for (std::size_t c = 0; c < parts.size(); ++c) {
    PriorNode& half = starts[1 + c][c];
    const double sd = std::sqrt(link_variance(*frame.family, half.prior.centre[0], half.prior.strength));
    const double step = 0.85 * (frame.is_quadratic(frame.centre()) ? sd : std::min(sd, 1.7));
    half = {{{half.prior.centre[0] - step},
             std::max(3 * half.prior.strength, half.prior.strength * sd / step),
             half.prior.precision},
            half.weight / 2};
    starts[1 + c].push_back(PriorNode(half));
    starts[1 + c].back().prior.centre[0] += 2 * step;
  }
  std::vector<Candidate> peaks(starts.size());
  for_chunks(starts.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
    peaks[i] = climb(frame, groups, frame.structure.with_components(from.prior(), starts[i]));
  });
  Candidate best;
  for (Candidate& next : peaks) {
    if (std::isfinite(next.likelihood) && (std::isinf(best.likelihood) || next.peak.value > best.peak.value))
      best = std::move(next);
  }
  return best;
}

// The posterior is taken for Gaussian. Each uncertain direction of the strengths, weights and precision gets two nodes,
// and the uncertainty that they leave in the centres is each node's spread.
std::vector<MemberNodes> nodes_about(const Candidate& mode, bool apart) {
  const Frame& frame = mode.frame;
  Matrix covariance = symmetric_inverse(-mode.peak.hessian);
  std::vector<Index> shapes;
  for (Index i = 0; i < frame.size(); ++i) {
    if (i < frame.centre() || !frame.structure.moves_centre(i - frame.centre())) shapes.push_back(i);
  }
  const Axes axes = eigen_axes(covariance(shapes, shapes));
  const Vector sds = axes.values.cwiseMax(0).cwiseSqrt();
  const Index count = (sds.array() > kOneMemberSd).count();
  const Matrix steps = covariance(Eigen::indexing::all, shapes) * axes.vectors.rightCols(count) *
                       sds.tail(count).cwiseInverse().asDiagonal();
  covariance -= steps * steps.transpose();

  const auto squared_reach = static_cast<double>(std::max<Index>(count, 3));
  std::vector<MemberNodes> members;
  const auto add = [&](const Vector& x, double weight) {
    if (weight == 0) return;
    if (members.empty() || (apart && sds.maxCoeff() > 4 * kOneMemberSd)) members.emplace_back();
    members.back().push_back({frame.prior_at(x, covariance), weight});
  };
  add(mode.peak.x, 1 - static_cast<double>(count) / squared_reach);
  for (Index j = 0; j < count; ++j) {
    for (const double side : {-1.0, 1.0})
      add(mode.peak.x + side * std::sqrt(squared_reach) * steps.col(j), 0.5 / squared_reach);
  }
  return members;
}

// A large table is searched on a subsample, and only what shows there is fitted to all of it.
class Search {
 public:
  Search(const Problem& problem, const Learned& plain)
      : problem_(problem),
        sample_size_(problem.frame.family->info().own
                         ? kBlockRows
                         : std::max(kSmallTable, 4 * kGroupsToASlope * problem.frame.structure.covariates.slopes())),
        is_large_(problem.groups.terms() > 2 * sample_size_),
        groups_(is_large_ ? problem.groups : at_hand(problem.groups)),
        sample_(is_large_ ? subsample(groups_, sample_size_, problem.seed) : groups_),
        on_sample_(climb(problem.frame, sample_, plain.mode)),
        chosen_(is_large_ ? Candidate{problem.frame, {problem.frame.coordinates_of(plain.mode)}, plain.log_marginal}
                          : on_sample_) {}

  // BIC, for two parameters.
  void try_trend(bool forced) {
    const Covariate log_size = log_size_of(*sample_.states, sample_.copies.get());
    Frame frame = problem_.frame;
    frame.structure.covariates.columns.push_back(log_size);
    frame.structure.size_trend = true;
    const Groups sample = log_size.scale > 0.01 ? with_trend(sample_, log_size) : sample_;
    if (!(log_size.scale > 0.01) || frame.structure.covariates.first_redundant(*sample.design, *sample.states) ==
                                        &frame.structure.covariates.columns.back()) {
      if (forced)
        throw InputError("--size-trend on needs groups that differ in size, and no covariate that is its log.");
      return;
    }
    Prior start = chosen_.prior();
    start.centre.resize(frame.structure.size());
    const Candidate on_sample = climb(frame, sample, start);
    Candidate found = on_sample;
    Groups groups = sample;
    Groups quick = sample;
    if (is_large_ && std::isfinite(found.likelihood)) {
      if (!forced && !(on_sample.likelihood - on_sample_.likelihood > kWorthAPass)) return;
      groups = with_trend(groups_, log_size);
      quick = near(on_sample, groups);
      found = climb(frame, quick, on_sample.prior());
    }
    if (forced && std::isinf(found.likelihood)) throw InputError("these groups cannot support a size trend.");
    if (!forced && !(found.likelihood - chosen_.likelihood > std::log(problem_.survey.groups))) return;
    trend_gain_ = found.likelihood - chosen_.likelihood;
    chosen_ = std::move(found);
    on_sample_ = on_sample;
    groups_ = groups;
    levels_ = {quick};
    sample_ = sample;
  }

  void try_components(std::optional<std::size_t> wanted) {
    std::vector<Groups> levels;  // each is climbed from the peak of the one before
    if (is_large_) {
      const Extreme extreme = extremes_under(chosen_);
      if (!wanted && !shows_one_more(extreme, on_sample_)) return;
      levels.push_back(extreme.with_others(2 * sample_size_, problem_.seed));
      if (const std::size_t more = std::min(groups_.terms() / 8, 32 * kSmallTable); more > 4 * sample_size_)
        levels.push_back(extreme.with_others(more, problem_.seed));
    }
    levels.push_back(groups_);
    const double cost = groups_.terms() > 4 * kSmallTable ? kLargeComponentCost : kComponentCost;
    const double single = chosen_.likelihood;
    Candidate last = chosen_;
    double best = 0;
    for (std::size_t components = 2; components <= wanted.value_or(3); ++components) {
      // Among very many groups a further component nearly always gains a little, and moves no interval for it.
      if (!wanted && components > 2 && groups_.terms() > 16 * sample_size_ &&
          !shows_one_more(extremes_under(last), climb(last.frame, sample_, last.prior())))
        break;
      last = grown(last, levels.front());
      std::vector<Groups> quick = levels;
      for (std::size_t j = 1; j < levels.size() && std::isfinite(last.likelihood); ++j) {
        quick[j] = near(last, levels[j]);
        // What is left to gain along a ridge seldom changes the choice of peak.
        const double tolerance = std::max(0.02, 1e-5 * static_cast<double>(levels[j].terms()));
        Candidate next = climb(last.frame, quick[j], last.prior(), &quick[j - 1], tolerance);
        if (std::isfinite(next.likelihood) || j + 1 == levels.size()) last = std::move(next);
      }
      if (wanted && std::isinf(last.likelihood)) refuse_components(*wanted);
      const double net = last.likelihood - single - cost * static_cast<double>(components - 1);
      if (wanted || net > best) {
        best = net;
        chosen_ = last;
        levels_ = std::move(quick);
        mixture_gain_ = last.likelihood - single;
      }
      if (!wanted && !(net > -cost / 2)) break;
    }
  }

  // A path along a ridge magnifies rounding, and a stand-in has its own error. Only at the peak for the groups
  // themselves do the rows' order and their shards leave no trace.
  void climb_to_peak() {
    const Structure& structure = chosen_.frame.structure;
    const bool is_mixture = structure.components > 1;
    if (!is_mixture && !(structure.size_trend && is_gridded(chosen_))) return;
    const Groups* const guide = levels_.size() > 1 ? &levels_[levels_.size() - 2] : nullptr;
    const auto climb_on = [&](const Groups& groups) {
      Candidate peak = climb(chosen_.frame, groups, chosen_.prior(), guide, is_gridded(chosen_) ? 1e-11 : 1e-8);
      if (std::isinf(peak.likelihood)) return;
      (is_mixture ? mixture_gain_ : trend_gain_) += peak.likelihood - chosen_.likelihood;
      chosen_ = std::move(peak);
    };
    if (levels_.back().stand_in) climb_on(levels_.back());
    groups_.stand_in = nullptr;
    climb_on(groups_);
  }

  std::optional<Learned> result() const {
    const Structure& structure = chosen_.frame.structure;
    if (!structure.size_trend && structure.components == 1) return std::nullopt;
    return Learned{.mode = chosen_.prior(),
                   .log_marginal = chosen_.likelihood,
                   .members = nodes_about(chosen_, groups_.terms() <= kSmallTable),
                   .structure = structure,
                   .mixture = structure.components_of(chosen_.prior()),
                   .trend_gain = trend_gain_,
                   .mixture_gain = mixture_gain_};
  }

 private:
  bool is_gridded(const Candidate& fit) const {
    return StateGrid::suits(*fit.frame.family, fit.frame.structure, problem_.survey.groups);
  }

  // With a stand-in for priors near this one, where the table repays it.
  Groups near(const Candidate& fit, const Groups& groups) const {
    if (!is_gridded(fit)) return groups;
    const Learned learned{.mode = fit.prior(), .structure = fit.frame.structure};
    return with_stand_in(*fit.frame.family, groups, &learned);
  }

  Extreme extremes_under(const Candidate& fit) const {
    return {fit.frame, {.mode = fit.prior(), .structure = fit.frame.structure}, groups_, sample_size_ / 4};
  }

  bool shows_one_more(const Extreme& extreme, const Candidate& on_sample) const {
    return extreme.least_gain() >= kWorthAPass ||
           (std::isfinite(on_sample.likelihood) &&
            grown(on_sample, sample_).likelihood - on_sample.likelihood > kWorthAPass);
  }

  const Problem& problem_;
  std::size_t sample_size_;
  bool is_large_;
  Groups groups_;
  Groups sample_;
  std::vector<Groups> levels_;  // on which `chosen_` was climbed; the last stands for all the groups
  Candidate on_sample_;
  Candidate chosen_;
  double trend_gain_ = 0;
  double mixture_gain_ = 0;
};

}  // namespace

void refuse_components(std::size_t components) {
  throw InputError(fmt::format(
      "these groups cannot support {} components. Ask for fewer, or leave --components at auto.", components));
}

Learned extend(const Problem& problem, Learned plain, const Extensions& wanted) {
  const bool chooses = problem.survey.groups >=
                       static_cast<double>(kChooseFrom + kGroupsToASlope * problem.frame.structure.covariates.slopes());
  const bool trend = wanted.size_trend.value_or(chooses);
  const bool mixture = wanted.components ? *wanted.components > 1 : chooses;
  if (problem.frame.family->vector() != nullptr)
    return mixture ? extend_vectors(problem, std::move(plain), wanted.components) : plain;
  if (!trend && !mixture) return plain;
  Search search(problem, plain);
  if (trend) search.try_trend(wanted.size_trend.has_value());
  if (mixture) search.try_components(wanted.components);
  search.climb_to_peak();
  return search.result().value_or(std::move(plain));
}

}  // namespace conjugo
