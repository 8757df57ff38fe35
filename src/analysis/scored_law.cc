#include "analysis/scored_law.h"

#include <cmath>
#include <map>

#include "core/constants.h"

namespace conjugo {
namespace {

// A function on a chart, as polynomials on short pieces. Each is made when it is first needed, and halved while it fits
// badly.
class LazyTable {
 public:
  LazyTable(std::function<Vector(double)> function, RangeMap chart) : function_(std::move(function)), chart_(chart) {}

  Vector operator()(double x) {
    const double t = chart_.offset(x);
    // Far out a tail is a power, and nearly straight on the chart.
    double length = std::abs(t) < 8 ? 1 : std::abs(t) < 32 ? 4 : 16;
    for (int depth = 0;; ++depth, length /= 2) {
      const double start = length * std::floor(t / length);
      auto [entry, is_new] = pieces_.try_emplace({start, depth});
      Piece& piece = entry->second;
      if (is_new) piece = make_piece(start, length);
      if (piece.fits || depth == kDeepest) return at(piece, 2 * (t - start) / length - 1);
    }
  }

 private:
  static constexpr Index kTerms = 16;
  static constexpr int kDeepest = 4;

  struct Piece {
    Matrix coefficients;  // a column for each Chebyshev polynomial
    bool fits = false;
  };

  static Vector at(const Piece& piece, double u) {
    Eigen::Matrix<double, kTerms, 1> basis;
    for (Index n = 0; n < kTerms; ++n) basis[n] = n == 0 ? 1 : n == 1 ? u : 2 * u * basis[n - 1] - basis[n - 2];
    return piece.coefficients * basis;
  }

  Piece make_piece(double start, double length) const {
    Piece piece;
    for (Index j = 0; j < kTerms; ++j) {
      const double angle = kPi * (static_cast<double>(j) + 0.5) / kTerms;
      const Vector values = function_(chart_.at(start + length * (1 + std::cos(angle)) / 2));
      if (j == 0) piece.coefficients.setZero(values.size(), kTerms);
      for (Index n = 0; n < kTerms; ++n)
        piece.coefficients.col(n) +=
            values * (std::cos(static_cast<double>(n) * angle) * (n == 0 ? 1.0 : 2.0) / kTerms);
    }
    // Where there is next to no mass, next to no digits are needed.
    const double log_mass = piece.coefficients(0, 0) +
                            std::log(chart_.stretch(chart_.at(start + length / 2)) / chart_.stretch(chart_.at(0)));
    piece.fits = !(piece.coefficients.rightCols(2).norm() > 2e-10 * std::exp(std::clamp(-log_mass, 0.0, 100.0)));
    return piece;
  }

  std::function<Vector(double)> function_;
  RangeMap chart_;
  std::map<std::pair<double, int>, Piece> pieces_;
};

// The log density of a sum and its mean score, from the ways to make it in which `own` is the likelier part. The
// division is smooth, and leaves no mass where the other part has lost its digits to the subtraction.
Vector part_of_sum(const ScoredLaw& own, const ScoredLaw& other, double sum, Index parameters) {
  const Range range{std::max(own.range.lower, sum - other.range.upper),
                    std::min(own.range.upper, sum - other.range.lower)};
  const double both = std::hypot(own.peak.width, other.peak.width);
  const Peak shared{own.peak.x + std::pow(own.peak.width / both, 2) * (sum - own.peak.x - other.peak.x),
                    own.peak.width * other.peak.width / both};
  const Peak middle{RangeMap(range).at(0),
                    std::isfinite(range.upper - range.lower) ? (range.upper - range.lower) / 4 : 0};
  const auto log_joint = [&](double x) {
    const double first = own.log_density(x);
    const double second = other.log_density(sum - x);
    return first + std::min(first, second) - std::log1p(std::exp(-std::abs(first - second)));
  };
  const Density joint(in_batches(log_joint), range, {shared, own.peak, middle}, 1e-8);
  Vector values = Vector::Zero(1 + parameters);
  values[0] = joint.is_proper() ? std::max(joint.log_mass() - std::log(shared.width), -1e4) : -1e4;
  const Rule rule = values[0] > -100 ? joint.rule() : Rule();
  for (std::size_t j = 0; j < rule.nodes.size(); ++j) {
    if (rule.weights[j] < 1e-15) continue;
    if (const Vector score = own.score(rule.nodes[j]) + other.score(sum - rule.nodes[j]); score.allFinite())
      values.tail(parameters) += rule.weights[j] * score;
  }
  return values;
}

}  // namespace

ScoredLaw scored_law(const Function& log_density, std::function<Vector(double)> score, Range range) {
  const Density density(in_batches(log_density), range);
  if (!density.is_proper()) throw InputError("the density must have a finite integral above 0 over its range.");
  const Peak peak = density.peaks()[0];
  return {[=, log_z = density.log_mass() - std::log(peak.width)](double x) { return log_density(x) - log_z; },
          std::move(score), range, peak};
}

ScoredLaw sum_of(const ScoredLaw& first, const ScoredLaw& second) {
  const Range range{first.range.lower + second.range.lower, first.range.upper + second.range.upper};
  const Peak rough{first.peak.x + second.peak.x, std::hypot(first.peak.width, second.peak.width)};
  const Index parameters = first.score(first.peak.x).size();
  const auto given_sum = [first, second, parameters, twins = &first == &second](double sum) {
    const Vector one = part_of_sum(first, second, sum, parameters);
    const Vector other = twins ? one : part_of_sum(second, first, sum, parameters);
    const double share = 1 / (1 + std::exp(other[0] - one[0]));
    Vector both = share * one + (1 - share) * other;
    both[0] = std::max(one[0], other[0]) - std::log(std::max(share, 1 - share));
    return both;
  };
  const auto table = std::make_shared<LazyTable>(given_sum, RangeMap(range, rough.x, 5 * rough.width));
  const Function log_density = [table, range](double x) { return range.contains(x) ? (*table)(x)[0] : -kInfinity; };
  return {log_density, [table, parameters](double x) { return Vector((*table)(x).tail(parameters)); }, range,
          climb(in_batches(log_density), range, rough)};
}

Matrix covariance_of(const Rule& law, const std::function<Vector(double)>& function) {
  Matrix values;
  for (Index j = 0; j < std::ssize(law.nodes); ++j) {
    const Vector column = function(law.nodes[j]);
    if (j == 0) values.resize(column.size(), std::ssize(law.nodes));
    values.col(j) = column;
  }
  const Vector weights = to_vector(law.weights);
  values.colwise() -= Vector(values * weights);
  return values * weights.asDiagonal() * values.transpose();
}

}  // namespace conjugo
