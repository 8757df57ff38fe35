// A family of sampling laws with its conjugate priors. A group's state is the sum of its rows' precision times h(x),
// in coordinates that lose no digits; a prior is one more such term. The widths are known only at run time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/block.h"
#include "families/maps.h"
#include "laws/law.h"

namespace conjugo {

// The scale on which the prior's centre is fitted.
enum class Link {
  kGaussian,  // the identity, and the likelihood is Gaussian in it; on each of the others it bends over about 1
  kRapidity,  // the identity on a hyperbola
  kLine,      // the identity, in a family of a user's own
  kLog,       // or the logit
  kAngle,
  kSimplex,
  kSphere,
  kHyperboloid,
};

// A base measure whose conjugate laws are the default base's, with strength times centre and the strength moved so.
struct Base {
  std::string name;
  double sum_shift = 0;
  double strength_shift = 0;
};

// The names by which the conjugate law is usually given, and the centre and strength that they come to.
struct UsualPrior {
  std::array<std::string_view, 2> names;
  std::pair<double, double> (*convert)(double, double) = nullptr;
};

inline constexpr UsualPrior kCentreAndConcentration{{"mu", "kappa"},
                                                    [](double mu, double kappa) { return std::pair(mu, kappa); }};

// The law of a new value, where it has a name: its parameters from the posterior's centre and strength, and the value's
// precision.
struct NamedPredictive {
  std::string law;
  Point (*parameters)(double centre, double strength, double precision) = nullptr;
};

// What shows that a group's rows vary more than a known precision allows.
enum class Scatter {
  kNothing,
  kDeviance,  // twice the residual is a chi-square
  kPearson,
};

struct FamilyInfo {
  std::string name;
  std::string data;         // what it suits, for people
  std::string prior;        // the conjugate law, for people
  std::vector<Base> bases;  // those with a closed form, and the default first
  UsualPrior usual_prior;
  std::vector<std::string> precision_flags;  // the names under which its users know the precision
  MakeLaw posterior_law;
  NamedPredictive predictive;
  Link link = Link::kLog;

  bool counts = false;    // whole numbers: the precision is 1 unless given, and equal groups are common
  bool has_atom = false;  // a value can be exactly the lower end of the range, and is otherwise continuous
  bool precision_has_units = false;
  double period = 1;              // of an angle, in full turns
  double uninformative_size = 0;  // groups no larger than this say nothing about the strength
  // The strength follows this power of the centre, so that covariates leave the prior's shape alone.
  double strength_power = 0;
  Scatter scatter = Scatter::kNothing;
  double variance_bend = 0;   // the coefficient of mu^2 in a quadratic variance function
  bool of_variances = false;  // a value is a sample variance, with half its degrees of freedom as its precision
  bool slow_tails = false;    // a posterior's quantile takes microseconds
  bool own = false;           // a user's
  bool has_constants = true;  // a(x; precision) is known
  std::string definition;     // a user's family file

  bool periodic() const { return link == Link::kAngle; }
  bool angular() const { return periodic() && !own; }  // values and centres are in radians, and users give units
  bool curved() const { return angular() || link == Link::kRapidity; }
  bool has_radius() const { return link == Link::kSphere || link == Link::kHyperboloid; }  // and no interval
  bool quadratic() const { return link == Link::kGaussian; }
};

struct Shape {
  std::size_t value = 1;
  std::size_t state = 0;  // the first column is the size: the sum of weight times precision
};

// The columns of a block of rows.
enum RowColumn : std::size_t { kPrecisionColumn, kWeightColumn, kValueColumn };

// Values, precisions and weights stay within this factor of 1, so that no product of them overflows.
inline constexpr double kLargestNumber = 1e100;

struct RowError {
  std::size_t row;
  std::size_t column;
  std::string_view rule;  // empty where the number is out of range
};

// The first number of a row that is out of range, in any family.
std::optional<RowError> out_of_range(In rows, std::size_t row, std::size_t values);

// What a group keeps beside its state, for the constants of the likelihood.
enum LedgerColumn : std::size_t { kLogBaseColumn, kResidualColumn, kRowsColumn, kLedgerWidth };

struct Prior {
  std::vector<double> centre;  // on the link scale; in a fit of one coordinate, the terms of its `Structure` follow
  double strength = 0;
  double precision = 1;        // a common precision, which multiplies every state
  std::vector<double> spread;  // how uncertain `centre` is: a covariance, or in a vector family's terms; or empty
};

// A prior for each row of a block.
struct RowPriors {
  enum Column : std::size_t { kCentre, kLogStrength, kPrecision, kColumns };

