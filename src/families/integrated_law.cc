#include "families/integrated_law.h"

#include <fmt/format.h>

#include <cmath>

#include "conjugo/error.h"
#include "core/constants.h"
#include "core/text.h"
#include "laws/shortest.h"
#include "numerics/roots.h"

namespace conjugo {
namespace {

// One row's mixture.
struct Mixture {
  double centre = 0;
  Point weights;
  std::vector<Density> members;

  template <class Term>
  double average(Term term) const {
    double sum = 0;
    for (std::size_t j = 0; j < members.size(); ++j) sum += weights[j] * term(members[j]);
    return sum;
  }

  double tail(double x, bool upper) const {
    return average([&](const Density& member) { return std::exp(member.log_tail(x, upper)); });
  }

  double quantile(double aim, bool upper) const {
    const Density& heaviest = members[std::ranges::max_element(weights) - weights.begin()];
    const double start = heaviest.quantile(aim, upper);
    if (members.size() == 1 || !heaviest.range().contains(start)) return start;
    const double width = heaviest.peaks()[0].width;
    const RangeMap chart(heaviest.range(), start, 5 * width);
    const auto miss = [&](double t) {
      const double log_ratio = std::log(tail(chart.at(t), upper) / aim);
      return std::abs(log_ratio) < 1e-9 ? 0 : upper ? -log_ratio : log_ratio;
    };
    return chart.at(solve_increasing(miss, 0, std::min(0.2 * width / chart.stretch(start), 0.5),
                                     {chart.limit(-1), chart.limit(1)}));
  }
};

class IntegratedLaw final : public Law {
 public:
  IntegratedLaw(const Family& family, const Measure& base, const IntervalOptions& options)
      : family_(family),
        base_(base),
        options_(options),
        follows_loss_(family.maps().has_dual && !conjugate_density(family, base, kUndefined, 0).is_proper()) {}

  void collapse(Mixtures mixtures, Out parameters) const override {
    for (std::size_t row = 0; row < mixtures.block.rows; ++row)
      std::tie(parameters[0][row], parameters[1][row]) = collapsed(mixtures, row);
  }

  void describe(Mixtures mixtures, double* estimate, double* sd) const override {
    for (std::size_t row = 0; row < mixtures.block.rows; ++row) {
      if (estimate != nullptr) estimate[row] = collapsed(mixtures, row).first;
      if (sd != nullptr) sd[row] = sd_of(mixture(mixtures, row));
    }
  }

  void interval(Mixtures mixtures, double* lower, double* upper) const override {
    if (options_.shortest) shortest_interval(*this, mixtures, options_.level, lower, upper);
    for (std::size_t row = 0; row < mixtures.block.rows; ++row) {
      const Mixture law = options_.shortest ? Mixture() : mixture(mixtures, row);
      for (double* const end : {lower, upper}) {
        if (end == nullptr) continue;
        if (!options_.shortest) end[row] = law.quantile((1 - options_.level) / 2, end == upper);
        end[row] = family_.maps().wrapped(end[row]);
      }
    }
  }

  void log_density(Mixtures mixtures, const double* x, double* values) const override {
    for (std::size_t row = 0; row < mixtures.block.rows; ++row) {
      values[row] = std::log(
          mixture(mixtures, row).average([&](const Density& member) { return std::exp(member.log_density(x[row])); }));
    }
  }

  void tails(Mixtures mixtures, const double* x, double* lower, double* upper) const override {
    for (std::size_t row = 0; row < mixtures.block.rows; ++row) {
      const Mixture law = mixture(mixtures, row);
      lower[row] = law.tail(x[row], false);
      upper[row] = law.tail(x[row], true);
    }
  }

  void quantiles(Mixtures mixtures, const double* tail, bool upper, double* x) const override {
    for (std::size_t row = 0; row < mixtures.block.rows; ++row)
      x[row] = mixture(mixtures, row).quantile(tail[row], upper);
  }

 private:
  // Under the loss J(mu) L(mu, e) of a base d eta / J, the Bayes estimate averages theta with the weight J. A proper
  // base is a belief and no loss, and its J would give all the weight to the least likely member.
  double loss_weight(double centre) const {
    const Maps& maps = family_.maps();
    if (!follows_loss_ || !maps.range.contains(centre)) return 1;
    return std::exp(std::log(maps.eta_slope(centre) / maps.h_at({&centre, 1})[1]) - base_.log_density(centre));
  }

