// Quasi-likelihood regression, as a projected score of one statistic.
#include <cmath>

#include "analysis/estimating_equation.h"
#include "core/constants.h"
#include "core/parallel.h"
#include "core/text.h"
#include "families/registry.h"
#include "numerics/roots.h"

namespace conjugo {
namespace {

struct Response {
  double mean;
  double slope;  // in the linear predictor
};

using InverseLink = Response (*)(double);

// A share is kept a rounding short of 0 and of 1, so that a far row keeps a variance.
Response as_share(double mean, double slope) { return {std::clamp(mean, 2e-16, 1 - 2e-16), std::max(slope, 2e-16)}; }

InverseLink link_named(const std::string& name) {
  static const std::array<std::string, 7> kNames{"identity", "log", "logit", "probit", "cloglog", "inverse", "sqrt"};
  constexpr std::array<InverseLink, 7> kLinks{
      [](double eta) { return Response{eta, 1}; },
      [](double eta) {
        const double mean = std::exp(eta);
        return Response{mean, mean};
      },
      [](double eta) {
        const double odds = std::exp(-std::abs(eta));
        const double larger = 1 / (1 + odds);
        return as_share(eta > 0 ? larger : odds * larger, odds * larger * larger);
      },
      [](double eta) {
        return as_share(std::erfc(-eta / std::numbers::sqrt2) / 2, std::exp(-(eta * eta + kLogTurn) / 2));
      },
      [](double eta) { return as_share(-std::expm1(-std::exp(eta)), std::exp(eta - std::exp(eta))); },
      [](double eta) { return Response{eta > 0 ? 1 / eta : kUndefined, -1 / (eta * eta)}; },
      [](double eta) { return Response{eta > 0 ? eta * eta : kUndefined, 2 * eta}; }};
  return kLinks[choose(name, kNames, "there is no link")];
}

// One over the variance function, and the range of a value.
std::pair<Function, Range> precision_named(const std::string& text) {
  if (text == "x" || !std::ranges::all_of(text, [](char c) { return std::isalpha(c) != 0 || c == '-'; }))
    return {[variance = formula(text)](double mean) { return 1 / variance(mean); }, {}};
  const std::shared_ptr<const Family> family = make_family(text);
  if (family->scalar() == nullptr || family->info().curved())
    throw InputError(fmt::format("the {} family has no variance function.", text));
  return {family->maps().metric, family->maps().range};
}

void check_rows(const Array& y, const Array& covariates, const QuasiModel& model, Range range) {
  const std::size_t n = y.size();
  if (n == 0 || (covariates.rows() != n && covariates.size() > 0) || (covariates.size() == 0 && !model.intercept))
    throw InputError("there must be a value for each row of covariates, and a coefficient to estimate.");
  for (const auto& [name, array] :
       {std::pair("value", &y), {"covariate", &covariates}, {"weight", &model.weights}, {"offset", &model.offset}}) {
    if (array != &covariates && array->size() != 1 && array->size() != n)
      throw InputError(fmt::format("there must be one {}, or one for each row.", name));
    const Range allowed = array == &y ? range : array == &model.weights ? Range{0} : Range();
    const auto bad = std::ranges::find_if(array->cells(), [=](double x) {
      return !(x >= allowed.lower && x <= allowed.upper && std::abs(x) < kInfinity);
    });
    if (bad == array->cells().end()) continue;
    throw InputError(fmt::format("row {}: the {} is {}, and must be finite and from {} to {}.",
                                 (bad - array->cells().begin()) / array->width() + 1, name, *bad, allowed.lower,
                                 allowed.upper));
  }
}

}  // namespace

ScoreFit quasi_likelihood(const Array& y, const Array& covariates, const QuasiModel& model,
                          const ScoreOptions& options) {
  const InverseLink inverse_link = link_named(model.link);
  const auto [precision, range] = precision_named(model.variance);
  check_rows(y, covariates, model, range);
  const Index slopes = covariates.size() == 0 ? 0 : static_cast<Index>(covariates.width());
  const Index first = model.intercept ? 1 : 0;
  const auto at_row = [](const Array& array, std::size_t row) { return array[array.size() == 1 ? 0 : row]; };

  // With a level, every row's linear predictor is taken to be that, and one step from zero is the nearest such model.
  std::optional<double> level;
  const auto whiten = [&](const Vector& theta, std::size_t begin, Whitened& rows) {
    if (model.intercept) rows.slopes.col(0).setOnes();
    if (slopes > 0)
      rows.slopes.rightCols(slopes) = to_matrix(covariates).middleRows(static_cast<Index>(begin), rows.slopes.rows());
    rows.residuals.noalias() = rows.slopes * theta;
    for (Index i = 0; i < rows.slopes.rows(); ++i) {
      const std::size_t row = begin + i;
      const double offset = at_row(model.offset, row);
      const auto [mean, slope] = inverse_link(level.value_or(rows.residuals[i] + offset));
      const double root = std::sqrt(at_row(model.weights, row) * precision(mean));
      rows.residuals[i] = root * (level ? slope * (*level - offset) : y[row] - mean);
      rows.slopes.row(i) *= root * slope;
    }
  };
  const auto count = static_cast<double>(y.size());
  const double empty =
      model.weights.size() == 1 ? 0 : static_cast<double>(std::ranges::count(model.weights.cells(), 0));
  const Equation equation{y.size(), 1, count - empty, whiten};

  const double typical =
      std::clamp(to_vector(y.cells()).mean(), range.lower + 0.1 / count * (y.cells()[0] == range.lower ? 1 : 0),
                 range.upper - 0.1 / count);
  const double rising = inverse_link(1).slope > 0 ? 1 : -1;
  const Range predictors = std::isnan(inverse_link(-1).mean) ? Range{1e-100, 1e100} : Range{-1e100, 1e100};
  level = solve_increasing([&](double eta) { return rising * (inverse_link(eta).mean - typical); }, 1, 1, predictors);
  if (!predictors.contains(*level))
    throw InputError(fmt::format("the values average {:.4g}, which the {} link cannot reach.", typical, model.link));
  ScoreFit fit;
  with_threads(options.threads, [&] {
    Vector start = Vector::Zero(first + slopes);
    if (model.intercept && model.offset.size() == 1) {
      start[0] = *level - model.offset[0];
    } else if (const ScoreSums sums = add_up(equation, start);
               const std::optional<Matrix> inverse = positive_inverse(sums.information)) {
      start = *inverse * sums.score;
    }
    level.reset();
    fit = solve(equation, start, options);
  });
  return fit;
}

}  // namespace conjugo
