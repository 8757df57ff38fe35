// A law of one variable from its log density alone, by adaptive quadrature on the chart of its range.
#pragma once

#include <array>

#include "numerics/peaks.h"
#include "numerics/quadrature.h"
#include "numerics/range_map.h"

namespace conjugo {

struct Tails {
  double lower = 0;
  double upper = 0;
};

// The density need not be normalised or smooth, and is zero where its log is NaN. Past the chart's limits it is taken
// for a power. A smooth one takes about 150 values, and its integrals have about 13 digits.
class Density {
 public:
  // With no peaks, they are sought. A smooth integral's error is about the square of the tolerance; at a jump, the
  // tolerance itself.
  Density(BatchFunction log_density, Range range, std::vector<Peak> peaks = {}, double tolerance = 1e-10);

  // Infinite for an improper density, and minus infinity for one that is zero throughout. The rest need a finite one.
  double log_mass() const { return log_mass_; }
  bool is_proper() const;

  double log_density(double x) const { return value_at(log_density_, x) - log_mass_; }
  double log_tail(double x, bool upper) const;
  double quantile(double tail, bool upper) const;

  // Infinite or NaN where the integral diverges.
  double mean(const BatchFunction& function) const;
  double mean(const Function& function) const { return mean(in_batches(function)); }
  double entropy() const;

  Rule rule() const;                                         // the nodes, as a discrete law
  const std::vector<Peak>& peaks() const { return peaks_; }  // the highest first
  Range range() const { return chart_.range(); }

 private:
  static constexpr std::size_t kNodes = 16;
  using Nodes = std::array<double, kNodes>;

  // What is integrated over t: factor(x) exp(log density(x) - reference) dx / dt.
  struct Integrand {
    double reference = 0;
    const BatchFunction* factor = nullptr;
  };
  struct Panel {
    double from = 0;
    double to = 0;
    Nodes x{};
    Nodes values{};
    double sum = 0;
    double size = 0;  // the integral of the absolute value
    double error = 0;
  };
  // From a point to one end of the range.
  struct Side {
    std::vector<Panel> panels;
    double sum = 0;
    double size = 0;
    double beyond = 0;  // the part of the sum that lies past the chart's limit
  };

  void centre_on_highest_peak();
  double height(double x) const;
  Panel panel(const Integrand& integrand, double from, double to) const;
  void refine(const Integrand& integrand, const Panel& whole, double known, int depth, Side& side) const;
  double step_from(double t, double direction) const;
  Side march(const Integrand& integrand, double from, double direction, const Side* guide = nullptr) const;
  double log_outer_tail(double t) const;

  BatchFunction log_density_;
  std::vector<Peak> peaks_;
  double tolerance_;
  RangeMap chart_;
  std::vector<Peak> marks_;  // the peaks on the chart
  double reference_ = 0;
  std::array<Side, 2> sides_;  // below the origin, and above
  double log_mass_;
};

}  // namespace conjugo
