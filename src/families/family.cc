// What follows for every family from its own lifting and adding.
#include "families/family.h"

#include <algorithm>
#include <cmath>

#include "core/constants.h"

namespace conjugo {
namespace {

// Working space that stays on the stack for a family of one coordinate, since some callers come a point at a time.
class NarrowScratch {
 public:
  explicit NarrowScratch(std::size_t width) : wide_(width > kNarrow ? width : 0), is_wide_(width > kNarrow) {}
  Out view(std::size_t rows) { return is_wide_ ? wide_.view(rows) : Out{narrow_.data(), rows}; }

 private:
  static constexpr std::size_t kNarrow = 9;

  alignas(64) std::array<double, kNarrow * kBlockRows> narrow_;
  Scratch wide_;
  bool is_wide_;
};

// Adds each second state to the first, and gives the records.
std::vector<double> add_pairs(const Family& family, In first, In second) {
  const std::size_t width = family.shape().state;
  std::vector<double> cells(first.rows * (width + kLedgerWidth));
  std::array<double*, kBlockRows> records;
  BlockColumn log_base;
  for (std::size_t row = 0; row < first.rows; ++row) {
    records[row] = &cells[row * (width + kLedgerWidth)];
    log_base[row] = 0;
    for (std::size_t j = 0; j < width; ++j) records[row][j] = first[j][row];
  }
  family.absorb(second, log_base.data(), records.data());
  return cells;
}

Prior prior_in(RowPriors priors, std::size_t row) {
  return {{priors.block[RowPriors::kCentre][row]},
          std::exp(priors.block[RowPriors::kLogStrength][row]),
          priors.block[RowPriors::kPrecision][row]};
}

}  // namespace

std::optional<RowError> out_of_range(In rows, std::size_t row, std::size_t values) {
  for (std::size_t column = 0; column < kValueColumn + values; ++column) {
    const double x = rows[column][row];
    const double least = column >= kValueColumn ? -kLargestNumber : x == 0 ? 0 : 1 / kLargestNumber;
    if (!(x >= least && x <= kLargestNumber)) return RowError{row, column, ""};
  }
  return std::nullopt;
}

void Family::merge(In records, double* const* into) const {
  const std::size_t width = shape().state;
  absorb(records, records[width + kLogBaseColumn], into);
  for (std::size_t i = 0; i < records.rows; ++i) {
    into[i][width + kResidualColumn] += records[width + kResidualColumn][i];
    into[i][width + kRowsColumn] += records[width + kRowsColumn][i] - 1;
  }
}

void Family::lift_points(In points, const double* strengths, Out states, double* log_base) const {
  const std::size_t width = shape().value;
  NarrowScratch scratch(kValueColumn + width);
  const Out rows = scratch.view(points.rows);
  std::copy_n(strengths, rows.rows, rows[kPrecisionColumn]);
  std::fill_n(rows[kWeightColumn], rows.rows, 1);
  const bool counts = info().counts;
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t i = 0; i < rows.rows; ++i) rows[kValueColumn + j][i] = points[j][i] * (counts ? strengths[i] : 1);
  }
  lift(rows, false, states, log_base);
}

// The residual of x beside a term at mu so strong that x cannot move it.
void Family::deviances(In x, In mu, double* values) const {
  const std::size_t width = shape().state;
  NarrowScratch scratch(2 * width + 1);
  const Out states = scratch.view(x.rows);
  double* const strengths = states[2 * width];
  std::fill_n(strengths, x.rows, 1);
  lift_points(x, strengths, states);
  std::fill_n(strengths, x.rows, 0x1p480);
  lift_points(mu, strengths, states.from(width));
  const std::vector<double> records = add_pairs(*this, states, states.from(width));
  for (std::size_t i = 0; i < x.rows; ++i) {
    const double residual = records[i * (width + kLedgerWidth) + width + kResidualColumn];
    values[i] = residual > 1e130 ? kInfinity : residual;  // past that, x does move it
  }
}

// The common precision multiplies every state, so the prior is divided by it and the results multiplied.
void Family::meet(const Prior& prior, In states, Out meetings) const {
  const std::size_t width = shape().state;
  const Point centre = unlink(prior.centre);
  Scratch scratch(width + centre.size());
  const Out sums = scratch.view(states.rows);
  for (std::size_t j = 0; j < centre.size(); ++j) std::fill_n(sums[width + j], states.rows, centre[j]);
  std::fill_n(meetings[kMetStrength], states.rows, prior.strength / prior.precision);
  lift_points(sums.from(width), meetings[kMetStrength], sums);
  const std::vector<double> records = add_pairs(*this, sums, states);
  const std::size_t length = info().curved() || info().has_radius() ? 1 : 0;
  for (std::size_t row = 0; row < states.rows; ++row) {
    const double* const record = &records[row * (width + kLedgerWidth)];
    for (std::size_t j = 0; j < width; ++j) sums[j][row] = record[j];
    meetings[kMetStrength][row] = prior.precision * record[length];
    meetings[kMetResidual][row] = prior.precision * record[width + kResidualColumn];
  }
  raw(sums, meetings.from(kMetMode));
}

// A state is a size and a length about a centre, or else it is that of one row at the raw estimate.
void Family::rescale(In states, const double* factors, Out scaled) const {
  if (info().curved() || info().has_radius()) {
    for (std::size_t j = 0; j < shape().state; ++j) {
      for (std::size_t i = 0; i < states.rows; ++i) scaled[j][i] = states[j][i] * (j < 2 ? factors[i] : 1);
    }
    return;
  }
  BlockColumn points;
  BlockColumn sizes;
  raw(states, {points.data(), states.rows});
  for (std::size_t i = 0; i < states.rows; ++i) {
    sizes[i] = states[0][i] * factors[i];
    if (sizes[i] == 0) points[i] = 1;
  }
  lift_points({points.data(), states.rows}, sizes.data(), scaled);
}

void ScalarFamily::row_terms(RowPriors priors, In states, Out terms) const {
  for (std::size_t row = 0; row < states.rows; ++row) {
    std::array<double, Sums::size(3)> cells{};
    const Sums sums{cells, 3};
    add_log_marginal(prior_in(priors, row), {states.data + row, 1}, nullptr, true, sums);
    terms[kTermValue][row] = sums.value();
    for (std::size_t i = 0, second = kSS; i < 3; ++i) {
      terms[kS + i][row] = sums.gradient(i);
      for (std::size_t j = i; j < 3; ++j) terms[second++][row] = sums.hessian(i, j);
    }
  }
}

void ScalarFamily::row_posteriors(RowPriors priors, In states, Out parameters) const {
  for (std::size_t row = 0; row < states.rows; ++row)
    posterior(prior_in(priors, row), {states.data + row, 1}, {parameters.data + row, 1});
}

Normaliser Family::normaliser(double precision) const {
  std::array<double, Sums::size(Sums::kCentre)> cells{};
  const Sums sums{cells, Sums::kCentre};
  add_precision_terms(precision, 1, sums);
  return {-sums.value(), sums.gradient(Sums::kPrecision) / precision};
}

}  // namespace conjugo
