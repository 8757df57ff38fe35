#include "numerics/density.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/constants.h"
#include "core/parallel.h"

namespace conjugo {
namespace {

constexpr std::size_t kMostPanels = 2000;  // on one side

}  // namespace

Density::Density(BatchFunction log_density, Range range, std::vector<Peak> peaks, double tolerance)
    : log_density_(std::move(log_density)),
      peaks_(std::move(peaks)),
      tolerance_(tolerance),
      chart_(range),
      log_mass_(-kInfinity) {
  std::erase_if(
      peaks_, [&](const Peak& peak) { return !range.contains(peak.x) || !(peak.width > 0 && peak.width < kInfinity); });
  centre_on_highest_peak();
  if (peaks_.empty()) {
    peaks_ = scan_for_peaks(log_density_, range);
    centre_on_highest_peak();
  }
  for (int tries = 0; tries < 4 && !peaks_.empty(); ++tries) {
    sides_ = {march({reference_}, 0, -1), march({reference_}, 0, 1)};
    const double mass = sides_[0].sum + sides_[1].sum;
    log_mass_ = std::isnan(mass) ? kInfinity : reference_ + std::log(mass);
    // So much mass, or so little, shows that the origin is no peak of that width.
    if (mass < 1e4 && mass > 1e-2 * marks_[0].width) break;
    for (Peak& peak : peaks_) peak = climb(log_density_, range, peak);
    centre_on_highest_peak();
  }
}

bool Density::is_proper() const { return std::isfinite(log_mass_); }

double Density::height(double x) const { return value_at(log_density_, x) + std::log(chart_.stretch(x)); }

void Density::centre_on_highest_peak() {
  std::vector<std::pair<double, Peak>> ranked;
  for (const Peak& peak : peaks_) {
    const double log_mass = value_at(log_density_, peak.x) + std::log(peak.width);
    if (std::isfinite(log_mass)) ranked.emplace_back(log_mass, peak);
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  peaks_.clear();
  marks_.clear();
  if (ranked.empty()) return;
  chart_ = RangeMap(range(), ranked[0].second.x, 5 * ranked[0].second.width);
  reference_ = height(ranked[0].second.x);
  for (const auto& [log_mass, peak] : ranked) {
    if (log_mass < ranked[0].first - 60) break;
    peaks_.push_back(peak);
    marks_.push_back({chart_.offset(peak.x), std::clamp(peak.width / chart_.stretch(peak.x), 1e-17, 1.0)});
  }
}

// Lobatto's rule has nodes at both ends, so no jump can hide between panels. The error is the size of the last two
// coefficients of the polynomial through the values.
Density::Panel Density::panel(const Integrand& integrand, double from, double to) const {
  static const LobattoRule kRule = gauss_lobatto(kNodes);
  Panel p{from, to};
  for (std::size_t i = 0; i < kNodes; ++i) p.x[i] = chart_.at(from + (to - from) * kRule.nodes[i]);
  log_density_(p.x, p.values);
  Nodes factors;
  factors.fill(1);
  if (integrand.factor != nullptr) (*integrand.factor)(p.x, factors);
  std::array<double, 2> last{};
  for (std::size_t i = 0; i < kNodes; ++i) {
    const double density = std::exp(p.values[i] - integrand.reference + std::log(chart_.stretch(p.x[i])));
    const double value = p.values[i] = density > 0 ? density * factors[i] : 0;
    p.sum += kRule.weights[i] * value;
    p.size += kRule.weights[i] * std::abs(value);
    for (std::size_t k = 0; k < 2; ++k) last[k] += kRule.last_coefficients[k][i] * value;
  }
  const double length = std::abs(to - from);
  p.sum *= length;
  p.size *= length;
  p.error = length * (std::abs(last[0]) + std::abs(last[1]));
  return p;
}

void Density::refine(const Integrand& integrand, const Panel& whole, double known, int depth, Side& side) const {
  const auto keep = [&](const Panel& part) {
    side.panels.push_back(part);
    side.sum += part.sum;
    side.size += part.size;
  };
  if (!(whole.error > tolerance_ * (known + whole.size)) || depth == 48 || side.panels.size() >= kMostPanels)
    return keep(whole);
  const double middle = (whole.from + whole.to) / 2;
  const Panel first = panel(integrand, whole.from, middle);
  const Panel second = panel(integrand, middle, whole.to);
  // Where halving gains nothing, the error is the noise in the values.
  if (whole.error < 1e-4 * whole.size && std::min(first.error, second.error) > 0.03 * whole.error) {
    keep(first);
    return keep(second);
  }
  refine(integrand, first, known + second.size, depth + 1, side);
  refine(integrand, second, known + first.size, depth + 1, side);
}

// Panels double in length away from a peak, and halve towards one.
double Density::step_from(double t, double direction) const {
  double length = kInfinity;
  for (const Peak& mark : marks_) {
    const double past = direction * (t - mark.x);
    length = std::min(length, 2.5 * mark.width + (past > 0 ? 0.7 * past : -0.5 * past));
  }
  return t + direction * length;
}

// A guide is the density's own side, whose panels the march then follows as far as they go.
Density::Side Density::march(const Integrand& integrand, double from, double direction, const Side* guide) const {
  check_interrupt();
  const double limit = chart_.limit(direction);
  const double known = guide == nullptr && from == 0 ? 0.1 * marks_[0].width : 0;
  Side side;
  for (std::size_t i = 0; direction * (limit - from) > 0; ++i) {
    const bool guided = guide != nullptr && i < guide->panels.size();
    const double next = guided ? guide->panels[i].to : step_from(from, direction);
    const double to = direction * (limit - next) < 0.5 ? limit : next;
    refine(integrand, panel(integrand, from, to), known + side.size, 0, side);
    from = to;
    if (!std::isfinite(side.size)) return side;
    const bool more_to_meet =
        (guided && i + 1 < guide->panels.size()) ||
        std::ranges::any_of(marks_, [&](const Peak& mark) { return direction * (mark.x - to) > 0; });
    if (!more_to_meet &&
        std::abs(side.panels.back().values.back()) * (std::abs(to) + marks_[0].width) <= 1e-18 * side.size)
      return side;
  }
  const Panel last = panel(integrand, limit - 4 * direction, limit);
  const double apart = std::abs(chart_.offset(last.x.back()) - chart_.offset(last.x.front()));
  const double rate = std::log(last.values.front() / last.values.back()) / apart;
  const double value = last.values.back();
  if (value == 0) return side;
  const double past_limit = direction * (from - chart_.offset(last.x.back()));
  side.beyond = rate > 1e-9 ? value / rate * std::exp(-rate * past_limit) : value * kInfinity;
  if (std::abs(value) > 1e-18 * side.size) side.sum += side.beyond;
  return side;
}

// The log of the mass beyond t, on the side away from the origin.
double Density::log_outer_tail(double t) const {
  const double direction = t < 0 ? -1 : 1;
  const Side& side = sides_[t < 0 ? 0 : 1];
  double sum = side.beyond;
  for (auto p = side.panels.rbegin(); p != side.panels.rend() && direction * (p->to - t) > 0; ++p) {
    sum += direction * (p->from - t) >= 0 ? p->sum : panel({reference_}, t, p->to).sum;
  }
  if (sum > 1e-3 * side.sum) return reference_ + std::log(sum) - log_mass_;
  // Panels this far out were accepted for being small, so they have few digits of their own.
  const double own = height(chart_.at(direction * std::min(std::abs(t), std::abs(chart_.limit(direction)))));
  const double reference = std::isfinite(own) ? std::max(own, reference_ + std::log(sum)) : reference_;
  return reference + std::log(march({reference}, t, direction).sum) - log_mass_;
}

double Density::log_tail(double x, bool upper) const {
  if (!range().contains(x)) return std::isnan(x) ? x : (x >= range().upper) == upper ? -kInfinity : 0;
  const double t = chart_.offset(x);
  const double outer = std::min(log_outer_tail(t), 0.0);
  return (t >= 0) == upper ? outer : outer > -1 ? std::log(-std::expm1(outer)) : std::log1p(-std::exp(outer));
}

// Newton's method on the log of the tail, from the panel that holds the quantile.
double Density::quantile(double tail, bool upper) const {
  const double mass = sides_[0].sum + sides_[1].sum;
  if (tail * mass > sides_[upper ? 1 : 0].sum) {
    tail = 1 - tail;
    upper = !upper;
  }
  if (!(tail > 0)) return upper ? range().upper : range().lower;
  const double direction = upper ? 1 : -1;
  const Side& side = sides_[upper ? 1 : 0];
  const double limit = std::abs(chart_.limit(direction));
  if (tail * mass <= side.beyond) {
    const double rate = side.panels.back().values.back() / side.beyond;
    return chart_.at(direction * (limit + std::log(side.beyond / (tail * mass)) / rate));
  }
  Range within{0, limit};
  double distance = 0;
  double inside = 0;
  for (const Panel& p : side.panels) {
    const double share = std::clamp((side.sum - tail * mass - inside) / std::max(p.sum, kTiny), 0.0, 1.0);
    distance = std::abs(std::lerp(p.from, p.to, share));
    inside += p.sum;
    if (share < 1) break;
  }
  for (int steps = 0; steps < 100; ++steps) {
    const double log_here = log_outer_tail(direction * std::max(distance, kTiny));
    const double miss = log_here - std::log(tail);
    (miss > 0 ? within.lower : within.upper) = distance;
    const double next = distance + miss * std::exp(log_here + log_mass_ - height(chart_.at(direction * distance)));
    if (std::abs(miss) < 1e-8 && std::isfinite(next)) return chart_.at(direction * next);
    distance =
        within.contains(next) ? next : std::min((within.lower + within.upper) / 2, 2 * within.lower + marks_[0].width);
    if (within.upper - within.lower <= 1e-15 * within.upper) break;
  }
  return chart_.at(direction * distance);
}

double Density::mean(const BatchFunction& function) const {
  const Integrand integrand{reference_, &function};
  return (march(integrand, 0, -1, sides_.data()).sum + march(integrand, 0, 1, &sides_[1]).sum) /
         (sides_[0].sum + sides_[1].sum);
}

double Density::entropy() const {
  return mean([this](std::span<const double> x, std::span<double> values) {
    log_density_(x, values);
    for (double& value : values) value = log_mass_ - value;
  });
}

Rule Density::rule() const {
  static const LobattoRule kRule = gauss_lobatto(kNodes);
  Rule rule;
  const double mass = sides_[0].sum + sides_[1].sum;
  for (const Side& side : sides_) {
    for (const Panel& p : side.panels) {
      for (std::size_t i = 0; i < kNodes; ++i) {
        const bool is_last = i + 1 == kNodes && &p == &side.panels.back();
        const double weight =
            (kRule.weights[i] * std::abs(p.to - p.from) * p.values[i] + (is_last ? side.beyond : 0)) / mass;
        if (!(weight > 1e-20)) continue;
        rule.nodes.push_back(p.x[i]);
        rule.weights.push_back(weight);
      }
    }
  }
  return rule;
}

}  // namespace conjugo
