#include "distributions/evaluate.h"

#include <cmath>

#include "conjugo/error.h"
#include "core/constants.h"
#include "distributions/numeric.h"
#include "families/maps.h"
#include "special/blocks.h"

namespace conjugo {
namespace {

// Calls visit(row, support) for each row.
template <class Visit>
void for_supports(const LawDefinition& law, Parameters laws, Visit visit) {
  if (law.support_of && !laws.uniform) {
    for (std::size_t i = 0; i < laws.rows(); ++i) visit(i, law.support_of(laws[i]));
    return;
  }
  const Range support = law.support_at(laws[0]);
  for (std::size_t i = 0; i < laws.rows(); ++i) visit(i, support);
}

bool all_within(Range range, const double* x, std::size_t rows) {
  const auto [least, greatest] = extremes_of({x, rows});
  return least > range.lower && greatest < range.upper;
}

// The usual case, in which the kernel can take the points as they are.
bool all_inside(const LawDefinition& law, const double* x, std::size_t rows) {
  return !law.discrete && !law.support_of && all_within(law.support, x, rows);
}

// What a kernel is given in the place of a point that it must not see.
double stand_in(const LawDefinition& law, Range support) {
  return law.discrete ? support.lower : RangeMap(support).at(0);
}

// Rows whose results are known without the kernel.
struct Settled {
  std::array<std::pair<std::size_t, double>, kBlockRows> rows;
  std::size_t count = 0;

