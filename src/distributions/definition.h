// What a named law supplies. Only the log density is required: numeric.h finds whatever else is left out.
#pragma once

#include <optional>
#include <string>

#include "conjugo/array.h"
#include "conjugo/function.h"
#include "core/block.h"
#include "distributions/random.h"
#include "numerics/peaks.h"

namespace conjugo {

struct Parameter {
  enum Kind {
    kLocation,  // any number, in the units of the values
    kReal,      // any number
    kNonZero,   // a scale, which reflects the law if it is negative
    kPositive,
    kShape,  // positive, and the law has a limit at infinity
    kNonNegative,
    kProbability,
    kCount,
  };

  std::string name;
  Kind kind = kPositive;
  bool is_vector = false;
  bool is_given = false;  // a fit cannot estimate it
};

// Stands for an infinite shape.
inline constexpr double kLimitShape = 1e30;

// One law's parameters. A vector takes as many places as a value has coordinates.
struct Row {
  const double* first;

  double operator[](std::size_t j) const { return first[j * kBlockRows]; }
};

// The parameters of a block of laws.
struct Parameters {
  In block;
  bool uniform = false;  // every row is the same

  std::size_t rows() const { return block.rows; }
  Row operator[](std::size_t row) const { return {block[0] + row}; }
};

struct MeanAndVariance {
  double mean = 0;
  double variance = 0;
};

struct LawDefinition {
  using Quantiles = std::function<void(Parameters, const double* tail, bool upper, double* x)>;
  using AtOneLevel = std::function<void(Parameters, double* x)>;

  std::string name;
  std::string about;
  std::vector<Parameter> parameters;
  bool discrete = false;
  bool periodic = false;  // the density goes on past the support, which is one period
  bool has_atom = false;  // at the lower end, where the log density is that of the atom
  std::size_t width = 1;  // of a value

  Range support;                                     // with its ends
  std::function<Range(Row)> support_of;              // or where it depends on the parameters
  std::function<std::string_view(Row)> broken_rule;  // beyond those of the kinds

  // Each is given points in the support: `tails` only those with mass on both sides, and `quantiles` tails in (0, 1).
  std::function<void(Parameters, In x, double* values)> log_density;
  std::function<void(Parameters, const double* x, double* lower, double* upper)> tails;
  Quantiles quantiles;
  std::function<AtOneLevel(double tail, bool upper)> at_one_level;  // for many thousands of laws

  std::function<std::optional<MeanAndVariance>(Row, std::size_t coordinate)> moments;
  std::function<double(Row)> tilt;  // the third cumulant over the second, to start the search for a count's quantile
  std::function<Peak(Row)> peak;    // roughly, where there are no moments to show it
  std::function<std::optional<double>(Row)> entropy;
  std::function<void(Parameters, Random&, Out values)> draw;

  // The maximum-likelihood parameters, or a place from which to climb to them. `given` is the parameter that is.
  std::function<Point(const Array& x, double given)> estimate;
  bool estimate_is_exact = false;
  // Or the law is that of a group's one row in this family, and the family's fit is the law's.
  std::string hierarchy;
  std::string pearson_type;  // or it is fitted as this type of the Pearson system

  // A law of vectors has only its name and parameters until it is told their length.
  bool is_vector = false;
  std::function<LawDefinition(std::size_t)> in_dimension;

  Range support_at(Row row) const { return support_of ? support_of(row) : support; }

  std::size_t columns() const {
    std::size_t count = 0;
    for (const Parameter& parameter : parameters) count += parameter.is_vector ? width : 1;
    return count;
  }
};

// A block in which every row has these parameters.
class Repeated {
 public:
  Repeated(Row row, std::size_t columns) : scratch_(columns) {
    for (std::size_t j = 0; j < columns; ++j) std::fill_n(scratch_.view(0)[j], kBlockRows, row[j]);
  }
  explicit Repeated(std::span<const double> values) : scratch_(values.size()) {
    for (std::size_t j = 0; j < values.size(); ++j) std::fill_n(scratch_.view(0)[j], kBlockRows, values[j]);
  }

  Parameters first(std::size_t rows) { return {scratch_.view(rows), true}; }

 private:
  Scratch scratch_;
};

// A sampler of one value for each row.
template <class Draw>
auto each_row(Draw draw) {
  return [draw](Parameters laws, Random& random, Out values) {
    for (std::size_t i = 0; i < laws.rows(); ++i) values[0][i] = draw(laws[i], random);
  };
}

}  // namespace conjugo