  // The centre is the direction of the members' weighted mean of h. A law's mean deviance from its centre is 1 / (2
  // strength) to first order, and the strength is the one that keeps it.
  std::pair<double, double> collapsed(Mixtures mixtures, std::size_t row) const {
    const auto cell = [&](std::size_t j, std::size_t column) {
      return mixtures.block[Mixtures::kColumns * j + column][row];
    };
    if (mixtures.members == 1) return {cell(0, 1), cell(0, 2)};
    const std::size_t width = family_.shape().state;
    Blocks members(2 + width, mixtures.members);
    for (std::size_t j = 0; j < mixtures.members; ++j) {
      members.at(j, 1) = std::isnan(cell(j, 1)) ? RangeMap(family_.maps().range).at(0) : cell(j, 1);
      members.at(j, 0) = cell(j, 0) * loss_weight(members.at(j, 1));
    }
    Point total(width);
    for (std::size_t b = 0; b < members.blocks(); ++b) {
      const Out block = members.block(b);
      family_.lift_points(block.from(1), block[0], block.from(2));
      family_.pool(block.from(2), total);
    }
    Scratch scratch(width + 1);
    const Out sum = scratch.view(1);
    for (std::size_t j = 0; j < width; ++j) sum[1 + j][0] = total[j];
    family_.raw(sum.from(1), sum);
    const double centre = sum[0][0];
    if (std::isnan(centre)) return {centre, 0};
    double spread = 0;
    for (std::size_t b = 0; b < members.blocks(); ++b) {
      const Out block = members.block(b);
      deviance_to(family_, centre)({block[1], block.rows}, {block[2], block.rows});
      for (std::size_t i = 0; i < block.rows; ++i)
        spread += cell(b * kBlockRows + i, 0) * (2 * block[2][i] + 1 / cell(b * kBlockRows + i, 2));
    }
    return {centre, 1 / spread};
  }

  Mixture mixture(Mixtures mixtures, std::size_t row) const {
    Mixture law{collapsed(mixtures, row).first};
    if (std::isnan(law.centre)) law.centre = RangeMap(family_.maps().range).at(0);
    for (std::size_t j = 0; j < mixtures.members; ++j) {
      const In member = mixtures.block.from(Mixtures::kColumns * j);
      law.weights.push_back(member[0][row]);
      law.members.push_back(conjugate_density(family_, base_, member[1][row], member[2][row],
                                              mixtures.members == 1 ? 1e-10 : 1e-6, law.centre));
      if (!law.members.back().is_proper()) {
        throw InputError(
            fmt::format("under the base {}, the posterior with mode {:.6g} and strength {:.6g} is not proper. Give the "
                        "prior more strength.",
                        quote(base_.name), member[1][row], member[2][row]));
      }
    }
    return law;
  }

  // On a circle, the circular standard deviation.
  double sd_of(const Mixture& law) const {
    const auto mean = [&](const Function& function) {
      return law.average([&](const Density& member) { return member.mean(function); });
    };
    if (const Maps& maps = family_.maps(); maps.periodic) {
      const double radian = (maps.range.upper - maps.range.lower) / kTurn;
      const double sine = mean([&](double x) { return std::sin((x - law.centre) / radian); });
      const double gap = mean([&](double x) { return 2 * std::pow(std::sin((x - law.centre) / radian / 2), 2); });
      return radian * std::sqrt(-std::log1p(std::max(sine * sine - gap * (2 - gap), -1.0)));
    }
    const double origin = law.members[0].peaks()[0].x;
    const double shift = mean([&](double x) { return x - origin; });
    const double square = mean([&](double x) { return (x - origin) * (x - origin); });
    return square < kInfinity ? std::sqrt(square - shift * shift) : kInfinity;
  }

  const Family& family_;
  const Measure& base_;
  IntervalOptions options_;
  bool follows_loss_;
};

}  // namespace

std::unique_ptr<Law> integrated_law(const Family& family, const Measure& base, const IntervalOptions& options) {
  return std::make_unique<IntegratedLaw>(family, base, options);
}

}  // namespace conjugo