  In block;
  bool uniform = false;  // every row is the same
};

// A log marginal likelihood and its derivatives in s = log strength, t = log precision and u = centre.
enum TermColumn : std::size_t { kTermValue, kS, kT, kU, kSS, kST, kSU, kTT, kTU, kUU, kTermColumns };

struct PriorNode {
  Prior prior;
  double weight = 0;
};

// A group's posteriors under the nodes of one member are merged by their moments. The members stay a mixture.
using MemberNodes = std::vector<PriorNode>;

// Where results go. A null column is not computed. Each has room for whole blocks, and one for each coordinate has the
// next coordinate's `stride` further on.
struct EstimateColumns {
  double* estimate = nullptr;
  double* sd = nullptr;
  double* lower = nullptr;
  double* upper = nullptr;
  double* radius = nullptr;
  double* shrinkage = nullptr;
  std::size_t stride = 0;

  EstimateColumns from_row(std::size_t row) const {
    const auto moved = [row](double* column) { return column == nullptr ? nullptr : column + row; };
    return {moved(estimate), moved(sd), moved(lower), moved(upper), moved(radius), moved(shrinkage), stride};
  }
};

struct LogDensity {
  double value = 0;
  double slope = 0;
  double curvature = 0;
};

// A sum of log densities with its derivatives in (log strength, log precision, centre...).
struct Sums {
  enum Coordinate : std::size_t { kStrength, kPrecision, kCentre };

  std::span<double> cells;
  std::size_t coordinates;

  static constexpr std::size_t size(std::size_t coordinates) { return 1 + coordinates * (1 + coordinates); }
  double& value() const { return cells[0]; }
  double& gradient(std::size_t i) const { return cells[1 + i]; }
  double& hessian(std::size_t i, std::size_t j) const { return cells[1 + coordinates * (1 + i) + j]; }  // i <= j

  void add(LogDensity density, std::size_t i) const {
    value() += density.value;
    gradient(i) += density.slope;
    hessian(i, i) += density.curvature;
  }
};

// What the state of all groups together says about where to start.
struct Pooled {
  std::vector<double> centre;      // on the link scale, and always finite
  double size_of_one_event = 0;    // counts carry no information below this size
  double natural_strength = 1;     // a prior is diffuse below it and sharp above; 0 if there is no such scale
  std::optional<double> boundary;  // the end of the range, if all the data lie there
};

// A prior and a group together. The mode has as many columns as a value, and is NaN where the two cancel.
enum MeetingColumn : std::size_t { kMetStrength, kMetResidual, kMetMode };

// Of the law exp(-precision deviance), where neither depends on its centre.
struct Normaliser {
  double log_z = 0;
  double mean_deviance = 0;
};

class ScalarFamily;
class VectorFamily;

class Family {
 public:
  virtual ~Family() = default;

  // A family is one or the other, but for a user's own of several coordinates, which gives only modes and strengths.
  virtual const ScalarFamily* scalar() const { return nullptr; }
  virtual const VectorFamily* vector() const { return nullptr; }

  virtual const FamilyInfo& info() const = 0;
  virtual const Maps& maps() const = 0;
  virtual Shape shape() const = 0;
  virtual bool can_estimate_precision() const = 0;  // only then can a precision be common

  virtual std::optional<RowError> first_invalid(In rows) const = 0;

  // Each row's state, and weight times log a(x; precision). With a common precision the rows' own is 1, and the part of
  // log a that depends on the precision is left to `add_precision_terms`. `log_base` may be null.
  virtual void lift(In rows, bool common_precision, Out states, double* log_base) const = 0;

  // Adds row i to records[i]. A record is a state followed by a ledger, and starts as zeros. If `log_base` is null, the
  // ledger only counts rows.
  virtual void absorb(In states, const double* log_base, double* const* records) const = 0;

