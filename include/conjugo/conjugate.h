// The conjugate analysis of one family under one base, a point at a time. docs/theory.md gives the mathematics.
// Every function throws InputError where the family, the base or a point does not allow it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "conjugo/error.h"
#include "conjugo/own_family.h"

namespace conjugo {

class Family;
struct Measure;

struct FamilyOptions {
  std::string family;
  std::optional<OwnFamily> own;  // in the place of a name
  std::size_t coordinates = 1;   // of a point
  std::string base;              // a name, or a density in x; empty for the default
  Function log_base;             // or the log of a density, for a point of one coordinate
};

// strength times h(centre): a prior, a posterior, or a value with its precision. A count is given as a rate, an angle
// in radians, and an orientation as twice its angle.
struct Term {
  Point centre;
  double strength = 0;
};

struct Posterior : Term {
  double residual = 0;  // the terms' strengths times their deviances from the mode
};

struct Dual {
  Point eta;
  Point theta;
  double psi = 0;
  double phi = 0;
};

// The posterior risk of an estimate is that of the mode, and the Pythagorean gap.
struct Risk {
  std::string loss;
  double of_mode = 0;
  double gap = 0;
};

// D(y, other) = D(y, fitted) + D(fitted, other) + remainder, where D adds up precision times deviance.
struct GlmIdentity {
  double total = 0;
  double to_fitted = 0;
  double between = 0;
  double remainder = 0;
};

// A prior that is not conjugate, whose posterior has the conjugate posterior's mean of f.
struct NonConjugate {
  Function log_prior;      // not normalised
  Function log_posterior;  // normalised
  Point state;             // the H of the posterior's conjugate factor
  bool prior_is_proper = true;
};

struct Projection : Term {
  double divergence = 0;  // KL(density || conjugate law)
};

class Conjugate {
 public:
  explicit Conjugate(const FamilyOptions& options);
  Conjugate(std::shared_ptr<const Family> family, Measure base);  // the library's own

  // The dual structure. Under a swapped base, that of the swapped chart.
  Point h(const Point& x) const;
  Point f(const Point& mu) const;
  double deviance(const Point& x, const Point& mu) const;
  bool has_dual() const;
  Dual dual(const Point& mu) const;
  Point psi_hessian(const Point& mu) const;                                               // in eta, row by row
  double loss(const Point& first, const Point& second) const;                             // L
  double three_point(const Point& first, const Point& second, const Point& third) const;  // L13 - L12 - L23
  // E h(x) is this times h(mu), and KL(first || second) is of the sampling laws. NaN where a(x; tau) is needed and
  // unknown.
  double mean_length(const Point& mu, double precision) const;
  double divergence(const Point& first, const Point& second, double precision) const;
  GlmIdentity glm_identity(const std::vector<Term>& data, const std::vector<Point>& fitted,
                           const std::vector<Point>& other) const;

  // Conjugate laws.
  Posterior update(const std::vector<Term>& terms) const;
  double log_normaliser(const Term& law) const;                     // infinite if the law is not proper
  Point mean(const Term& law) const;                                // of mu; on a circle or a sphere, its direction
  double mean_of(const Term& law, const Function& function) const;  // of one coordinate
  double mean_deviance(const Term& law, const Point& from) const;   // E d(from, mu)
  double radius(const Term& law, double level) const;  // of a ball about the centre, on a sphere or a hyperboloid
  double divergence(const Term& first, const Term& second) const;  // KL; an improper second law is left unnormalised

  // The losses for which the mode is the Bayes estimate under this base. There may be none.
  std::vector<std::string> losses() const;
  double loss(const std::string& name, const Point& mu, const Point& estimate) const;
  std::vector<std::vector<Risk>> risks(const Term& posterior,
                                       const std::vector<Point>& estimates) const;  // by estimate, then loss

  // G: what the prior contributed, as KL(posterior || normalised likelihood).
  double information(const Term& prior, const Term& data) const { return divergence(update({prior, data}), data); }

  // The rest are for one coordinate. A log density need not be normalised.
  double divergence(const Function& log_density, const Term& law) const;
  Projection project(const Function& log_density) const;
  Term project(std::span<const double> draws, std::span<const double> weights) const;
  // The conjugate prior times 1 + size g, where |size| < 1, and g is a combination of four bounded functions.
  NonConjugate multiplied(const Term& prior, const Term& data, const std::array<Function, 4>& functions,
                          double size) const;
  // A conjugate prior, refitted, times exp(size tilt), where the tilt is bounded.
  NonConjugate tilted(const Term& prior, const Term& data, const Function& tilt, double size) const;

  struct State;  // the library's own
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

// One row of the conformance suite.
struct Check {
  std::string family;
  std::string base;
  std::string claim;
  bool should_hold = true;  // or the theory says that it fails here
  double error = 0;

  static constexpr double kTolerance = 1e-7;
  bool passed() const { return should_hold ? error <= kTolerance : error > 10 * kTolerance; }
};

// Tries the theory on one family, or on every built-in one if the options name none.
std::vector<Check> conformance(const FamilyOptions& options = {}, std::uint64_t seed = 1);

}  // namespace conjugo
