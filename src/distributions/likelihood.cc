#include "distributions/likelihood.h"

#include <cmath>
#include <numeric>

#include "core/constants.h"
#include "distributions/evaluate.h"
#include "distributions/sample.h"
#include "numerics/differences.h"
#include "special/blocks.h"

namespace conjugo {
namespace {

// Enough values to bring a climb near the top.
constexpr std::size_t kFirstLook = 4000;

// A parameter moved on a scale that has no ends, and on which the likelihood bends over about 1.
double moved(Parameter::Kind kind, double value, double by, double width) {
  if (kind == Parameter::kLocation) return value + by * width;
  if (kind == Parameter::kReal) return value + by * std::max(1.0, std::abs(value));
  return kind == Parameter::kProbability ? 1 / (1 + (1 - value) / value * std::exp(-by)) : value * std::exp(by);
}

}  // namespace

std::string_view broken_rule(Parameter::Kind kind, double value) {
  const bool in_range = std::abs(value) <= kLargestNumber;
  const bool positive = value >= 1 / kLargestNumber;
  switch (kind) {
    case Parameter::kLocation:
    case Parameter::kReal:
      return in_range ? "" : "it must be a number, at most 1e100 in size";
    case Parameter::kNonZero:
      return in_range && std::abs(value) >= 1 / kLargestNumber ? "" : "its size must be from 1e-100 to 1e100";
    case Parameter::kPositive:
      return in_range && positive ? "" : "it must be above 0 (from 1e-100 to 1e100)";
    case Parameter::kShape:
      return positive ? "" : "it must be above 0 (at least 1e-100)";
    case Parameter::kNonNegative:
      return in_range && value >= 0 ? "" : "it must be from 0 to 1e100";
    case Parameter::kProbability:
      return value >= 0 && value <= 1 ? "" : "it must be from 0 to 1";
    case Parameter::kCount:
      return value >= 0 && value <= 0x1p53 && value == std::nearbyint(value)
                 ? ""
                 : "it must be a whole number from 0 to 2^53";
  }
  return "";
}

// But for counts each rule is a range, so the extremes settle it.
std::size_t first_to_break(Parameter::Kind kind, std::span<const double> values) {
  const auto breaks = [kind](double value) { return !broken_rule(kind, value).empty(); };
  const auto [least, greatest] = extremes_of(values);
  if (kind != Parameter::kCount && (kind != Parameter::kNonZero || least * greatest > 0) && !breaks(least) &&
      !breaks(greatest))
    return values.size();
  return std::ranges::find_if(values, breaks) - values.begin();
}

double log_likelihood(const LawDefinition& law, const Point& parameters, const Array& x) {
  Point usable = parameters;
  std::size_t column = 0;
  for (const Parameter& parameter : law.parameters) {
    for (std::size_t j = 0; j < (parameter.is_vector ? law.width : 1); ++j, ++column) {
      if (!broken_rule(parameter.kind, usable[column]).empty()) return kUndefined;
      if (parameter.kind == Parameter::kShape) usable[column] = std::min(usable[column], kLimitShape);
    }
  }
  Repeated laws(usable);
  if (law.broken_rule && !law.broken_rule(laws.first(1)[0]).empty()) return kUndefined;
  const Point mean = average(x, 1, [&](In block, std::span<double> sums) {
    BlockColumn values;
    log_density(law, laws.first(block.rows), block, values.data());
    sums[0] += std::reduce(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(block.rows));
  });
  return mean[0] * static_cast<double>(x.rows());
}

Point climb_likelihood(const LawDefinition& law, std::size_t coordinates,
                       const std::function<Point(const Point&)>& parameters_at, const Array& x) {
  const auto climb = [&](const Vector& from, const Array& values) {
    const Objective objective = by_differences(
        [&](const Vector& at) { return log_likelihood(law, parameters_at(to_point(at)), values); }, 2e-4);
    return maximise(objective, objective(from), {0, Vector::Ones(from.size()), 1e-9}).x;
  };
  Vector start = Vector::Zero(static_cast<Index>(coordinates));
  if (x.size() > 4 * kFirstLook) {
    // With the extremes, which a support that moves must keep.
    const auto [least, greatest] = std::ranges::minmax(x.cells());
    Point some = law.support_of ? Point{least, greatest} : Point();
    for (std::size_t i = 0; i < kFirstLook; ++i) some.push_back(x[i * x.size() / kFirstLook]);
    if (const Vector nearer = climb(start, some); nearer.norm() < 8) start = nearer;  // or it has run to a limit
  }
  return parameters_at(to_point(climb(start, x)));
}

Point climb_likelihood(const LawDefinition& law, const Point& start, const std::vector<bool>& free, const Array& x) {
  std::vector<std::size_t> places;
  for (std::size_t j = 0; j < free.size(); ++j) {
    if (free[j]) places.push_back(j);
  }
  if (places.empty()) return start;
  const double width = law.peak ? law.peak(Repeated(start).first(1)[0]).width : std::sqrt(moments_of(x).variance);
  const auto parameters_at = [&](const Point& steps) {
    Point parameters = start;
    for (std::size_t k = 0; k < steps.size(); ++k)
      parameters[places[k]] = moved(law.parameters[places[k]].kind, start[places[k]], steps[k], width);
    return parameters;
  };
  Point best = climb_likelihood(law, places.size(), parameters_at, x);
  for (const std::size_t j : places) {
    if (law.parameters[j].kind != Parameter::kShape || best[j] < 1e3) continue;
    Point limit = best;
    limit[j] = kInfinity;
    if (log_likelihood(law, limit, x) > log_likelihood(law, best, x) - 1e-8) best = limit;
  }
  return best;
}

}  // namespace conjugo
