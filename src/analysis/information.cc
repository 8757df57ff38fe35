// The information in a value, in a function of it, and in a sum of several.
#include "conjugo/information.h"

#include <cmath>
#include <numeric>

#include "analysis/scored_law.h"
#include "core/constants.h"
#include "numerics/roots.h"

namespace conjugo {
namespace {

using Score = std::function<Vector(double)>;

constexpr double kMostCounts = 1e5;

Function at_theta(const SamplingModel& model, const Point& theta) {
  if (!model.log_density || theta.empty()) throw InputError("the model needs a log density and a parameter.");
  return [&model, theta](double x) { return model.log_density(x, theta); };
}

Score score_of(const SamplingModel& model, const Point& theta) {
  return [&model, at = to_vector(theta)](double x) {
    return Vector(jacobian([&](const Vector& moved) { return Vector{{model.log_density(x, to_point(moved))}}; }, at,
                           steps_for(at))
                      .transpose());
  };
}

// Consecutive counts about the mode, until they are negligible.
Rule counts_of(const Function& log_probability, Range range) {
  const auto falls = [&](double x) {
    return x >= range.upper || log_probability(std::floor(x) + 1) < log_probability(std::floor(x)) ? 1.0 : -1.0;
  };
  const double mode =
      std::round(solve_increasing(falls, 0, 1, {std::max(range.lower, -1e15), std::min(range.upper, 1e15)}));
  const double top = log_probability(mode);
  double first = mode;
  while (first > range.lower && mode - first <= kMostCounts && log_probability(first - 1) > top - 45) --first;
  Rule law;
  for (std::int64_t step = 0; first + static_cast<double>(step) <= range.upper; ++step) {
    const double count = first + static_cast<double>(step);
    const double log_share = log_probability(count) - top;
    if (count > mode && !(log_share > -45)) break;
    if (count - first > kMostCounts || !std::isfinite(top))
      throw InputError("the law spreads over more than 100,000 counts, or is not proper.");
    law.nodes.push_back(count);
    law.weights.push_back(std::exp(log_share));
  }
  const double total = std::reduce(law.weights.begin(), law.weights.end());
  for (double& weight : law.weights) weight /= total;
  return law;
}

Rule rule_of(const SamplingModel& model, const Point& theta) {
  return model.discrete ? counts_of(at_theta(model, theta), model.range)
                        : scored_law(at_theta(model, theta), nullptr, model.range).density().rule();
}

// The mean score given a statistic that is smooth, or constant, on each of a few pieces of the range.
class GivenStatistic {
 public:
  GivenStatistic(const ScoredLaw& law, const Function& statistic)
      : law_(law), statistic_(statistic), density_(law.density()), parameters_(law.score(law.peak.x).size()) {
    for (int i = -500; i <= 500; ++i)
      grid_.push_back(density_.quantile(1 / (1 + std::exp(std::abs(6.9 * std::sinh(i / 230.0)))), i > 0));
    // With its turning points in the grid, no two roots share a cell.
    const Point plain = grid_;
    for (std::size_t i = 1; i + 1 < plain.size(); ++i) {
      const double rise = statistic(plain[i + 1]) - statistic(plain[i]);
      if (rise * (statistic(plain[i]) - statistic(plain[i - 1])) < 0)
        grid_.push_back(least_between([&](double x) { return rise * statistic(x); }, {plain[i - 1], plain[i + 1]}));
    }
    std::ranges::sort(grid_);
    std::ranges::transform(grid_, std::back_inserter(values_), statistic);
  }

  Matrix covariance() {
    const auto mean = [&](const Function& function) { return density_.mean(function); };
    Matrix result(parameters_, parameters_);
    Vector centre(parameters_);
    for (Index a = 0; a < parameters_; ++a) centre[a] = mean([&](double x) { return 1e-3 + at(x)[a]; }) - 1e-3;
    for (Index a = 0; a < parameters_; ++a) {
      for (Index b = 0; b <= a; ++b)
        result(a, b) = result(b, a) =
            mean([&](double x) { return 1e-3 + (at(x)[a] - centre[a]) * (at(x)[b] - centre[b]); }) - 1e-3;
    }
    return result;
  }

 private:
  double step_at(double x) const {
    return 1e-7 * std::min(law_.peak.width + std::abs(x - law_.peak.x),
                           RangeMap(law_.range, law_.peak.x, kLargest).stretch(x));
  }