  // The same, for records with one more cell after the ledger, which keeps what the state would round away: a normal
  // mean's remainder; or, for Pearson's chi-square, the sum of each row's size times its squared distance from the raw
  // estimate. `extras` are those cells of the states, or null for single rows.
  virtual void absorb_closely(In states, const double* log_base, const double* /*extras*/,
                              double* const* records) const {
    absorb(states, log_base, records);
  }

  // The same for whole records, with their ledgers.
  void merge(In records, double* const* into) const;

  // Adds every state to `total`.
  virtual void pool(In states, std::span<double> total) const = 0;
  virtual Pooled pooled(std::span<const double> total) const = 0;

  // Each group's own estimate; NaN where it has none.
  virtual void raw(In states, Out estimates) const = 0;

  // Subtracts total_weight times log Z(precision), the normaliser of a row's law.
  virtual void add_precision_terms(double precision, double total_weight, Sums sums) const = 0;

  // Each group's log marginal likelihood, but for the terms of its ledger.
  virtual void log_marginals(const Prior& prior, In states, double* values) const = 0;

  // Each group's standardized posterior mode, its posterior strength, and the residual between it and the prior.
  virtual void meet(const Prior& prior, In states, Out meetings) const;

  // d(x, mu), with all its digits where the points are near. mu is inside the range.
  virtual void deviances(In x, In mu, double* values) const;

  // As `lift`, for points with these strengths.
  void lift_points(In points, const double* strengths, Out states, double* log_base = nullptr) const;

  // Multiplies the precision of each state's rows by its factor.
  void rescale(In states, const double* factors, Out scaled) const;

  Normaliser normaliser(double precision) const;

  // A centre has as many coordinates as a value; on the link scale it may have more.
  virtual std::vector<double> link(std::span<const double> centre) const = 0;  // not finite outside its range
  virtual std::vector<double> unlink(std::span<const double> centre) const = 0;
};

// The centre is one more coordinate of the fit.
class ScalarFamily : public Family {
 public:
  const ScalarFamily* scalar() const final { return this; }

  // Adds each group's log marginal likelihood, but for the terms of its ledger, times its number of `copies` if given.
  // The derivatives in the precision are left out unless asked for.
  virtual void add_log_marginal(const Prior& prior, In states, const double* copies, bool precision_derivatives,
                                Sums sums) const = 0;

  // The default hyperprior's log density for the centre.
  virtual void add_centre_prior(const Prior& prior, Sums sums) const = 0;

  // The parameters of each group's `posterior_law`.
  virtual void posterior(const Prior& prior, In states, Out parameters) const = 0;

  // The same two, where each group has a prior of its own.
  virtual void row_terms(RowPriors priors, In states, Out terms) const;
  virtual void row_posteriors(RowPriors priors, In states, Out parameters) const;
};

// One round of the search for a centre of many coordinates.
struct CentreStep {
  // For the prior that the sums were taken at: the log marginal likelihood but for the ledgers, with its slopes.
  double value = 0;
  double strength_slope = 0;
  double precision_slope = 0;
  double log_volume = 0;  // a further term, whose slopes are not known
  double move = 0;        // the squared length of the step, in standard errors
};

// No Hessian over thousands of coordinates can be formed, so the family settles the centre by its own iteration.
class VectorFamily : public Family {
 public:
  const VectorFamily* vector() const final { return this; }

  virtual std::size_t centre_sums() const = 0;
  virtual void add_centre_sums(const Prior& prior, In states, const double* copies, std::span<double> sums) const = 0;

  // Moves the centre towards the likeliest; or, to `integrate` it out, the centre and its spread towards its posterior.
  virtual CentreStep step_centre(Prior& prior, std::span<const double> sums, bool integrate) const = 0;

  // A function that fills in a block of groups' results, all but the shrinkage. `shares` has a column for each member,
  // which multiplies the weights of its nodes.
  using Estimator = std::function<void(std::span<const MemberNodes>, In shares, In states, EstimateColumns)>;
  virtual Estimator estimator(const IntervalOptions& options) const = 0;
};

inline constexpr std::size_t kMostCoordinates = 8192;

// What a family may need to know before it sees a row.
struct FamilySpec {
  std::size_t value_columns = 0;  // 0 if only the family's description is wanted
  double turn = 0;                // a full circle in the units of the values, if units were given
};

}  // namespace conjugo
