// The `power` verb. A greater outcome makes a greater parameter likelier under any prior, so a trial succeeds where its
// outcome passes a critical one. That is found by halving, and the chance of passing it is exact.
#include <fmt/format.h>

#include <numeric>

#include "analysis/marginals.h"
#include "api/borrow.h"
#include "api/columns.h"
#include "api/decision_columns.h"
#include "api/model_fit.h"
#include "api/state.h"
#include "conjugo/laws.h"
#include "core/parallel.h"
#include "core/text_column.h"

namespace conjugo {
namespace {

constexpr double kMostOutcomes = 3000;

// An arm of the trial. Its outcome is a count, or the mean of its values.
class Arm {
 public:
  Arm(const Model& prior, const Accumulator& no_rows, double size)
      : fit_(uncertain_fit_of(prior, no_rows)), family_(*fit_.design.family->scalar()), size_(size) {
    for (MemberNodes& nodes : fit_.learned.members) {
      for (PriorNode& node : nodes) node.prior.precision = 1;
    }
  }

  const ScalarFamily& family() const { return family_; }
  double greatest() const { return family_.maps().range.upper * size_; }
  double raw_of(double outcome) const { return family_.info().counts ? outcome / size_ : outcome; }

  Distribution outcomes(double truth) const {
    if (!family_.info().counts) return {"Normal", {truth, 1 / std::sqrt(size_)}};
    return std::isfinite(greatest()) ? Distribution("Binomial", {size_, truth})
                                     : Distribution("Poisson", {size_ * truth});
  }

  // At most a block of outcomes.
  void with_posteriors(std::span<const double> outcomes, const std::function<void(const Law&, Mixtures)>& take) const {
    std::array<BlockColumn, 2> cells;
    std::ranges::transform(outcomes, cells[0].begin(), [&](double outcome) { return raw_of(outcome); });
    cells[1].fill(size_);
    Blocks states(family_.shape().state, outcomes.size());
    family_.lift_points({cells[0].data(), outcomes.size()}, cells[1].data(), states.block(0));
    Posteriors posteriors(family_, *law_, fit_.learned, false);
    take(*law_, posteriors.of(states.block(0), {nullptr, outcomes.size()}, {}, nullptr));
  }

 private:
  WholeFit fit_;
  const ScalarFamily& family_;
  double size_;
  std::unique_ptr<Law> law_ = family_.info().posterior_law({});
};

// The parameter that the rule is about, less the control's, must lie above or below the threshold.
struct Claim {
  double threshold;
  bool is_above;
  double confidence;
};

// For each of a block of control outcomes, its posterior at weighted points. With one arm, the one point is 0.
struct Controls {
  Blocks points;
  Point weights{1};
};

Controls controls_at(const Arm& control, std::span<const double> outcomes) {
  constexpr std::size_t kPoints = 64;
  Controls controls{Blocks(kPoints, outcomes.size()), {}};
  control.with_posteriors(outcomes, [&](const Law& law, Mixtures mixtures) {
    for (std::size_t q = 0; q < kPoints; ++q) {
      const double z = 10 * (static_cast<double>(q) / (kPoints - 1) - 0.5);
      BlockColumn below;
      below.fill(std::erfc(-z / std::numbers::sqrt2) / 2);
      law.quantiles(mixtures, below.data(), false, controls.points.block(0)[q]);
      controls.weights.push_back(std::exp(-z * z / 2) * 10 / (kPoints - 1) / std::sqrt(kTurn));
    }
  });
  return controls;
}

// The greatest outcome on the low side of the rule: that fails to show "above", or that shows "below". `range` holds
// every outcome that could happen.
void find_critical(const Arm& arm, const Controls& controls, const Claim& claim, Range range, std::span<double> low) {
  const bool counts = arm.family().info().counts;
  Point high(low.size(), range.upper + (counts ? 1 : 0));
  Point middle(low.size());
  std::ranges::fill(low, range.lower - (counts ? 1 : 0));
  for (int step = 0; step < (counts ? std::log2(range.upper - range.lower + 2) : 40); ++step) {
    for (std::size_t i = 0; i < low.size(); ++i)
      middle[i] = counts ? std::max(std::floor((low[i] + high[i]) / 2), range.lower) : (low[i] + high[i]) / 2;
    Point belief(low.size());
    arm.with_posteriors(middle, [&](const Law& law, Mixtures mixtures) {
      std::array<BlockColumn, 3> cells;
      for (std::size_t q = 0; q < controls.weights.size(); ++q) {
        for (std::size_t i = 0; i < low.size(); ++i) cells[0][i] = controls.points.at(i, q) + claim.threshold;
        tails_anywhere(arm.family(), law, mixtures, cells[0].data(), cells[1].data(), cells[2].data());
        for (std::size_t i = 0; i < low.size(); ++i)
          belief[i] += controls.weights[q] * cells[claim.is_above ? 2 : 1][i];
      }
    });
    for (std::size_t i = 0; i < low.size(); ++i)
      ((belief[i] > claim.confidence) == claim.is_above ? high[i] : low[i]) = middle[i];
  }
}

Range outcomes_within(const Arm& arm, const Point& truths) {
  return {arm.outcomes(std::ranges::min(truths)).ppf(1e-12)[0], arm.outcomes(std::ranges::max(truths)).isf(1e-12)[0]};
}

struct PowerLines {
  Point truths;
  Point effects;
  Point chances;
  TextColumn kinds;
  std::string boundary;  // in words

