// The default method: integrate over the hyperparameters on a grid in alpha, reduced as far as the data allow.
#include <algorithm>
#include <cmath>

#include "fit/hyperprior.h"
#include "fit/learn.h"
#include "fit/scan.h"
#include "fit/slices.h"
#include "numerics/quadrature.h"

namespace conjugo {
namespace {

Expansion climb(const Frame& frame, const Groups& groups, const Vector& from, double tolerance) {
  const Objective posterior = with_hyperprior(frame, marginal_likelihood(frame, groups));
  const Objective rescaled = [&](const Vector& x) { return to_variance_scale(posterior(from_variance_scale(x))); };
  NewtonOptions options = frame.newton(0, tolerance);
  options.first_positive = true;
  return from_variance_scale(maximise(rescaled, rescaled(to_variance_scale(from)), options));
}

// The peaks of the joint posterior that carry mass, highest first. A large table is scanned on a small subsample, and
// each peak is then climbed on a 64th of it and on all. Two passes over all usually suffice: the first step leaves the
// peak within a tenth of a standard error, and the second leaves nothing.
std::vector<Expansion> find_peaks(const Problem& problem) {
  const Frame& frame = problem.frame;
  const std::size_t rows = problem.groups.terms();
  std::vector<Groups> levels;
  const std::size_t least = std::max(kSmallTable / 2, kGroupsToASlope * frame.structure.covariates.slopes());
  if (rows > 2 * least) levels.push_back(subsample(problem.groups, least, problem.seed));
  if (rows / 64 > 2 * least)
    levels.push_back(subsample(problem.groups, std::min(rows / 64, 32 * kSmallTable), problem.seed));
  levels.push_back(problem.groups);
  if (levels.front().total_size == 0) levels = {problem.groups};

  Scan scan = scan_strengths(problem, with_hyperprior(frame, marginal_likelihood(frame, levels.front())),
                             {.step = 1.5, .extra_depth = 2});
  std::vector<Expansion> peaks = std::move(scan.peaks);
  if (peaks.empty()) peaks.push_back(scan.rises_to_the_end ? scan.highest : scan.lowest);
  const double tolerance = std::clamp(1e-7 * problem.survey.groups, 1e-4, 0.05);
  for (Expansion& peak : peaks) {
    for (const Groups& level : levels) {
      const Expansion next = climb(frame, level, peak.x, tolerance);
      if (&level == &levels.back() || (next.is_finite() && frame.contains(next.x, 20))) peak = next;
    }
    if (!peak.is_finite()) peak.value = -kInfinity;
  }
  std::ranges::sort(peaks, std::greater(), &Expansion::value);
  require_maximum(frame, peaks.front());
  const double top = peaks.front().value;
  const double top_alpha = peaks.front().x[0];
  const double sd = ridge_along(peaks.front(), 0).sd;
  const auto adds_nothing = [&](const Expansion& peak) {
    return peak.value < top - 20 || std::abs(peak.x[0] - top_alpha) < sd;
  };
  peaks.erase(std::remove_if(peaks.begin() + 1, peaks.end(), adds_nothing), peaks.end());
  return peaks;
}

// On a large table the likelihood is nearly quadratic in xi, and the grid then needs no further pass. Two passes, well
// out on either side, check that it is.
std::optional<Objective> quadratic_stand_in(const Frame& frame, const Objective& likelihood, const Expansion& peak) {
  if (!is_narrow(frame, peak, 1, 0.02)) return std::nullopt;
  Objective stand_in = [model = quadratic(to_variance_scale(likelihood(peak.x)))](const Vector& x) {
    return from_variance_scale(model(to_variance_scale(x)));
  };
  const Expansion rescaled = to_variance_scale(peak);
  const Ridge ridge = ridge_along(rescaled, 0);
  if (!std::isfinite(ridge.sd)) return std::nullopt;
  const double allowed = 0.01 / std::min(ridge_along(peak, 0).sd, 1.0);
  for (const double distance : {2.5 * ridge.sd, -std::min(2.5 * ridge.sd, 0.95 * rescaled.x[0])}) {
    const Vector x = from_variance_scale(Vector(rescaled.x + distance * ridge.direction));
    if (!(std::abs(stand_in(x).value - likelihood(x).value) < allowed)) return std::nullopt;
  }
  return stand_in;
}

// The number of nodes that holds an interval's ends to about 1e-3 of a posterior sd; 0 for the whole grid.
std::size_t nodes_needed(const Problem& problem, const Expansion& mode, double sd) {
  if (problem.survey.groups < 30) return 0;
  if (sd <= 0.1) return 2;
  if (sd <= 0.2) return 3;
  if (sd <= 0.4) return 5;
  // A large table leaves alpha this uncertain in two ways. Either its groups are all nearly pooled, and a few nodes
  // will do; or only a few of them carry information, and it is a small table in disguise.
  const bool pooled = problem.survey.greatest_size < problem.frame.reference_size * std::exp(-mode.x[0]);
  return problem.groups.terms() > kSmallTable && pooled && is_narrow(problem.frame, mode, 1, 0.05) ? 8 : 0;
}

// The Gauss rule of the grid's law of the root of a typical group's 1 - shrinkage, in which posteriors are smooth.
// That root is kept as its distance from 0 or from 1, whichever is nearer.
std::vector<Slice> reduce(const Frame& frame, const Objective& posterior, const std::vector<Slice>& grid,
                          std::size_t size) {
  const bool near_one = grid.front().peak.x[0] > 0;
  const double log_total = log_total_mass(grid);
  Rule law;
  for (const Slice& slice : grid) {
    const double log_root = -std::log1p(std::exp(-slice.peak.x[0])) / 2;
    law.nodes.push_back(near_one ? std::expm1(log_root) : std::exp(log_root));
    law.weights.push_back(std::exp(slice.log_mass - log_total));
  }
  const Rule rule = gauss_rule_of(law, size);
  std::vector<Slice> slices;
  for (std::size_t i = 0; i < size; ++i) {
    const double alpha = -std::log(std::expm1(-2 * (near_one ? std::log1p(rule.nodes[i]) : std::log(rule.nodes[i]))));
    const auto nearest =
        std::ranges::min_element(grid, {}, [&](const Slice& s) { return std::abs(s.peak.x[0] - alpha); });
    slices.push_back(slice_at(frame, posterior, nearest->peak, 0, alpha));
    slices.back().scale(std::log(rule.weights[i]) - slices.back().log_mass);
  }
  return slices;
}

// Two moments cannot follow the skew that a poorly known centre gives a posterior. Each centre can be a member of its
// own where the prior is wide enough to bridge the gaps between them: the sum of 1 - shrinkage over the groups is the
// ratio of its variance to the centre's. Where it is not, the posterior is the centre's own, and nearly conjugate.
bool keeps_centres_apart(const Problem& problem, const Slice& slice) {
  // It takes ten to twenty times as long. Among many groups, only rare events leave the centre so uncertain and so
  // skewed.
  const std::size_t most_rows = problem.frame.family->info().counts ? 4 * kSmallTable : kBlockRows;
  if (problem.groups.terms() > most_rows || problem.frame.first_gaussian() == problem.frame.centre()) return false;
  if (is_narrow(problem.frame, slice.peak, problem.frame.centre(), 0.2)) return false;
  const double size = problem.survey.total_size / problem.survey.groups;
  return problem.survey.total_size / (size + problem.frame.reference_size * std::exp(-slice.peak.x[0])) > 0.4;
}

// As a rule, one member per slice. A poorly known precision makes posteriors heavy-tailed, so then there is one per
// precision too; the centre's skew then shows beside those tails only on a log link.
std::vector<MemberNodes> to_members(const Problem& problem, const std::vector<Slice>& slices, bool merge_all) {
  const Frame& frame = problem.frame;
  const double log_total = log_total_mass(slices);
  std::vector<MemberNodes> members;
  for (const Slice& slice : slices) {
    const bool by_precision = !frame.known_precision && ridge_along(slice.peak, 1).sd > 2 * kOneMemberSd;
    const bool by_centre =
        (!by_precision || frame.family->info().link == Link::kLog) && keeps_centres_apart(problem, slice);
    bool starts_member = !merge_all || members.empty();
    for (PriorNode& node : to_nodes(frame, slice, log_total)) {
      if (starts_member || by_centre ||
          (by_precision && node.prior.precision != members.back().back().prior.precision)) {
        members.emplace_back();
      }
      members.back().push_back(std::move(node));
      starts_member = false;
    }
  }
  // Together these hold too little to move a quantile.
  std::erase_if(members, [](const MemberNodes& nodes) {
    return std::ranges::all_of(nodes, [](const PriorNode& node) { return node.weight < 1e-7; });
  });
  return members;
}

}  // namespace

Learned learn_bayes(const Problem& problem) {
  const Frame& frame = problem.frame;
  const std::vector<Expansion> peaks = find_peaks(problem);
  const Expansion& peak = peaks.front();
  if (peaks.size() == 1 && ridge_along(peak, 0).sd <= kPlugInSd) {
    const Prior mode = frame.prior_at(peak.x, frame.covariance_at(peak, frame.centre()));
    return {.mode = mode, .log_marginal = peak.value - hyperprior(frame, peak.x).value, .members = {{{mode, 1}}}};
  }

  Objective likelihood = marginal_likelihood(frame, problem.groups);
  if (peaks.size() == 1 && problem.groups.terms() > kSmallTable) {
    likelihood = quadratic_stand_in(frame, likelihood, peak).value_or(likelihood);
  }
  const Objective posterior = with_hyperprior(frame, likelihood);

  // The mode of alpha with the rest integrated out. It differs from the joint one by about 1 / groups.
  Expansion mode = peak;
  if (problem.groups.terms() <= kSmallTable) {
    const Objective marginal = with_volume(frame, posterior, 1);
    const Expansion found = maximise(marginal, marginal(peak.x), frame.newton(0, 1e-6));
    if (found.is_finite()) mode = found;
  }
  const double sd = ridge_along(mode, 0).sd;

  WalkOptions options{.step = 0.7 * std::min(sd, 1.0)};
  for (const Expansion& other : peaks) {
    options.step = std::min(options.step, 0.7 * ridge_along(other, 0).sd);
    options.must_reach_low = std::min(options.must_reach_low, other.x[0]);
    options.must_reach_high = std::max(options.must_reach_high, other.x[0]);
  }
  options.step = std::max(options.step, (options.must_reach_high - options.must_reach_low) / 500);
  std::vector<Slice> slices = walk(frame, posterior, posterior(mode.x), 0, options);
  const std::size_t size = peaks.size() == 1 ? nodes_needed(problem, mode, sd) : 0;
  if (size > 0 && size < slices.size()) slices = reduce(frame, posterior, slices, size);

  return {.mode = frame.prior_at(mode.x),
          .log_marginal = likelihood(mode.x).value,
          .members = to_members(problem, slices, size > 0 && sd <= kOneMemberSd)};
}

}  // namespace conjugo