  const Vector& at(double x) {
    const double value = statistic_(x);
    const bool is_flat = statistic_(x + step_at(x)) == value || statistic_(x - step_at(x)) == value;
    auto [entry, is_new] = (is_flat ? atoms_ : points_).try_emplace(is_flat ? value : x);
    if (is_new) entry->second = is_flat ? on_atom(value, x) : across_roots(value, x);
    return entry->second;
  }

  // The atom's stretches of the range are integrated one by one, so that a short one is not missed.
  Vector on_atom(double value, double x) const {
    Point known = grid_;
    known.insert(std::ranges::upper_bound(known, x), x);
    Vector sum = Vector::Zero(parameters_);
    double mass = 0;
    const auto edge = [&](double inside, double outside) {
      return std::lerp(
          inside, outside,
          solve_increasing(
              [&](double share) { return statistic_(std::lerp(inside, outside, share)) == value ? -1.0 : 1.0; }, 0, 1,
              {0, 1}));
    };
    for (std::size_t i = 0; i < known.size(); ++i) {
      if (statistic_(known[i]) != value) continue;
      const std::size_t first = i;
      while (i + 1 < known.size() && statistic_(known[i + 1]) == value) ++i;
      const Range stretch{first == 0 ? law_.range.lower : edge(known[first], known[first - 1]),
                          i + 1 == known.size() ? law_.range.upper : edge(known[i], known[i + 1])};
      if (!(stretch.upper - stretch.lower > 10 * step_at(x))) continue;
      const Density part(
          in_batches(law_.log_density), stretch,
          {{(known[first] + known[i]) / 2, std::min(law_.peak.width, (stretch.upper - stretch.lower) / 4)}});
      const Rule rule = part.is_proper() ? part.rule() : Rule();
      const double share = std::exp(part.log_mass());
      for (std::size_t j = 0; j < rule.nodes.size(); ++j) sum += share * rule.weights[j] * law_.score(rule.nodes[j]);
      mass += share;
    }
    return mass > 0 ? Vector(sum / mass) : law_.score(x);
  }

  // Each point with this value counts by its density over the statistic's slope.
  Vector across_roots(double value, double x) const {
    const auto weight_at = [&](double y) {
      return std::exp(law_.log_density(y) - law_.log_density(x)) * 200 * step_at(y) /
             std::abs(statistic_(y + 100 * step_at(y)) - statistic_(y - 100 * step_at(y)));
    };
    double mass = weight_at(x);
    Vector sum = mass * law_.score(x);
    for (std::size_t i = 0; i + 1 < grid_.size(); ++i) {
      if ((values_[i] > value) == (values_[i + 1] > value) || (x >= grid_[i] && x <= grid_[i + 1])) continue;
      const double sense = values_[i] > value ? -1 : 1;
      const double y = solve_increasing([&](double at) { return sense * (statistic_(at) - value); }, grid_[i],
                                        grid_[i + 1] - grid_[i], {grid_[i], grid_[i + 1]});
      if (std::abs(statistic_(y) - value) > 1e-9 * (std::abs(values_[i]) + std::abs(values_[i + 1])))
        continue;  // a jump
      mass += weight_at(y);
      sum += weight_at(y) * law_.score(y);
    }
    return (sum / mass).allFinite() ? Vector(sum / mass) : law_.score(x);
  }

  static constexpr double kLargest = 1e100;

