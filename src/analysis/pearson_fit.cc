#include "analysis/pearson_fit.h"

#include <cmath>
#include <utility>

#include "conjugo/error.h"
#include "core/constants.h"
#include "distributions/catalogue.h"
#include "distributions/likelihood.h"
#include "distributions/sample.h"

namespace conjugo {
namespace {

// The values, and where a support's ends are held.
struct Sample : SampleMoments {
  const Array& x;
  double sd;
  Range held;

  explicit Sample(const Array& values)
      : SampleMoments(moments_of(values)), x(values), sd(std::sqrt(variance)), held{greatest, least} {
    Point distinct;
    for (const double value : x.cells()) {
      if (distinct.size() < 5 && std::ranges::count(distinct, value) == 0) distinct.push_back(value);
      if (value > least) held.lower = std::min(held.lower, value);
      if (value < greatest) held.upper = std::max(held.upper, value);
    }
    if (distinct.size() < 5)
      throw InputError("a Pearson law cannot be fitted by maximum likelihood to fewer than 5 distinct values.");
    held = {2 * least - held.lower, 2 * greatest - held.upper};
    // A positive amount may lie nearer to 0 than to its neighbour.
    if (least > 0 && held.lower < 0) held.lower = 0;
  }
};

FittedPearson assessed(const LawDefinition& law, const Point& parameters, const Sample& sample,
                       bool end_is_held = false) {
  const double value = log_likelihood(law, parameters, sample.x);
  return {{law.pearson_type, law.name, parameters}, std::isfinite(value) ? value : -kInfinity, end_is_held};
}

// A type whose support has an end: first the one on the side of the shorter tail, and for types I and II the other.
// Each moves by the log of its gap from the nearest value, so that no step can leave a value out.
class Bounded {
 public:
  Bounded(const LawDefinition& law, const Sample& sample)
      : law_(law), sample_(sample), type_(law.pearson_type), side_(sample.skewness >= 0 || type_ == "II" ? 1 : -1) {
    extremes_ = side_ > 0 ? std::array{sample.least, sample.greatest} : std::array{sample.greatest, sample.least};
    ends_ = {extremes_[0] - side_ * sample.sd / (0.2 + 3 * std::abs(sample.skewness)),
             extremes_[1] + side_ * sample.sd};
  }

  // A shape under 1 makes the likelihood rise without limit as its end nears a value. That end is then held.
  FittedPearson fit() {
    for (;;) {
      const Point top = climb();
      const std::size_t before = std::ranges::count(is_held_, true);
      for (std::size_t k = 0; k < (has_two_ends() ? 2 : 1); ++k) {
        if (type_ == "V" || top[type_ == "I" ? k : 0] > 1) continue;
        is_held_[k] = true;
        ends_[k] = (k == 0) == (side_ > 0) ? sample_.held.lower : sample_.held.upper;
      }
      if (std::cmp_equal(std::ranges::count(is_held_, true), before)) return assessed(law_, top, sample_, before > 0);
    }
  }

 private:
  bool has_two_ends() const { return type_ == "I" || type_ == "II"; }

  // The shapes and the scale that give the sample's mean and variance.
  Point start() const {
    const double reach = sample_.mean - ends_[0];
    const double shape = reach * reach / sample_.variance;
    const double share = reach / (ends_[1] - ends_[0]);
    const double size = std::max(shape * (1 - share) / share - 1, 0.2);
    if (type_ == "I") return {size * share, size * (1 - share)};
    if (type_ == "II") return {size / 2};
    if (type_ == "III") return {shape, reach / shape};
    return type_ == "V" ? Point{shape + 2, reach * (shape + 1)}
                        : Point{2 * shape, 2 * shape + 3, reach * (1 + 1 / shape)};
  }

  Point climb() const {
    const Point first = start();
    const auto parameters_at = [&](const Point& steps) {
      Point parameters = first;
      auto step = steps.begin();
      for (double& parameter : parameters) parameter *= std::exp(*step++);
      const auto end = [&](std::size_t k) {
        return is_held_[k] ? ends_[k] : extremes_[k] + (ends_[k] - extremes_[k]) * std::exp(*step++);
      };
      const double location = end(0);
      if (has_two_ends()) parameters.push_back(end(1) - location);
      parameters.insert(parameters.end() - 1, location);
      return parameters;
    };
    return climb_likelihood(law_, first.size() + (has_two_ends() ? 2 : 1) - std::ranges::count(is_held_, true),
                            parameters_at, sample_.x);
  }

  const LawDefinition& law_;
  const Sample& sample_;
  const std::string& type_;
  double side_;
  std::array<double, 2> extremes_{};
  std::array<double, 2> ends_{};
  std::array<bool, 2> is_held_{};
};

FittedPearson fit_type(const LawDefinition& law, const Sample& sample) {
  if (law.pearson_type != "IV" && law.pearson_type != "VII") return Bounded(law, sample).fit();
  const auto [middle, width] = robust_bulk(sample.x);
  const Point start = law.pearson_type == "IV" ? Point{3, 0, middle, 3 * width} : Point{5, middle, 1.4 * width};
  return assessed(law, climb_likelihood(law, start, std::vector(start.size(), true), sample.x), sample);
}

}  // namespace

FittedPearson fit_pearson_type(const LawDefinition& type, const Array& x) { return fit_type(type, Sample(x)); }

FittedPearson fit_pearson_system(const Array& x) {
  const Sample sample(x);
  const LawDefinition& system = pearson_by_mode();
  const Peak bulk = robust_bulk(x);
  Point start{bulk.x, 1.3 * bulk.width, 0, 0.1};
  if (const auto [d, e, c0, c1, c2, mean, sd] =
          PearsonEquation::of_moments(sample.mean, sample.variance, sample.skewness, sample.kurtosis);
      d > 0) {
    const double mode = -e / d;
    const double unit = std::sqrt((c0 + mode * (c1 + mode * c2)) / d);
    const Point by_moments{mean + sd * mode, sd * unit, (c1 + 2 * c2 * mode) / (d * unit), c2 / d};
    if (log_likelihood(system, by_moments, x) > log_likelihood(system, start, x)) start = by_moments;
  }
  const Point top = climb_likelihood(system, start, std::vector(4, true), x);
  const Placed law = PearsonEquation{1, 0, 1, top[2], top[3], top[0], top[1]}.solution();
  FittedPearson best{name_of(law), log_likelihood(system, top, x)};
  // That climb stalls where an end comes near a value, and cannot reach the laws with a pole there. Nor does type IV go
  // past Cauchy's tails, as type VII does.
  const double least_shape = law.law == Standard::kBeta ? std::min(law.first, law.second)
                             : law.law == Standard::kGamma || law.law == Standard::kOdds ? law.first
                                                                                         : kInfinity;
  std::vector<std::string> types;
  if (top[3] > 0.45) types = {"VII"};
  if (least_shape < 2.5) types = {"III", "I", "VI"};
  for (const std::string& type : types) {
    FittedPearson other = fit_type(law_named("Pearson" + type), sample);
    if (other.log_likelihood > best.log_likelihood + 1e-6) best = std::move(other);
  }
  return best;
}

}  // namespace conjugo
