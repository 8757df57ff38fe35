// The search over all strengths. A marginal likelihood can have several peaks, so no method trusts a single climb.
#pragma once

#include <vector>

#include "fit/problem.h"

namespace conjugo {

// The peak over the coordinates after `coordinate`, with that one moved to `position`, found from a neighbouring peak.
Expansion follow_ridge(const Frame& frame, const Objective& objective, const Expansion& from, Index coordinate,
                       double position, double tolerance);

struct ScanOptions {
  double step = 1;
  double tolerance = 1e-3;
  double extra_depth = 0;           // how far below Problem::pooled_alpha to look
  std::optional<Index> integrated;  // heights are those of the integral over the coordinates from this one on
};

struct Scan {
  std::vector<Expansion> peaks;   // local maxima of the height in alpha, to within a step
  Expansion lowest;               // the slice of the greatest strength
  Expansion highest;              // and of the least
  bool rises_to_the_end = false;  // the height never turned down as the strength went to zero
};

Scan scan_strengths(const Problem& problem, const Objective& objective, const ScanOptions& options);

// Differences of a log likelihood below this are rounding.
double noise_in(double value);

}  // namespace conjugo
