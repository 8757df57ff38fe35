// The Pearson system. Its laws are `Distribution`s: "Pearson" by four moments, and "PearsonI" to "PearsonVII".
#pragma once

#include <cstdint>
#include "conjugo/laws.h"
#include "conjugo/rows.h"

namespace conjugo {

struct FourMoments {
  double mean = 0;
  double variance = 1;
  double skewness = 0;
  double kurtosis = 3;
};

// f' / f = -(d z + c1) / (c0 + c1 z + c2 z^2), with z measured from the mean.
struct PearsonCoefficients {
  double d = 0;
  double c0 = 0;
  double c1 = 0;
  double c2 = 0;

  double kappa() const { return c1 == 0 ? 0 : c1 * c1 / (4 * c0 * c2); }
};

struct PearsonLaw {
  std::string type;  // "I" to "VII", or "normal"
  std::string law;   // its name as a `Distribution`
  Point parameters;

  Distribution distribution() const { return {law, {parameters.begin(), parameters.end()}}; }
};

// Both throw InputError for moments that no density has.
PearsonCoefficients pearson_coefficients(const FourMoments& moments);
PearsonLaw pearson_law(const FourMoments& moments);

struct PearsonOptions {
  std::string method = "moments";  // or "ml"
  std::string type;                // for "ml"; empty for the likeliest
};

struct PearsonFit : PearsonLaw {
  FourMoments sample;  // over the number of values
  std::int64_t rows = 0;
  double log_likelihood = 0;
  std::int64_t outside = 0;  // values that the support of a moment fit leaves out; the log likelihood is then -infinity
  // The density is infinite at an end, so that the likelihood has no maximum. That end is held outside the nearest
  // value by the gap to the next.
  bool end_is_held = false;
};

// NaN is left out.
PearsonFit fit_pearson(std::span<const double> values, const PearsonOptions& options = {});

// The `pearson` verb: one row per group.
struct PearsonQuery {
  std::string value;
  std::vector<std::string> moments;  // or four numbers
  std::vector<std::string> quantiles;
  PearsonOptions fit;
  int threads = 0;
};

std::vector<std::string> columns_for(const PearsonQuery& options);
Answer query(const PearsonQuery& options, const Rows& rows);

}  // namespace conjugo
