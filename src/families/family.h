// A family of sampling laws with its conjugate priors. A group's state is the sum of its rows' precision times h(x),
// in coordinates that lose no digits; a prior is one more such term. The widths are known only at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/block.h"
#include "laws/law.h"

namespace conjugo {

// The scale on which the prior's centre is fitted.
enum class Link {
  kGaussian,  // the identity, and the likelihood is Gaussian in it; on each of the others it bends over about 1
  kRapidity,  // the identity on a hyperbola
  kLog,       // or the logit
  kAngle,
};

struct FamilyInfo {
  std::string name;
  std::string data;   // what it suits, for people
  std::string prior;  // the conjugate law, for people
  std::string base;
  std::vector<std::string> precision_flags;  // the names under which its users know the precision
  MakeLaw posterior_law = nullptr;
  Link link = Link::kLog;

  bool counts = false;            // whole numbers: the precision is 1 unless given, and equal groups are common
  double uninformative_size = 0;  // groups no larger than this say nothing about the strength

  bool angular() const { return link == Link::kAngle; }  // values and centres are in radians
  bool curved() const { return link == Link::kAngle || link == Link::kRapidity; }
  bool quadratic() const { return link == Link::kGaussian; }
};

struct Shape {
  std::size_t value = 1;
  std::size_t state = 0;  // the first column is the size: the sum of weight times precision
  std::size_t centre = 1;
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

// What a group keeps beside its state, for the constants of the likelihood.
enum LedgerColumn : std::size_t { kLogBaseColumn, kResidualColumn, kRowsColumn, kLedgerWidth };

struct Prior {
  std::vector<double> centre;  // on the link scale
  double strength = 0;
  double precision = 1;  // a common precision, which multiplies every state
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
};

// What the state of all groups together says about where to start.
struct Pooled {
  std::vector<double> centre;      // on the link scale, and always finite
  double size_of_one_event = 0;    // counts carry no information below this size
  std::optional<double> boundary;  // the end of the range, if all the data lie there
};

class Family {
 public:
  virtual ~Family() = default;

  virtual const FamilyInfo& info() const = 0;
  virtual Shape shape() const = 0;

  virtual std::optional<RowError> first_invalid(In rows) const = 0;

  // Each row's state, and weight times log a(x; precision). With a common precision the rows' own is 1, and the part of
  // log a that depends on the precision is left to `add_precision_terms`. `log_base` may be null.
  virtual void lift(In rows, bool common_precision, Out states, double* log_base) const = 0;

  // Adds row i to records[i]. A record is a state followed by a ledger, and starts as zeros. If `log_base` is null, the
  // ledger only counts rows.
  virtual void absorb(In states, const double* log_base, double* const* records) const = 0;

  // Adds every state to `total`.
  virtual void pool(In states, std::span<double> total) const = 0;
  virtual Pooled pooled(std::span<const double> total) const = 0;

  // Each group's own estimate; NaN where it has none.
  virtual void raw(In states, Out estimates) const = 0;

  // Adds each group's log marginal likelihood, but for the terms of its ledger, times its number of `copies` if given.
  // The derivatives in the precision are left out unless asked for.
  virtual void add_log_marginal(const Prior& prior, In states, const double* copies, bool precision_derivatives,
                                Sums sums) const = 0;

  // Subtracts total_weight times log Z(precision), the normaliser of a row's law.
  virtual void add_precision_terms(double precision, double total_weight, Sums sums) const = 0;

  // The default hyperprior's log density for the centre, and for the log precision where that is estimated.
  virtual void add_log_hyperprior(const Prior& prior, Sums sums) const = 0;

  // The parameters of each group's `posterior_law`.
  virtual void posterior(const Prior& prior, In states, Out parameters) const = 0;

  virtual std::vector<double> unlink(std::span<const double> centre) const = 0;
};

// What a family may need to know before it sees a row.
struct FamilySpec {
  std::size_t value_columns = 1;
};

}  // namespace conjugo
