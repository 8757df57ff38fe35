// Fits of the Pearson system.
#include "conjugo/pearson.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "analysis/pearson_fit.h"
#include "core/constants.h"
#include "core/text.h"
#include "distributions/catalogue.h"
#include "distributions/sample.h"

namespace conjugo {
namespace {

PearsonEquation equation_of(const FourMoments& moments) {
  const auto [mean, variance, skewness, kurtosis] = moments;
  const Distribution checked("Pearson", {mean, variance, skewness, kurtosis});
  return PearsonEquation::of_moments(mean, variance, skewness, kurtosis);
}

PearsonLaw likeliest(const Array& x, const SampleMoments& sample, const std::string& type, bool& end_is_held) {
  if (type == "normal") return {type, "Normal", {sample.mean, std::sqrt(sample.variance)}};
  const FittedPearson fit = type.empty() ? fit_pearson_system(x) : fit_pearson_type(law_named("Pearson" + type), x);
  end_is_held = fit.end_is_held;
  return {fit.type, fit.law, fit.parameters};
}

}  // namespace

PearsonCoefficients pearson_coefficients(const FourMoments& moments) {
  const PearsonEquation equation = equation_of(moments);
  return {equation.d, equation.c0 * moments.variance, equation.c1 * equation.unit, equation.c2};
}

PearsonLaw pearson_law(const FourMoments& moments) {
  const NamedPearson law = name_of(equation_of(moments).solution());
  return {law.type, law.law, law.parameters};
}

PearsonFit fit_pearson(std::span<const double> values, const PearsonOptions& options) {
  static const std::array<std::string, 2> kMethods{"moments", "ml"};
  static const std::array<std::string, 8> kTypes{"I", "II", "III", "IV", "V", "VI", "VII", "normal"};
  const bool by_moments = choose(options.method, kMethods, "pearson has no method") == 0;
  if (!options.type.empty()) choose(options.type, kTypes, "there is no Pearson type");
  if (!options.type.empty() && by_moments)
    throw InputError("the four moments settle the type. To fit one type, add --method ml.");
  Point kept;
  std::ranges::copy_if(values, std::back_inserter(kept), [](double x) { return !std::isnan(x); });
  if (kept.empty()) throw InputError("there are no values to fit.");
  if (const auto wild = std::ranges::find_if(values, [](double x) { return std::abs(x) > 1e50; }); wild != values.end())
    throw InputError(fmt::format("the value {} is past the limit of 1e50 in size.", *wild));
  const Array x(std::move(kept));
  const SampleMoments sample = moments_of(x);
  if (std::ranges::all_of(x.cells(), [&](double value) { return value == sample.least || value == sample.greatest; }))
    throw InputError("there are fewer than 3 distinct values, and no density has their moments.");

  PearsonFit fit{.sample = {sample.mean, sample.variance, sample.skewness, sample.kurtosis},
                 .rows = std::ssize(x.cells())};
  static_cast<PearsonLaw&>(fit) =
      by_moments ? pearson_law(fit.sample) : likeliest(x, sample, options.type, fit.end_is_held);
  const Array densities = fit.distribution().logpdf(x);
  fit.outside = std::ranges::count(densities.cells(), -kInfinity);
  fit.log_likelihood = fit.outside > 0 ? -kInfinity : std::reduce(densities.cells().begin(), densities.cells().end());
  return fit;
}

}  // namespace conjugo