  const ScoredLaw& law_;
  const Function& statistic_;
  Density density_;
  Index parameters_;
  Point grid_;
  Point values_;
  std::map<double, Vector> atoms_;
  std::map<double, Vector> points_;
};

// Probabilities in the first row, and each times its score in the rest. Columns are consecutive counts.
Matrix sum_of(const Matrix& first, const Matrix& second) {
  if (static_cast<double>(first.cols() * second.cols()) > 1e10)
    throw InputError("the sum spreads over too many counts.");
  Matrix sum = Matrix::Zero(first.rows(), first.cols() + second.cols() - 1);
  const Index p = first.rows() - 1;
  for (Index j = 0; j < first.cols(); ++j) {
    sum.middleCols(j, second.cols()) += first(0, j) * second;
    sum.block(1, j, p, second.cols()).noalias() += first.col(j).tail(p) * second.row(0);
  }
  Index begin = 0;
  Index end = sum.cols();
  while (sum(0, begin) < 1e-25) ++begin;
  while (sum(0, end - 1) < 1e-25) --end;
  return sum.middleCols(begin, end - begin);
}

template <class Law>
Law repeated_sum(const Law& one, std::size_t values) {
  if (values == 1) return one;
  const Law half = repeated_sum(one, values / 2);
  return values % 2 == 0 ? sum_of(half, half) : sum_of(sum_of(half, half), one);
}

}  // namespace

Array fisher_information(const SamplingModel& model, const Point& theta) {
  return to_array(covariance_of(rule_of(model, theta), score_of(model, theta)));
}

Array information_of_statistic(const SamplingModel& model, const Point& theta, const Function& statistic) {
  const Score score = score_of(model, theta);
  if (!model.discrete)
    return to_array(GivenStatistic(scored_law(at_theta(model, theta), score, model.range), statistic).covariance());
  const Rule law = rule_of(model, theta);
  std::map<double, std::pair<double, Vector>> classes;
  for (std::size_t j = 0; j < law.nodes.size(); ++j) {
    auto& [mass, sum] = classes.try_emplace(statistic(law.nodes[j]), 0, Vector::Zero(std::ssize(theta))).first->second;
    mass += law.weights[j];
    sum += law.weights[j] * score(law.nodes[j]);
  }
  return to_array(
      covariance_of(law, [&](double x) { return Vector(classes[statistic(x)].second / classes[statistic(x)].first); }));
}

Array information_of_sum(const SamplingModel& model, const Point& theta, std::size_t values) {
  if (values < 1 || values > 1'000'000) throw InputError("a sum must be of from 1 to 1,000,000 values.");
  const Score score = score_of(model, theta);
  if (!model.discrete) {
    // A sum takes millions of scores, so each is one difference over a small part of a standard error.
    const Vector steps =
        1e-5 * to_matrix(fisher_information(model, theta)).diagonal().cwiseMax(1e-100).cwiseSqrt().cwiseInverse();
    const Score quick = [&](double x) {
      Point moved = theta;
      return Vector(Vector::NullaryExpr(steps.size(), [&](Index j) {
        const double ahead = moved[j] = theta[j] + steps[j];
        const double rise = model.log_density(x, moved);
        const double behind = moved[j] = theta[j] - steps[j];
        const double slope = (rise - model.log_density(x, moved)) / (ahead - behind);
        moved[j] = theta[j];
        return slope;
      }));
    };
    const ScoredLaw sum = repeated_sum(scored_law(at_theta(model, theta), quick, model.range), values);
    return to_array(covariance_of(sum.density().rule(), sum.score));
  }
  const Rule law = rule_of(model, theta);
  Matrix one(1 + std::ssize(theta), std::ssize(law.nodes));
  for (Index j = 0; j < one.cols(); ++j) one.col(j) << law.weights[j], law.weights[j] * score(law.nodes[j]);
  const Matrix sum = repeated_sum(one, values);
  Rule places{Point(sum.cols()), to_point(sum.row(0))};
  std::iota(places.nodes.begin(), places.nodes.end(), 0);
  return to_array(covariance_of(places, [&](double j) {
    return Vector(sum.col(static_cast<Index>(j)).tail(sum.rows() - 1) / sum(0, static_cast<Index>(j)));
  }));
}

MomentModel moments_under(const SamplingModel& model, const std::vector<Function>& statistics) {
  const auto k = std::ssize(statistics);
  const Score values = [statistics, k](double x) {
    return Vector(Vector::NullaryExpr(k, [&](Index j) { return statistics[j](x); }));
  };
  const auto row_by_row = [](const RowMatrix& matrix) { return Point(matrix.data(), matrix.data() + matrix.size()); };
  return {.mean =
              [=](const Point& theta, std::size_t /*row*/) {
                const Rule law = rule_of(model, theta);
                Vector sum = Vector::Zero(k);
                for (std::size_t j = 0; j < law.nodes.size(); ++j) sum += law.weights[j] * values(law.nodes[j]);
                return to_point(sum);
              },
          .covariance = [=](const Point& theta,
                            std::size_t /*row*/) { return row_by_row(covariance_of(rule_of(model, theta), values)); },
          // The slope of a mean is the statistic's covariance with the score.
          .jacobian =
              [=](const Point& theta, std::size_t /*row*/) {
                const Score score = score_of(model, theta);
                const auto both = [&](double x) {
                  return Vector((Vector(k + std::ssize(theta)) << values(x), score(x)).finished());
                };
                return row_by_row(covariance_of(rule_of(model, theta), both).topRightCorner(k, std::ssize(theta)));
              },
          .rows_differ = false};
}

}  // namespace conjugo
