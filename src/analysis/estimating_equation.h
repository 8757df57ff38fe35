// Solving a projected score's equation by Fisher scoring.
#pragma once

#include "analysis/matrices.h"
#include "conjugo/score.h"

namespace conjugo {

// Observations' Jacobians and residuals, each times the inverse root of its covariance. An observation takes as many
// rows as it has statistics. Outside the model they are not finite.
struct Whitened {
  RowMatrix slopes;
  Vector residuals;
};

struct Equation {
  std::size_t observations = 0;
  Index statistics = 1;
  double informative = 0;  // the number of residuals that have any weight
  std::function<void(const Vector& theta, std::size_t begin, Whitened& rows)> whiten;  // `rows` is already sized
  bool is_parallel = true;  // or the batches must come in order, on the caller's thread
};

// The sums that one step needs.
struct ScoreSums {
  Matrix information;
  Vector score;
  double squares = 0;
  Matrix spread;  // of the observations' scores

  bool is_finite() const { return information.allFinite() && score.allFinite(); }
};

ScoreSums add_up(const Equation& equation, const Vector& theta, bool with_spread = false);

ScoreFit solve(const Equation& equation, Vector theta, const ScoreOptions& options);

}  // namespace conjugo
