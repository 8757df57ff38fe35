#include "distributions/placed.h"

#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "core/parallel.h"

namespace conjugo {
namespace {

// Rows that share a standard law, and the sign of their scale.
struct Batch : PlacedRows {
  Standard law;
  bool reflected;
  std::size_t count;
  const std::size_t* rows = nullptr;  // unless they are the whole block

  Mixtures laws() const { return {{singles.laws().block.data, count}}; }

  const double* gathered(const double* column) {
    if (rows == nullptr) return column;
    for (std::size_t k = 0; k < count; ++k) singles.points()[k] = column[rows[k]];
    return singles.points();
  }

  // Writes value(k) for each row.
  template <class Value>
  void scatter(double* column, Value value) const {
    for (std::size_t k = 0; rows == nullptr && k < count; ++k) column[k] = value(k);
    for (std::size_t k = 0; rows != nullptr && k < count; ++k) column[rows[k]] = value(k);
  }

  const double* standardised(const double* x) {
    x = gathered(x);
    if (is_native) return x;
    const Range range = law == Standard::kVonMises ? Range() : standard_law(law).range;
    for (std::size_t k = 0; k < count; ++k)
      singles.points()[k] = std::min(std::max((x[k] - location[k]) / scale[k], range.lower), range.upper);
    return singles.points();
  }

  void restore(const double* standard, double* x) const {
    scatter(x, [&](std::size_t k) { return location[k] + scale[k] * standard[k]; });
  }

  bool is_native = false;  // no row is moved or scaled
};

template <class Work>
void for_batches(Place place, Parameters laws, Work work) {
  Batch batch;
  const auto run = [&](const Placed& first, std::size_t count) {
    batch.law = first.law;
    batch.reflected = first.scale < 0;
    batch.count = count;
    work(batch);
  };
  if (const Placement found = place.all(laws, batch); found.together) {
    batch.is_native = found.native;
    return run(place(laws[0]), laws.rows());
  }
  std::array<std::size_t, kBlockRows> left;
  std::array<std::size_t, kBlockRows> taken;
  std::iota(left.begin(), left.end(), 0);
  batch.rows = taken.data();
  for (std::size_t waiting = laws.rows(); waiting > 0;) {
    const Placed first = place(laws[left[0]]);
    const std::size_t count = std::exchange(waiting, 0);
    for (std::size_t k = 0; k < count; ++k) {
      const Placed one = place(laws[left[k]]);
      if (go_together(one, first)) {
        batch.set(k - waiting, one);
        taken[k - waiting] = left[k];
      } else {
        left[waiting++] = left[k];
      }
    }
    run(first, count - waiting);
  }
}

// Tables of one level's quantiles, each made when a row first needs it.
class Tables {
 public:
  explicit Tables(double tail) : options_{.bulk = true, .tail = tail} {}

  const Law& of(Standard which) {
    const std::scoped_lock lock(guard_);
    std::unique_ptr<Law>& law = laws_[which];
    if (!law) with_threads(1, [&] { law = standard_law(which).make(options_); });
    return *law;
  }

 private:
  IntervalOptions options_;
  std::mutex guard_;
  std::map<Standard, std::unique_ptr<Law>> laws_;
};

void add_functions(LawDefinition& law, Place place) {
  law.log_density = [place](Parameters laws, In x, double* values) {
    for_batches(place, laws, [&](Batch& batch) {
      double* const found = batch.singles.column(4);
      kernel_of(batch.law).log_density(batch.laws(), batch.standardised(x[0]), found);
      if (batch.is_native) return batch.scatter(values, [&](std::size_t k) { return found[k]; });
      LastLog log;
      batch.scatter(values, [&](std::size_t k) { return found[k] - log(std::abs(batch.scale[k])); });
    });
  };
  law.tails = [place](Parameters laws, const double* x, double* lower, double* upper) {
    for_batches(place, laws, [&](Batch& batch) {
      const std::array found{batch.singles.column(4), batch.singles.column(5)};
      kernel_of(batch.law).tails(batch.laws(), batch.standardised(x), found[batch.reflected ? 1 : 0],
                                 found[batch.reflected ? 0 : 1]);
      batch.scatter(lower, [&](std::size_t k) { return found[0][k]; });
      batch.scatter(upper, [&](std::size_t k) { return found[1][k]; });
    });
  };
  law.quantiles = [place](Parameters laws, const double* tail, bool upper, double* x) {
    for_batches(place, laws, [&](Batch& batch) {
      kernel_of(batch.law).quantiles(batch.laws(), batch.gathered(tail), upper != batch.reflected,
                                     batch.singles.column(4));
      batch.restore(batch.singles.column(4), x);
    });
  };
  law.at_one_level = [place](double tail, bool upper) -> LawDefinition::AtOneLevel {
    return [place, above = upper == (tail <= 0.5), tables = std::make_shared<Tables>(std::min(tail, 1 - tail))](
               Parameters laws, double* x) {
      for_batches(place, laws, [&](Batch& batch) {
        double* const found = batch.singles.column(4);
        const bool is_upper = above != batch.reflected;
        tables->of(batch.law).interval(batch.laws(), is_upper ? nullptr : found, is_upper ? found : nullptr);
        batch.restore(found, x);
      });
    };
  };
  law.draw = [place](Parameters laws, Random& random, Out values) {
    for_batches(place, laws, [&](Batch& batch) {
      const auto draw = standard_law(batch.law).draw;
      double* const found = batch.singles.column(4);
      for (std::size_t k = 0; k < batch.count; ++k)
        found[k] = draw(batch.singles.column(1)[k], batch.singles.column(2)[k], random);
      batch.restore(found, values[0]);
    });
  };
}

void add_summaries(LawDefinition& law, Place place) {
  law.moments = [place](Row row, std::size_t /*coordinate*/) -> std::optional<MeanAndVariance> {
    const Placed at = place(row);
    const auto moments = standard_law(at.law).moments;
    if (moments == nullptr) return std::nullopt;
    const auto [mean, variance] = moments(at.first, at.second);
    return MeanAndVariance{at.location + at.scale * mean, at.scale * at.scale * variance};
  };
  law.entropy = [place](Row row) -> std::optional<double> {
    const Placed at = place(row);
    const auto entropy = standard_law(at.law).entropy;
    return entropy == nullptr ? std::nullopt
                              : std::optional(entropy(at.first, at.second) + std::log(std::abs(at.scale)));
  };
  law.peak = [place](Row row) {
    const Placed at = place(row);
    const StandardLaw& standard = standard_law(at.law);
    const Peak peak = standard.peak != nullptr ? standard.peak(at.first, at.second)
                                               : Peak{standard.moments(at.first, at.second).mean,
                                                      std::sqrt(standard.moments(at.first, at.second).variance)};
    return Peak{at.location + at.scale * peak.x, std::abs(at.scale) * peak.width};
  };
}

}  // namespace

LawDefinition placed_law(LawDefinition law, Place place, bool moves) {
  const auto support_of = [place](Row row) {
    const Placed at = place(row);
    const Range range = standard_law(at.law).range;
    const double first = at.location + at.scale * range.lower;
    const double second = at.location + at.scale * range.upper;
    return at.scale > 0 ? Range{first, second} : Range{second, first};
  };
  if (moves) {
    law.support_of = support_of;
  } else {
    law.support = support_of(Repeated(Point(law.parameters.size(), 2)).first(1)[0]);
  }
  add_functions(law, place);
  add_summaries(law, place);
  return law;
}

}  // namespace conjugo