  void add(double truth, double effect, double claimed, const Claim& claim, double chance) {
    truths.push_back(truth);
    effects.push_back(effect);
    chances.push_back(std::min(chance, 1.0));
    kinds.append((claim.is_above ? claimed > claim.threshold : claimed < claim.threshold) ? "power" : "type I error");
  }
};

Array chances_beyond(const Distribution& outcomes, const Point& critical, const Claim& claim) {
  return claim.is_above ? outcomes.sf(critical) : outcomes.cdf(critical);
}

PowerLines of_one_arm(const Arm& arm, const Point& truths, const Claim& claim) {
  Controls zero{Blocks(1, 1)};
  zero.points.at(0, 0) = 0;
  Point critical(1);
  const Range range = outcomes_within(arm, truths);
  find_critical(arm, zero, claim, range, critical);
  PowerLines lines;
  for (const double truth : truths)
    lines.add(truth, 0, truth, claim, chances_beyond(arm.outcomes(truth), critical, claim)[0]);
  const double margin = 1e-9 * (range.upper - range.lower);
  if (critical[0] < range.lower + (arm.family().info().counts ? 0 : margin) || critical[0] >= range.upper - margin)
    return lines;
  lines.boundary = arm.family().info().counts
                       ? fmt::format("That takes a count of {} or {}.\n", critical[0] + (claim.is_above ? 1 : 0),
                                     claim.is_above ? "more" : "fewer")
                       : fmt::format("That takes a mean {} {:.4g}.\n", claim.is_above ? "above" : "below", critical[0]);
  return lines;
}

PowerLines of_two_arms(const Arm& control, const Arm& treated, const Point& truths, const Point& effects,
                       const Claim& claim) {
  const Range allowed = control.family().maps().range;
  std::vector<std::pair<double, double>> cases;
  Point treated_truths;
  for (const double effect : effects) {
    for (const double truth : truths) {
      if (!(truth + effect >= allowed.lower && truth + effect <= allowed.upper)) continue;
      cases.emplace_back(truth, effect);
      treated_truths.push_back(truth + effect);
    }
  }
  if (cases.empty()) throw InputError("every true value and effect together leave the family's range.");
  const Range range = outcomes_within(control, truths);
  const double span = range.upper - range.lower;
  const double finest = std::min(control.outcomes(truths[0]).var()[0], treated.outcomes(truths[0]).var()[0]);
  const double step = control.family().info().counts ? std::ceil(span / kMostOutcomes + 1e-9)
                                                     : std::max(std::sqrt(finest) / 2, span / kMostOutcomes);
  Point outcomes(static_cast<std::size_t>(span / step) + 1);
  for (std::size_t i = 0; i < outcomes.size(); ++i) outcomes[i] = range.lower + step * static_cast<double>(i);
  Point critical(outcomes.size());
  const Range treated_range = outcomes_within(treated, treated_truths);
  for_chunks(outcomes.size(), 32, [&](std::size_t begin, std::size_t end) {
    find_critical(treated, controls_at(control, std::span(outcomes).subspan(begin, end - begin)), claim, treated_range,
                  std::span(critical).subspan(begin, end - begin));
  });
  PowerLines lines;
  for (const auto& [truth, effect] : cases) {
    const Array weights = control.outcomes(truth).pdf(outcomes);
    const Array chances = chances_beyond(treated.outcomes(truth + effect), critical, claim);
    const auto [first, last] = std::pair(weights.cells().begin(), weights.cells().end());
    lines.add(truth, effect, effect, claim,
              std::inner_product(first, last, chances.cells().begin(), 0.0) / std::reduce(first, last));
  }
  return lines;
}

// Round values over four sds of the prior and the trial, about the prior's centre and any threshold.
Point truths_about(const Component& prior, const Family& family, double size, std::optional<double> threshold) {
  const double centre = prior.centre[0];
  const double reach = 4 * std::sqrt((1 / prior.strength + 1 / size) / family.maps().metric(centre));
  const Range range = family.maps().range;
  const double low = std::max(std::min(centre, threshold.value_or(centre)) - reach, range.lower);
  const double high = std::min(std::max(centre, threshold.value_or(centre)) + reach, range.upper);
  const double tens = std::pow(10, std::floor(std::log10((high - low) / 8)));
  const double each = (high - low) / 8 / tens >= 5 ? 5 : (high - low) / 8 / tens >= 2 ? 2 : 1;
  Point truths;
  for (auto j = std::llround(std::ceil(low / tens / each)); static_cast<double>(j) * each * tens <= high; ++j) {
    const double truth =
        tens < 1 ? static_cast<double>(j) * each / std::round(1 / tens) : static_cast<double>(j) * each * tens;
    if (range.contains(truth) && truth != threshold) truths.push_back(truth);
  }
  if (threshold && range.contains(*threshold)) truths.insert(std::ranges::upper_bound(truths, *threshold), *threshold);
  return truths;
}

void validate(const PowerOptions& options, const Family& family) {
  require_trial_family(family);
  if (options.above.has_value() == options.below.has_value() ||
      !std::isfinite(options.above.value_or(0) + options.below.value_or(0)))
    throw InputError("give the rule's threshold, with one of --above and --below.");
  validate_threshold(options.above ? options.above : options.below, family);
  if (!(options.confidence > 0 && options.confidence < 1))
    throw InputError("--confidence must lie between 0 and 1, such as 0.95.");
  const Range range = family.maps().range;
  for (const double size : {options.size, options.treated_size.value_or(1)}) {
    if (!(size > 0 && size <= 1e12) || (std::isfinite(range.upper) && size != std::round(size)))
      throw InputError("a size must be above 0 and at most 1e12, and subjects must be whole.");
  }
  if (options.sd && (family.info().counts || !(*options.sd >= 1e-40 && *options.sd <= 1e40)))
    throw InputError("--sd is for normal outcomes, and must be above 0.");
  if (!options.treated_size && (!options.effects.empty() || !options.treated_prior.empty()))
    throw InputError("--effects and --treated-prior need a --treated-size.");
  for (const double truth : options.truths) {
    if (!(truth >= range.lower && truth <= range.upper && std::isfinite(truth)))
      throw InputError(fmt::format("the true value {} lies outside the family's range.", truth));
  }
}

}  // namespace

Answer power(const PowerOptions& options) {
  const Summary none(data_for(options.prior, {.family = options.family, .value = {"outcome"}, .precision = "size"}));
  const Accumulator& no_rows = none.state().accumulator;
  const Family& family = *no_rows.design().family;
  validate(options, family);
  const Model prior = prior_as_model(options.prior, no_rows.design());
  if (!prior.coefficients.empty() || prior.size_trend || prior.spreads)
    throw InputError("power needs one prior for any group, such as borrow gives.");
  const std::optional<double> precision = options.sd ? std::pow(*options.sd, -2) : prior.precision;
  if (!family.info().counts && !precision) throw InputError("give the sd of one value, with --sd.");
  const double unit = family.info().counts ? 1 : precision.value_or(1);
  const Arm arm(prior, no_rows, options.size * unit);
  const Claim claim{options.above.value_or(options.below.value_or(0)), options.above.has_value(), options.confidence};
  const Component whole = merged(prior.components, family);
  if (options.truths.empty() && !(whole.strength > 0))
    throw InputError("a flat prior suggests no true values, so give them with --truths.");
  const Point truths = options.truths.empty()
                           ? truths_about(whole, family, options.size * unit,
                                          options.treated_size ? std::nullopt : std::optional(claim.threshold))
                           : options.truths;

  PowerLines lines;
  if (options.treated_size) {
    const Model vague = options.treated_prior.empty() ? Model{.components = {vague_beside(whole, family, precision)}}
                                                      : prior_as_model({options.treated_prior}, no_rows.design());
    lines = of_two_arms(arm, Arm(vague, no_rows, *options.treated_size * unit), truths,
                        options.effects.empty() ? Point{claim.threshold} : options.effects, claim);
  } else {
    lines = of_one_arm(arm, truths, claim);
  }
  Answer answer{
      {{column_of("truth", lines.truths), column_of("p_success", lines.chances), lines.kinds.finish("kind")}}};
  if (options.treated_size)
    answer.table.columns.insert(answer.table.columns.begin() + 1, column_of("effect", lines.effects));
  answer.account = fmt::format("The trial succeeds if the {} is {} {:g} with a probability over {:g}.\n{}",
                               options.treated_size ? "treated arm's value, less the control arm's," : "value",
                               claim.is_above ? "above" : "below", claim.threshold, claim.confidence, lines.boundary);
  return answer;
}

}  // namespace conjugo
