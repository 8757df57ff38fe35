#include "distributions/sample.h"

#include <cmath>
#include <numeric>

#include "core/constants.h"
#include "core/parallel.h"
#include "numerics/roots.h"
#include "special/blocks.h"
#include "special/scalar.h"

namespace conjugo {
namespace {

std::size_t chunk_rows(const Array& x) { return kBlockRows * std::max<std::size_t>(1, 4 * kChunkBlocks / x.width()); }

// All the rows as one group's record. Rows take turns among a few records, so that their additions overlap.
Point record_of(const Family& family, const Array& x) {
  constexpr std::size_t kTurns = 8;
  const std::size_t state = family.shape().state;
  const std::size_t width = state + kLedgerWidth;
  const std::size_t chunk = chunk_rows(x);
  const std::size_t turns = x.rows() > kBlockRows && x.width() == 1 ? kTurns : 1;
  const BlockColumn zeros{};
  Point parts((x.rows() + chunk - 1) / chunk * turns * width);
  for_chunks(x.rows(), chunk, [&](std::size_t begin, std::size_t end) {
    Scratch scratch(kValueColumn + x.width() + state);
    std::array<double*, kBlockRows> records;
    for (std::size_t i = 0; i < kBlockRows; ++i) records[i] = &parts[(begin / chunk * turns + i % turns) * width];
    std::fill_n(scratch.view(0)[0], kValueColumn * kBlockRows, 1);
    for (std::size_t first = begin; first < end; first += kBlockRows) {
      const Out rows = scratch.view(std::min(kBlockRows, end - first));
      load_rows(x, first, rows.from(kValueColumn));
      family.lift(rows, true, rows.from(kValueColumn + x.width()), nullptr);
      family.absorb(rows.from(kValueColumn + x.width()), zeros.data(), records.data());
    }
  });
  Point total(width);
  Scratch scratch(width);
  std::array<double*, kBlockRows> records;
  records.fill(total.data());
  const Array all(std::span<const double>(parts), width);
  for (std::size_t first = 0; first < all.rows(); first += kBlockRows) {
    const Out block = scratch.view(std::min(kBlockRows, all.rows() - first));
    load_rows(all, first, block);
    family.merge(block, records.data());
  }
  return total;
}

}  // namespace

void load_rows(const Array& array, std::size_t first, Out block) {
  const std::size_t width = array.width();
  const double* const cells = array.cells().data();
  for (std::size_t j = 0; j < width; ++j) {
    if (array.rows() == 1) {
      std::fill_n(block[j], block.rows, cells[j]);
    } else if (width == 1) {
      std::copy_n(cells + first, block.rows, block[j]);
    } else {
      for (std::size_t i = 0; i < block.rows; ++i) block[j][i] = cells[(first + i) * width + j];
    }
  }
}

Point average(const Array& x, std::size_t count, const std::function<void(In, std::span<double>)>& add) {
  Point sums(count);
  add_chunks(x.rows(), chunk_rows(x), sums, [&](std::size_t begin, std::size_t end, std::span<double> part) {
    Scratch scratch(x.width());
    for (std::size_t first = begin; first < end; first += kBlockRows) {
      const Out block = scratch.view(std::min(kBlockRows, end - first));
      const bool in_place = x.width() == 1 && block.rows == kBlockRows;
      if (!in_place) load_rows(x, first, block);
      add(in_place ? In{x.cells().data() + first, kBlockRows} : In(block), part);
    }
  });
  for (double& sum : sums) sum /= static_cast<double>(x.rows());
  return sums;
}

// About the first row, so that equal values give that value.
Point column_means(const Array& x) {
  Point means = average(x, x.width(), [&](In block, std::span<double> sums) {
    for (std::size_t j = 0; j < sums.size(); ++j)
      sums[j] += std::transform_reduce(block[j], block[j] + block.rows, 0.0, std::plus(),
                                       [first = x[j]](double v) { return v - first; });
  });
  for (std::size_t j = 0; j < means.size(); ++j) means[j] += x[j];
  return means;
}

SampleMoments moments_of(const Array& x) {
  const double mean = column_means(x)[0];
  const auto [least, greatest] = std::ranges::minmax(x.cells());
  const double unit = greatest > least ? greatest - least : 1;
  const Point powers = average(x, 3, [&](In block, std::span<double> sums) {
    for (const double value : std::span(block[0], block.rows)) {
      const double gap = (value - mean) / unit;
      sums[0] += gap * gap;
      sums[1] += gap * gap * gap;
      sums[2] += gap * gap * gap * gap;
    }
  });
  return {mean,
          powers[0] * unit * unit,
          powers[1] / std::pow(powers[0], 1.5),
          powers[2] / (powers[0] * powers[0]),
          least,
          greatest};
}

Peak robust_bulk(const Array& x) {
  Point some;
  for (std::size_t i = 0; i < x.size(); i += 1 + x.size() / 1000) some.push_back(x[i]);
  std::ranges::sort(some);
  const double width = (some[3 * some.size() / 4] - some[some.size() / 4]) / 2;
  return {some[some.size() / 2], width > 0 ? width : std::sqrt(moments_of(x).variance)};
}

// The precision is the one whose mean deviance the values have.
Point fit_sampling_law(const Family& family, const Array& x) {
  const Point record = record_of(family, x);
  const std::size_t state = family.shape().state;
  Repeated whole(record);
  Scratch scratch(x.width());
  family.raw(whole.first(1).block, scratch.view(1));
  Point fit;
  for (std::size_t j = 0; j < x.width(); ++j) fit.push_back(scratch.view(1)[j][0]);
  const double deviance = record[state + kResidualColumn] / static_cast<double>(x.rows());
  const auto miss = [&](double log_precision) {
    return std::log(deviance / family.normaliser(std::exp(log_precision)).mean_deviance);
  };
  const double start = std::log(static_cast<double>(x.width()) / (2 * deviance));
  fit.push_back(std::isnan(fit[0]) ? 0
                : deviance == 0    ? kInfinity
                                   : std::exp(solve_increasing(miss, start, 0.5, {-600, 600})));
  return fit;
}

// With m the mean shares and alpha = total m e^rise, the likelihood equations are
// rise - gap(alpha) + gap(total) = E log(x / m), where gap is `digamma_gap`. No term cancels, however close the values.
Point fit_dirichlet(const Array& x) {
  Point means = column_means(x);
  const bool complement = x.width() == 1;
  if (complement) means.push_back(1 - means[0]);
  const Point gaps = average(x, means.size(), [&](In block, std::span<double> sums) {
    BlockColumn rest;
    for (std::size_t i = 0; complement && i < block.rows; ++i) rest[i] = 1 - block[0][i];
    for (std::size_t j = 0; j < sums.size(); ++j)
      sums[j] += sum_of_log_gaps({{complement && j == 1 ? rest.data() : block[j], block.rows}, means[j]});
  });
  const double typical = std::inner_product(means.begin(), means.end(), gaps.begin(), 0.0);
  if (typical == 0) return Point(means.size(), kInfinity);
  Point alpha(means.size());
  const auto shortfall = [&](double log_total) {
    const double total = std::exp(log_total);
    double sum = 0;
    for (std::size_t j = 0; j < means.size(); ++j) {
      const auto miss = [&](double rise) {
        return rise - digamma_gap(total * means[j] * std::exp(rise)) + digamma_gap(total) + gaps[j];
      };
      const double rise = solve_increasing(miss, 0, std::min(std::abs(miss(0)), 1.0) + kTiny, {-600, 600});
      alpha[j] = total * means[j] * std::exp(rise);
      sum -= means[j] * std::expm1(rise);
    }
    return sum;
  };
  shortfall(
      solve_increasing(shortfall, std::log(static_cast<double>(means.size() - 1) / (2 * typical)), 0.3, {-200, 200}));
  return alpha;
}

}  // namespace conjugo
