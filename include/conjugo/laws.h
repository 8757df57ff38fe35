// Sampling, posterior and predictive laws, on arrays. docs/laws.md lists them.
// Every function throws InputError for a name, a parameter or a shape that makes no sense.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "conjugo/array.h"
#include "conjugo/error.h"
#include "conjugo/table.h"

namespace conjugo {

struct LawDefinition;

// The maximum-likelihood parameters, in the law's order. A shape is infinite where the likelihood is greatest in that
// limit, and a direction is NaN where the values cancel.
struct LawFit {
  std::vector<std::string> names;
  std::vector<Array> parameters;
};

// Each parameter and each argument has one row, or the same number as the others. A NaN argument gives NaN.
class Distribution {
 public:
  Distribution(std::string_view name, const std::vector<Array>& parameters, int threads = 0);
  Distribution(std::shared_ptr<const LawDefinition> law, std::vector<Array> parameters,
               int threads = 0);  // the library's own

  static std::vector<std::string> parameter_names(std::string_view name);

  // `fixed` holds what is known, and must hold the trials, size or precision of a predictive law. Rows with a NaN are
  // left out.
  static LawFit fit(std::string_view name, const Array& x, const std::map<std::string, double>& fixed = {},
                    int threads = 0);

  // For counts, the probability. On a sphere or a hyperboloid, with respect to its area.
  Array logpdf(const Array& x) const;
  Array pdf(const Array& x) const;

  // For a law of one coordinate. Each tail keeps its digits where it is small.
  Array cdf(const Array& x) const;  // P(X <= x)
  Array sf(const Array& x) const;   // P(X > x)
  Array logcdf(const Array& x) const;
  Array logsf(const Array& x) const;
  Array ppf(const Array& p) const;
  Array isf(const Array& p) const;
  // P(lower < X <= upper). On a circle, of the arc that runs from one to the other in the positive sense.
  Array probability(const Array& lower, const Array& upper) const;

  // Of each coordinate. A moment that diverges is infinite, and one that has no value is NaN.
  Array mean() const;
  Array var() const;
  Array skewness() const;
  Array kurtosis() const;  // 3 for the normal
  Array entropy() const;

  // `size` rows, or one for each row of the parameters. They depend on the seed, and not on the threads.
  Array rvs(std::size_t size, std::uint64_t seed) const;

 private:
  class Rows;

  void require_one_coordinate() const;
  Array tail(const Array& x, bool upper, bool as_log) const;
  Array quantile(const Array& p, bool upper) const;
  Array moment(int order) const;

  std::shared_ptr<const LawDefinition> law_;
  std::vector<Array> parameters_;
  int threads_;
};

// One row per law: its name, its parameters, and what it is.
Table laws();

}  // namespace conjugo
