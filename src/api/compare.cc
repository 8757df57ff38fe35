// The `compare` verb.
#include <fmt/format.h>

#include <mutex>
#include <numeric>

#include "analysis/chances.h"
#include "analysis/joint.h"
#include "api/account.h"
#include "api/choices.h"
#include "api/columns.h"
#include "api/model_fit.h"
#include "api/prior.h"
#include "api/results.h"
#include "api/state.h"
#include "conjugo/decisions.h"
#include "core/label.h"

namespace conjugo {
namespace {

constexpr std::size_t kMostCompared = 100'000;

// The groups to compare, in the order asked for, and the control's place among them.
struct Chosen {
  std::vector<std::size_t> groups;
  std::optional<std::size_t> control;
  std::string control_name;
};

Chosen chosen_from(const Accumulator& data, const CompareOptions& options) {
  const std::vector<Column> labels = data.labels();
  std::vector<std::string> names(Table{labels}.rows());
  for (const Column& column : labels) {
    const auto add = [&](const auto& cells) {
      for (std::size_t i = 0; i < names.size(); ++i)
        names[i] += fmt::format("{}{}", &column == labels.data() ? "" : ":", cells[i]);
    };
    std::visit(add, column.cells);
  }
  std::string buffer;
  const auto find = [&](const std::string& name) {
    return choose(clean_label(name, buffer), names, "there is no group");
  };
  Chosen chosen{std::vector<std::size_t>(options.groups.empty() ? names.size() : 0)};
  std::iota(chosen.groups.begin(), chosen.groups.end(), 0);
  for (const std::string& name : options.groups) {
    if (std::ranges::count(chosen.groups, find(name)) > 0)
      throw InputError(fmt::format("--groups names {} twice.", quote(name)));
    chosen.groups.push_back(find(name));
  }
  if (!options.control.empty()) {
    chosen.control = std::ranges::find(chosen.groups, find(options.control)) - chosen.groups.begin();
    if (chosen.control == chosen.groups.size()) chosen.groups.push_back(find(options.control));
  } else if (chosen.groups.size() == 2) {
    chosen.control = 1;
  }
  if (chosen.groups.size() < 2) throw InputError("a comparison needs at least two groups.");
  if (chosen.groups.size() > kMostCompared)
    throw InputError(fmt::format("at most {} are compared at once. Name some with --groups, or use rank.",
                                 count_of(kMostCompared, "group")));
  if (chosen.control) chosen.control_name = names[chosen.groups[*chosen.control]];
  return chosen;
}

class Comparison {
 public:
  Comparison(const WholeFit& fit, const Chosen& chosen, const CompareOptions& options)
      : design_(fit.design),
        info_(fit.design.family->info()),
        chosen_(chosen),
        draws_(std::clamp<std::size_t>(10'000'000 / (chosen.groups.size() * design_.value.size()), 1000, 200'000)),
        tail_((1 - options.fit.results.level) / 2),
        sign_(options.lowest_is_best ? -1 : 1),
        means_(chosen.groups.size()),
        best_(draws_, {-kInfinity, 0}) {
    if (!has_order() && !chosen.control)
      throw InputError("directions have no best, so name a --control, or two --groups.");
    for (const std::string& name : names()) cells_.emplace_back(name, Point(chosen.groups.size(), kUndefined));
    const Joint joint(fit, draws_, options.fit.seed);
    if (chosen.control) {
      joint.draw({&chosen.groups[*chosen.control], 1}, 1,
                 [&](std::size_t /*first*/, std::size_t /*count*/, std::span<double> values) {
                   control_.assign(values.begin(), values.end());
                 });
    }
    joint.draw(chosen.groups, 0, [&](std::size_t first, std::size_t count, std::span<double> values) {
      const std::size_t each = values.size() / count;
      for (std::size_t i = first; i < first + count; ++i)
        take(i, i == chosen_.control ? std::span(control_) : values.subspan((i - first) * each, each));
    });
  }

  std::size_t draws() const { return draws_; }

  void add_to(Table& table) {
    for (auto& [name, cells] : cells_) table.columns.push_back(column_of(name, std::move(cells)));
    if (!has_order()) return;
    Point chances(means_.size());
    double best = 0;
    for (const auto& [value, line] : best_) {
      chances[line] += 1;
      best += value / static_cast<double>(draws_);
    }
    for (double& chance : chances) chance /= static_cast<double>(draws_);
    for (double& mean : means_) mean = std::max(best - mean, 0.0);
    table.columns.insert(table.columns.end(),
                         {column_of("p_best", std::move(chances)), column_of("expected_loss", std::move(means_))});
  }

 private:
  bool has_order() const { return !info_.periodic() && !info_.has_radius(); }
  bool has_ratio() const { return has_order() && design_.family->maps().range.lower >= 0; }

  std::vector<std::string> names() const {
    if (!chosen_.control) return {};
    std::vector<std::string> all;
    const auto add = [&](const std::string& name) { all.insert(all.end(), {name, name + "_lower", name + "_upper"}); };
    if (!info_.has_radius()) {
      all.emplace_back("p_greater");
      add("difference");
    }
    if (has_ratio()) add("ratio");
    if (!has_order()) add(info_.link == Link::kHyperboloid ? "distance" : "angle");
    return all;
  }

  void take(std::size_t line, std::span<const double> values) {
    if (has_order()) {
      means_[line] = sign_ * std::reduce(values.begin(), values.end()) / static_cast<double>(draws_);
      const std::scoped_lock lock(guard_);
      for (std::size_t s = 0; s < draws_; ++s) best_[s] = std::max(best_[s], std::pair(sign_ * values[s], line));
    }
    if (!chosen_.control || line == chosen_.control) return;
    auto column = cells_.begin();
    Point gaps(draws_);
    // The median, since a ratio may have no mean.
    const auto describe = [&](double unit, bool by_mean) {
      const double mean = std::reduce(gaps.begin(), gaps.end()) / static_cast<double>(draws_);
      for (const double share : {0.5, tail_, 1 - tail_}) {
        const auto place = gaps.begin() + std::lround(share * static_cast<double>(draws_ - 1));
        std::ranges::nth_element(gaps, place);
        (column++)->second[line] = unit * (by_mean && share == 0.5 ? mean : *place);
      }
    };
    if (info_.has_radius()) {
      distances(values, gaps);
      return describe(design_.units.empty() ? 1 : design_.turn / kTurn, true);
    }
    std::ranges::transform(values, control_, gaps.begin(), std::minus());
    if (info_.periodic()) unwrap(gaps);
    const auto is_ahead = [&](double gap) { return (info_.periodic() ? std::remainder(gap, kTurn) : gap) > 0; };
    const auto ties = static_cast<double>(std::ranges::count(gaps, 0));
    (column++)->second[line] =
        (static_cast<double>(std::ranges::count_if(gaps, is_ahead)) + ties / 2) / static_cast<double>(draws_);
    describe(design_.unit(), true);
    if (has_ratio()) {
      std::ranges::transform(values, control_, gaps.begin(),
                             [](double own, double other) { return std::max(own, kTiny) / std::max(other, kTiny); });
      describe(1, false);
    } else if (info_.periodic()) {
      for (double& gap : gaps) gap = std::abs(std::remainder(gap, kTurn));
      describe(design_.unit(), true);
    }
  }

  // To within half a turn of their mean direction.
  static void unwrap(Point& angles) {
    const Eigen::Map<Eigen::ArrayXd> all(angles.data(), std::ssize(angles));
    const double middle = std::atan2(all.sin().sum(), all.cos().sum());
    for (double& angle : angles) angle = middle + std::remainder(angle - middle, kTurn);
  }

  void distances(std::span<const double> values, Point& gaps) const {
    const std::size_t width = design_.value.size();
    Scratch scratch(2 * width + 1);
    for (std::size_t first = 0; first < draws_; first += kBlockRows) {
      const Out pairs = scratch.view(std::min(kBlockRows, draws_ - first));
      for (std::size_t cell = 0; cell < pairs.rows * width; ++cell) {
        pairs[cell % width][cell / width] = values[first * width + cell];
        pairs[width + cell % width][cell / width] = control_[first * width + cell];
      }
      design_.family->deviances(pairs, pairs.from(width), pairs[2 * width]);
      for (std::size_t i = 0; i < pairs.rows; ++i) gaps[first + i] = distance_at(*design_.family, pairs[2 * width][i]);
    }
  }

  const Design& design_;
  const FamilyInfo& info_;
  const Chosen& chosen_;
  std::size_t draws_;
  double tail_;
  double sign_;
  Point control_;
  std::vector<std::pair<std::string, Point>> cells_;
  Point means_;
  std::vector<std::pair<double, std::size_t>> best_;  // of each draw, and whose it is
  std::mutex guard_;
};

Fit compare_groups(const Accumulator& data, const CompareOptions& options, const Chosen& chosen) {
  const WholeFit fit = options.prior.is_given() ? uncertain_fit_of(prior_as_model(options.prior, data.design()), data)
                                                : learned_fit(data, options.fit).first;
  Comparison comparison(fit, chosen, options);
  const bool has_radius = data.design().family->info().has_radius();
  ResultOptions results{.level = options.fit.results.level, .columns = {"raw", "estimate"}};
  for (const char* name : has_radius ? std::vector{"radius"} : std::vector{"lower", "upper"})
    results.columns.emplace_back(name);
  Fit result{.groups = estimates_of(fit, results)};
  for (Column& column : result.groups.columns) column = gathered(column, chosen.groups);
  comparison.add_to(result.groups);
  result.account =
      fmt::format("Compared {}{}, by {} from their joint posterior.\n", count_of(std::ssize(chosen.groups), "group"),
                  chosen.control ? ", each against " + quote(chosen.control_name) : "",
                  count_of(static_cast<std::int64_t>(comparison.draws()), "draw"));
  if (!options.prior.is_given() && fit.learned.plug_in) result.notices.push_back(plug_in_notice(options.fit.method));
  return result;
}

}  // namespace

void validate(const CompareOptions& options, const Summary& summary) {
  const Design& design = summary.state().accumulator.design();
  validate(options.fit, summary);
  if (design.keyed && design.by.empty()) throw InputError("a comparison needs at least two groups.");
  if (const FamilyInfo& info = design.family->info();
      info.link == Link::kSimplex || (info.periodic() && !info.angular()))
    throw InputError(fmt::format("two groups of the {} family have no one difference.", info.name));
  if (options.prior.is_given()) prior_as_model(options.prior, design);
}

Fit compare(const Summary& summary, const CompareOptions& options) {
  validate(options, summary);
  const Accumulator& data = summary.state().accumulator;
  require_rows(data);
  const Chosen chosen = chosen_from(data, options);
  return with_labels(
      data, options.fit.results.threads, [&] { return compare_groups(data, options, chosen); }, chosen.groups);
}

}  // namespace conjugo
