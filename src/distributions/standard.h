// The laws that have vector kernels, each with its two parameters as in laws/law.h.
#pragma once

#include <cmath>

#include "distributions/definition.h"
#include "laws/law.h"

namespace conjugo {

enum class Standard : std::uint8_t {
  kNormal,
  kGamma,
  kInverseGamma,
  kBeta,
  kOdds,
  kStudent,
  kInverseGaussian,
  kVonMises,
  kHyperbola,
  kHarmonic,
  kInverseGaussianMean,
  kTweedieMean,
  kPearsonIv,
};

// A null function is one with no closed form.
struct StandardLaw {
  std::unique_ptr<Law> (*make)(const IntervalOptions&) = nullptr;
  Range range;
  MeanAndVariance (*moments)(double, double) = nullptr;
  double (*entropy)(double, double) = nullptr;
  double (*draw)(double, double, Random&) = nullptr;
  Peak (*peak)(double, double) = nullptr;
};

const StandardLaw& standard_law(Standard which);
const Law& kernel_of(Standard which);

// A logarithm for arguments that come in runs.
class LastLog {
 public:
  double operator()(double x) { return x == x_ ? log_ : log_ = std::log(x_ = x); }

 private:
  double x_ = 1;
  double log_ = 0;
};

// A block of single laws, with room for their points and results.
class Singles {
 public:
  explicit Singles(std::size_t rows) : rows_(rows) { std::fill_n(cells_.data(), rows, 1); }

  void set(std::size_t i, double first, double second, double x) {
    column(1)[i] = first;
    column(2)[i] = second;
    points()[i] = x;
  }
  Mixtures laws() const { return {{cells_.data(), rows_}}; }
  double* points() { return column(3); }

  // The results last until the next call.
  double* log_density(Standard which) {
    kernel_of(which).log_density(laws(), points(), column(4));
    return column(4);
  }
  double* column(std::size_t j) { return cells_.data() + j * kBlockRows; }

 private:
  std::size_t rows_;
  std::array<double, 6 * kBlockRows> cells_;
};

}  // namespace conjugo
