#include "distributions/numeric.h"

#include <cmath>
#include <numeric>

#include "core/constants.h"
#include "distributions/evaluate.h"
#include "laws/law.h"

namespace conjugo {
namespace {

std::vector<Peak> peaks_of(const LawDefinition& law, Row row) {
  if (law.peak) return {law.peak(row)};
  const std::optional<MeanAndVariance> known = law.moments ? law.moments(row, 0) : std::nullopt;
  return known ? std::vector<Peak>{{known->mean, std::sqrt(known->variance)}} : std::vector<Peak>();
}

BatchFunction mixture_of(const LawDefinition& law, Parameters members, std::span<const double> weights) {
  std::vector<BatchFunction> parts;
  parts.reserve(weights.size());
  for (std::size_t j = 0; j < weights.size(); ++j) parts.push_back(log_density_of(law, members[j]));
  return [parts, weights](std::span<const double> x, std::span<double> values) {
    BlockColumn sums{};
    for (std::size_t j = 0; j < parts.size(); ++j) {
      parts[j](x, values);
      for (std::size_t i = 0; i < x.size(); ++i) sums[i] += weights[j] * std::exp(values[i]);
    }
    for (std::size_t i = 0; i < x.size(); ++i) values[i] = std::log(sums[i]);
  };
}

// Calls take(counts, log probabilities) on blocks from `first` to `last`, until it gives false.
template <class Take>
void for_counts(const LawDefinition& law, Row row, double first, double last, Take take) {
  const BatchFunction log_probability = log_density_of(law, row);
  const double step = last >= first ? 1 : -1;
  BlockColumn counts;
  BlockColumn values;
  for (std::size_t size = 16; step * (last - first) >= 0; size = std::min(2 * size, kBlockRows)) {
    const auto rows = static_cast<std::size_t>(std::min(static_cast<double>(size), std::abs(last - first) + 1));
    for (std::size_t i = 0; i < rows; ++i) counts[i] = first + step * static_cast<double>(i);
    log_probability({counts.data(), rows}, {values.data(), rows});
    if (!take(std::span<const double>(counts.data(), rows), std::span<const double>(values.data(), rows))) return;
    first += step * static_cast<double>(size);
  }
}

double sum_of_counts(const LawDefinition& law, Row row, double first, double last, const BatchFunction& function) {
  double sum = 0;
  BlockColumn factors;
  for_counts(law, row, first, last, [&](auto counts, auto logs) {
    function(counts, {factors.data(), counts.size()});
    for (std::size_t i = 0; i < counts.size(); ++i) sum += logs[i] > -kInfinity ? factors[i] * std::exp(logs[i]) : 0;
    return true;
  });
  return sum;
}

// From the normal quantile and the skewness, where the law has them.
void guess_counts(const LawDefinition& law, Parameters laws, const double* tail, bool upper, double* x) {
  static const std::unique_ptr<Law> kNormal = normal_law({});
  kNormal->quantiles({Repeated(std::array{1.0, 0.0, 1.0}).first(laws.rows()).block}, tail, upper, x);
  for (std::size_t i = 0; i < laws.rows(); ++i) {
    const std::vector<Peak> bulk = law.moments ? std::vector<Peak>() : peaks_of(law, laws[i]);
    const MeanAndVariance known = bulk.empty() ? law.moments(laws[i], 0).value_or(MeanAndVariance())
                                               : MeanAndVariance{bulk[0].x, bulk[0].width * bulk[0].width};
    const double skew = law.tilt ? law.tilt(laws[i]) * (x[i] * x[i] - 1) / 6 : 0;
    const double guess = known.mean + std::sqrt(known.variance) * x[i] + skew;
    x[i] = std::isfinite(guess) ? std::floor(guess + 0.5) : 0;
  }
}

}  // namespace

BatchFunction log_density_of(const LawDefinition& law, Row row) {
  return [&law, laws = std::make_shared<Repeated>(row, law.columns())](std::span<const double> x,
                                                                       std::span<double> values) {
    std::array<BlockColumn, 2> cells;
    std::ranges::copy(x, cells[0].begin());
    law.log_density(laws->first(x.size()), {cells[0].data(), x.size()}, cells[1].data());
    std::copy_n(cells[1].begin(), x.size(), values.begin());
  };
}

NumericLaw::NumericLaw(const LawDefinition& law, Row typical, const BatchFunction& log_density)
    : density_(log_density, law.support_at(typical), peaks_of(law, typical)) {
  if (!law.has_atom) return;
  const double log_atom = value_at(log_density, density_.range().lower);
  atom_ = std::exp(log_atom);
  rest_ = -std::expm1(log_atom);
}

NumericLaw::NumericLaw(const LawDefinition& law, Row row) : NumericLaw(law, row, log_density_of(law, row)) {}

NumericLaw::NumericLaw(const LawDefinition& law, Parameters members, std::span<const double> weights)
    : NumericLaw(law, members[std::ranges::max_element(weights) - weights.begin()], mixture_of(law, members, weights)) {
}

std::pair<double, double> NumericLaw::tails(double x) const {
  const bool is_upper = x > density_.peaks()[0].x;
  const double log_tail = density_.log_tail(x, is_upper);
  const double near = std::exp(log_tail);
  const double far = -std::expm1(log_tail);
  return {atom_ + rest_ * (is_upper ? far : near), rest_ * (is_upper ? near : far)};
}

double NumericLaw::quantile(double tail, bool upper) const {
  const double share = (upper ? tail : tail - atom_) / rest_;
  return share <= 0 || share >= 1 ? density_.range().lower : density_.quantile(share, upper);
}

double NumericLaw::mean(const BatchFunction& function) const {
  return rest_ * density_.mean(function) + (atom_ > 0 ? atom_ * value_at(function, density_.range().lower) : 0);
}

void for_numeric_laws(const LawDefinition& law, Parameters laws,
                      const std::function<void(std::size_t, const NumericLaw&)>& visit) {
  std::optional<NumericLaw> last;
  for (std::size_t i = 0; i < laws.rows(); ++i) {
    bool same = i > 0;
    for (std::size_t j = 0; same && j < law.columns(); ++j) same = laws[i][j] == laws[i - 1][j];
    visit(i, same && last ? *last : last.emplace(law, laws[i]));
  }
}

double log_far_tail(const LawDefinition& law, Row row, double x, bool upper) {
  const Range support = law.support_at(row);
  const BatchFunction log_density = log_density_of(law, row);
  if (law.has_atom && x == support.lower && !upper) return value_at(log_density, x);
  if (!support.contains(x)) return -kInfinity;
  // The density falls nearly exponentially, at the rate that it has at x.
  const double step = (upper ? 1e-6 : -1e-6) * RangeMap(support).stretch(x);
  const double here = value_at(log_density, x);
  const double length = step / (here - value_at(log_density, x + step));
  if (!(std::abs(length) > 1e-9 * std::abs(x))) return here > -kInfinity ? here + std::log(std::abs(length)) : here;
  return Density(log_density, upper ? Range{x, support.upper} : Range{support.lower, x},
                 {{x + length / 2, std::abs(length) / 2}})
      .log_mass();
}

std::pair<double, double> count_tails(const LawDefinition& law, Row row, double count) {
  const double lower =
      sum_of_counts(law, row, law.support_at(row).lower, count, in_batches([](double /*count*/) { return 1.0; }));
  const double upper = lower < 1 - 1e-6 ? 1 - lower : std::exp(log_count_tail(law, row, count + 1, true));
  return {1 - upper < 0.5 ? lower : 1 - upper, upper};
}

double log_count_tail(const LawDefinition& law, Row row, double count, bool upper) {
  const Range support = law.support_at(row);
  if (!(count >= support.lower && count <= support.upper && count < kInfinity)) return -kInfinity;
  const double first = value_at(log_density_of(law, row), count);
  double sum = 0;
  for_counts(law, row, count, upper ? std::min(support.upper, count + 1e7) : support.lower,
             [&](auto /*counts*/, auto logs) {
               for (const double log_probability : logs) sum += std::exp(log_probability - first);
               return std::exp(logs.back() - first) > 1e-18 * sum;
             });
  return first + std::log(sum);
}

// Each row gallops from its guess until it has the quantile between two counts, and then halves. Rows that are done
// leave the block.
void count_quantiles(const LawDefinition& law, Parameters laws, const double* tail, bool upper, double* x) {
  struct Search {
    std::size_t row;
    double too_low;
    double enough;
    bool has_low = false;
    bool has_enough = false;
    double step = 1;
  };
  guess_counts(law, laws, tail, upper, x);
  std::vector<Search> searches;
  for (std::size_t i = 0; i < laws.rows(); ++i) {
    const Range support = law.support_at(laws[i]);
    searches.push_back({i, support.lower - 1, support.upper});
  }
  const std::size_t columns = law.columns();
  Scratch scratch(columns + 3);
  while (!searches.empty()) {
    const Out active = scratch.view(searches.size());
    const Out found = active.from(columns);
    for (std::size_t k = 0; k < searches.size(); ++k) {
      const Search& s = searches[k];
      for (std::size_t j = 0; j < columns; ++j) active[j][k] = laws[s.row][j];
      found[0][k] = std::max(std::min(x[s.row], s.enough - 1), s.too_low + 1);
    }
    tails(law, {active, laws.uniform}, found[0], found[1], found[2]);
    std::size_t kept = 0;
    for (std::size_t k = 0; k < searches.size(); ++k) {
      Search s = searches[k];
      const double count = found[0][k];
      // The allowance for rounding makes the quantile of a count's own tail that count.
      const bool enough = upper ? found[2][k] <= tail[s.row] * (1 + 1e-13) &&
                                      (tail[s.row] < 0.5 || found[1][k] >= 1 - tail[s.row] - 2e-16)
                                : found[1][k] >= tail[s.row] * (1 - 1e-13) &&
                                      (tail[s.row] < 0.5 || found[2][k] <= 1 - tail[s.row] + 2e-16);
      (enough ? s.enough : s.too_low) = count;
      (enough ? s.has_enough : s.has_low) = true;
      const bool done = s.enough - s.too_low <= std::max(1.0, 1e-15 * s.too_low) || s.too_low > 1e300;
      x[s.row] = done                        ? s.enough
                 : s.has_low && s.has_enough ? std::floor(s.too_low / 2 + s.enough / 2)
                                             : count + (enough ? -s.step : s.step);
      s.step *= s.step < 64 ? 2 : 16;
      if (!done) searches[kept++] = s;
    }
    searches.resize(kept);
  }
}

// Where the counts are too many to add up, all but those near the ends are an integral.
double count_expectation(const LawDefinition& law, Row row, const BatchFunction& function) {
  constexpr double kNearAnEnd = 4000;
  std::array<BlockColumn, 3> cells{{{1e-20}}};
  Repeated one(row, law.columns());
  quantiles(law, one.first(1), cells[0].data(), false, cells[1].data());
  quantiles(law, one.first(1), cells[0].data(), true, cells[2].data());
  const double low = cells[1][0];
  const double high = cells[2][0];
  if (high - low < 3 * kNearAnEnd) return sum_of_counts(law, row, low, high, function);
  const bool bounded = std::isfinite(law.support_at(row).upper);
  const Range middle{low + kNearAnEnd + 0.5, bounded ? high - kNearAnEnd - 0.5 : kInfinity};
  const Density rest(log_density_of(law, row), middle, peaks_of(law, row));
  return sum_of_counts(law, row, low, low + kNearAnEnd, function) + std::exp(rest.log_mass()) * rest.mean(function) +
         (bounded ? sum_of_counts(law, row, high - kNearAnEnd, high, function) : 0);
}

}  // namespace conjugo