  void add(std::size_t row, double value) { rows[count++] = {row, value}; }
  std::span<const std::pair<std::size_t, double>> all() const { return {rows.data(), count}; }
};

// Quicker than std::trunc, which the baseline instruction set lacks.
double whole_part(double x) { return std::abs(x) < 0x1p52 ? static_cast<double>(static_cast<std::int64_t>(x)) : x; }

}  // namespace

void log_density(const LawDefinition& law, Parameters laws, In x, double* values) {
  if (law.is_vector || all_inside(law, x[0], x.rows)) return law.log_density(laws, x, values);
  BlockColumn inside;
  Settled settled;
  for_supports(law, laws, [&](std::size_t i, Range support) {
    const double point = inside[i] = x[0][i];
    // The kernels' own reduction would leave such an angle outside the range of Highway's sine.
    if (law.periodic && std::abs(point) > 1e15) inside[i] = std::remainder(point, kTurn);
    const bool possible = std::isfinite(point) &&
                          (law.periodic || (point >= support.lower && point <= support.upper)) &&
                          (!law.discrete || point == whole_part(point));
    if (possible && support.lower < support.upper) return;
    settled.add(i, std::isnan(point) ? point : possible ? 0 : -kInfinity);
    inside[i] = stand_in(law, support);
  });
  law.log_density(laws, {inside.data(), laws.rows()}, values);
  for (const auto& [i, value] : settled.all()) values[i] = value;
}

void tails(const LawDefinition& law, Parameters laws, const double* x, double* lower, double* upper) {
  if (law.tails && all_inside(law, x, laws.rows())) return law.tails(laws, x, lower, upper);
  BlockColumn inside;
  Settled settled;
  for_supports(law, laws, [&](std::size_t i, Range support) {
    constexpr double kLargestCount = 1e150;  // the kernels square it
    inside[i] = law.discrete && x[i] >= 0 ? whole_part(std::min(x[i], kLargestCount)) : x[i];
    if (x[i] < support.upper && (x[i] > support.lower || (x[i] == support.lower && (law.discrete || law.has_atom))))
      return;
    settled.add(i, std::isnan(x[i]) ? x[i] : x[i] >= support.upper ? 1 : 0);
    inside[i] = stand_in(law, support);
  });
  if (law.tails) {
    law.tails(laws, inside.data(), lower, upper);
  } else if (law.discrete) {
    for (std::size_t i = 0; i < laws.rows(); ++i) std::tie(lower[i], upper[i]) = count_tails(law, laws[i], inside[i]);
  } else {
    for_numeric_laws(
        law, laws, [&](std::size_t i, const NumericLaw& one) { std::tie(lower[i], upper[i]) = one.tails(inside[i]); });
  }
  for (const auto& [i, below] : settled.all()) {
    lower[i] = below;
    upper[i] = 1 - below;
  }
}

void log_tail(const LawDefinition& law, Parameters laws, const double* x, bool upper, double* values) {
  BlockColumn other;
  tails(law, laws, x, upper ? other.data() : values, upper ? values : other.data());
  for (std::size_t i = 0; i < laws.rows(); ++i) {
    if (!(values[i] < 1e-280)) {
      values[i] = values[i] < 0.5 ? std::log(values[i]) : std::log1p(-other[i]);
    } else if (law.discrete) {
      values[i] = log_count_tail(law, laws[i], std::floor(x[i]) + (upper ? 1 : 0), upper);
    } else {
      values[i] = log_far_tail(law, laws[i], x[i], upper);
    }
  }
}

// The difference is taken between the two tails that are small.
void probabilities(const LawDefinition& law, Parameters laws, In ends, double* values) {
  std::array<BlockColumn, 2> x;
  std::array<BlockColumn, 2> below;
  std::array<BlockColumn, 2> above;
  for (std::size_t side = 0; side < 2; ++side) {
    for_supports(law, laws, [&](std::size_t i, Range support) {
      x[side][i] = law.periodic ? Maps{.range = support, .periodic = true}.wrapped(ends[side][i]) : ends[side][i];
    });
    tails(law, laws, x[side].data(), below[side].data(), above[side].data());
  }
  for_supports(law, laws, [&](std::size_t i, Range support) {
    values[i] = std::max(below[0][i] < 0.5 ? below[1][i] - below[0][i] : above[0][i] - above[1][i], 0.0);
    if (law.periodic && x[1][i] < x[0][i]) values[i] = above[0][i] + below[1][i];
    if (law.periodic && ends[1][i] - ends[0][i] >= (support.upper - support.lower) * (1 - 1e-15)) values[i] = 1;
  });
}

void quantiles(const LawDefinition& law, Parameters laws, const double* tail, bool upper, double* x) {
  if (law.quantiles && all_within({0, 1}, tail, laws.rows())) return law.quantiles(laws, tail, upper, x);
  BlockColumn inside;
  Settled settled;
  for_supports(law, laws, [&](std::size_t i, Range support) {
    inside[i] = tail[i];
    if (tail[i] > 0 && tail[i] < 1) return;
    settled.add(i, tail[i] != 0 && tail[i] != 1 ? kUndefined : (tail[i] == 0) == upper ? support.upper : support.lower);
    inside[i] = 0.5;
  });
  if (law.quantiles) {
    law.quantiles(laws, inside.data(), upper, x);
  } else if (law.discrete) {
    count_quantiles(law, laws, inside.data(), upper, x);
  } else {
    for_numeric_laws(law, laws, [&](std::size_t i, const NumericLaw& one) { x[i] = one.quantile(inside[i], upper); });
  }
  for (const auto& [i, value] : settled.all()) x[i] = value;
}

void draw(const LawDefinition& law, Parameters laws, Random& random, Out values) {
  if (law.draw) return law.draw(laws, random, values);
  BlockColumn uniform;
  for (std::size_t i = 0; i < laws.rows(); ++i) uniform[i] = random.uniform();
  quantiles(law, laws, uniform.data(), false, values[0]);
}

double expectation(const LawDefinition& law, Row row, const BatchFunction& function) {
  return law.discrete ? count_expectation(law, row, function) : NumericLaw(law, row).mean(function);
}

double moment(const LawDefinition& law, Row row, int order, std::size_t coordinate) {
  const std::optional<MeanAndVariance> known = law.moments ? law.moments(row, coordinate) : std::nullopt;
  if (known && order <= 2) return order == 1 ? known->mean : known->variance;
  if (law.is_vector) throw InputError("the " + law.name + " law has only a mean and a variance for each coordinate.");
  const auto about = [&](double centre, int power) {
    return expectation(law, row, in_batches([=](double x) { return std::pow(x - centre, power); }));
  };
  const double mean = known ? known->mean : about(0, 1);
  if (order == 1) return mean;
  const double variance = known ? known->variance : std::isfinite(mean) ? about(mean, 2) : kInfinity;
  if (order == 2) return variance;
  return variance < kInfinity ? about(mean, order) / std::pow(variance, order / 2.0) : kUndefined;
}

double entropy(const LawDefinition& law, Row row) {
  if (const std::optional<double> known = law.entropy ? law.entropy(row) : std::nullopt) return *known;
  if (const Range support = law.support_at(row); support.lower == support.upper) return 0;
  return -expectation(law, row, log_density_of(law, row));
}

}  // namespace conjugo
