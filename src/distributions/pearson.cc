#include "distributions/pearson.h"

#include <cmath>

#include "distributions/catalogue.h"
#include "distributions/sample.h"

namespace conjugo {
namespace {

using enum Parameter::Kind;
using enum Standard;

// Below this a skewness is taken for none: its gamma law would lie 1e8 sd from its origin, and lose as many digits.
constexpr double kNoSkew = 1e-8;
constexpr double kOnBorder = 1e-12;

// For c1 >= 0, in z.
Placed standard_solution(const PearsonEquation& equation) {
  const auto [d, e, c0, c1, c2, origin, unit] = equation;
  const bool is_linear = std::abs(c2) <= kOnBorder * c0;
  if (is_linear && c1 == 0) return {kNormal, 0, 1, -e / d, std::sqrt(c0 / d)};
  if (is_linear) return {kGamma, 1 + (d * c0 / c1 - e) / c1, 1, -c0 / c1, c1 / d};
  const double tail = d / c2 - 1;
  if (c2 > 0 && c1 == 0) return {kStudent, tail, 0, 0, std::sqrt(c0 / (c2 * tail))};
  const double discriminant = c1 * c1 - 4 * c0 * c2;
  const double middle = -c1 / (2 * c2);
  const double root = std::sqrt(std::abs(discriminant));
  if (std::abs(discriminant) <= 100 * kOnBorder * c1 * c1)
    return {kInverseGamma, tail, 1, middle, -(d * middle + e) / c2};
  if (discriminant < 0)
    return {kPearsonIv, -2 * (d * middle + e) / (root * (tail - 1)), tail - 1, middle, root / (2 * c2)};
  const double near = -2 * c0 / (c1 + root);
  const double shape = 1 - (d * near + e) / root;
  if (c2 > 0) return {kOdds, shape, tail, near, root / c2};
  return {kBeta, shape, c1 == 0 ? shape : 1 + (d * (near - root / c2) + e) / root, near, -root / c2};
}

}  // namespace

PearsonEquation PearsonEquation::of_moments(double mean, double variance, double skewness, double kurtosis) {
  const double squared = skewness * skewness;
  const double c1 = skewness * (kurtosis + 3);
  return {10 * kurtosis - 12 * squared - 18, c1,   4 * kurtosis - 3 * squared, c1,
          2 * kurtosis - 3 * squared - 6,    mean, std::sqrt(variance)};
}

Placed PearsonEquation::solution() const {
  const double sign = c1 < 0 ? -1 : 1;
  const bool skewed = 2 * std::abs(c1) > kNoSkew * c0;
  Placed law = standard_solution({d, skewed ? sign * e : 0, c0, skewed ? sign * c1 : 0, c2});
  law.location = origin + sign * unit * law.location;
  law.scale *= sign * unit;
  return law;
}

NamedPearson name_of(const Placed& law) {
  const auto [which, first, second, location, scale] = law;
  const auto typed = [](const std::string& type, Point parameters) {
    return NamedPearson{type, "Pearson" + type, std::move(parameters)};
  };
  if (which == kNormal) return {"normal", "Normal", {location, std::abs(scale)}};
  if (which == kGamma) return typed("III", {first, location, scale});
  if (which == kInverseGamma) return typed("V", {first, location, scale});
  if (which == kOdds) return typed("VI", {first, second, location, scale});
  if (which == kStudent) return typed("VII", {first, location, std::abs(scale)});
  if (which == kPearsonIv)
    return typed("IV", {1 + second / 2, (scale < 0 ? 1 : -1) * first * second, location, std::abs(scale)});
  const double lower = std::min(location, location + scale);
  if (first == second) return typed("II", {first, lower, std::abs(scale)});
  return typed("I", {scale < 0 ? second : first, scale < 0 ? first : second, lower, std::abs(scale)});
}

const LawDefinition& pearson_by_mode() {
  static const LawDefinition kLaw = placed_law(
      {.parameters = {{"mode", kLocation}, {"scale"}, {"c1", kReal}, {"c2", kReal}},
       .broken_rule = [](Row p) { return p[3] < (p[2] * p[2] < 4 * p[3] ? 0.5 : 1) ? "" : "its tails are too heavy"; }},
      [](Row p) { return PearsonEquation{1, 0, 1, p[2], p[3], p[0], p[1]}.solution(); }, true);
  return kLaw;
}

void add_pearson_laws(Catalogue& laws) {
  laws.push_back(placed_law(
      {.name = "Pearson",
       .about = "the law of the Pearson system that has these four moments",
       .parameters = {{"mean", kLocation}, {"variance"}, {"skewness", kReal}, {"kurtosis"}},
       .broken_rule =
           [](Row p) {
             return p[3] > p[2] * p[2] + 1 ? ""
                                           : "no density has these moments: the kurtosis (3 for the normal) must "
                                             "exceed the squared skewness plus 1";
           },
       .estimate =
           [](const Array& x, double /*given*/) {
             const SampleMoments sample = moments_of(x);
             return Point{sample.mean, sample.variance, 0, 4};
           }},
      [](Row p) { return PearsonEquation::of_moments(p[0], p[1], p[2], p[3]).solution(); }, true));
  const auto add = [&](const std::string& type, const std::string& about, std::vector<Parameter> shapes,
                       Parameter::Kind scale, Place place) {
    shapes.insert(shapes.end(), {{"location", kLocation}, {"scale", scale}});
    laws.push_back(placed_law({.name = "Pearson" + type, .about = about, .parameters = shapes, .pearson_type = type},
                              place, true));
  };
  add("I", "a beta law, moved and scaled", {{"a"}, {"b"}}, kNonZero,
      [](Row p) { return Placed{kBeta, p[0], p[1], p[2], p[3]}; });
  add("II", "a symmetric beta law, moved and scaled", {{"a"}}, kPositive,
      [](Row p) { return Placed{kBeta, p[0], p[0], p[1], p[2]}; });
  add("III", "a gamma law, moved and scaled", {{"shape"}}, kNonZero,
      [](Row p) { return Placed{kGamma, p[0], 1, p[1], p[2]}; });
  add("IV", "the density (1 + z^2)^-m exp(-nu atan z), moved and scaled", {{"m"}, {"nu", kReal}}, kPositive,
      [](Row p) { return Placed{kPearsonIv, -p[1] / (2 * p[0] - 2), 2 * p[0] - 2, p[2], p[3]}; });
  laws.back().broken_rule = [](Row p) { return p[0] > 1 ? "" : "m must be above 1"; };
  add("V", "an inverse gamma law, moved and scaled", {{"shape"}}, kNonZero,
      [](Row p) { return Placed{kInverseGamma, p[0], 1, p[1], p[2]}; });
  add("VI", "a beta prime law, moved and scaled", {{"a"}, {"b"}}, kNonZero,
      [](Row p) { return Placed{kOdds, p[0], p[1], p[2], p[3]}; });
  add("VII", "Student's law, moved and scaled", {{"df", kShape}}, kPositive,
      [](Row p) { return Placed{kStudent, p[0], 0, p[1], p[2]}; });
}

}  // namespace conjugo
