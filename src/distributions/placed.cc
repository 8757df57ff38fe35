#include "distributions/placed.h"

#include <cmath>
#include <map>
#include <mutex>

#include "core/parallel.h"

namespace conjugo {
namespace {

// Rows that share a standard law, and the sign of their scale.
struct Batch {
  Standard law;
  bool reflected;
  Singles singles{kBlockRows};
  std::size_t count = 0;
  std::array<std::size_t, kBlockRows> rows;
  BlockColumn location;
  BlockColumn scale;

  Mixtures laws() const { return {{singles.laws().block.data, count}}; }

  void standardise(const double* x) {
    for (std::size_t k = 0; k < count; ++k) singles.points()[k] = x[rows[k]] - location[k];
    for (std::size_t k = 0; k < count; ++k) singles.points()[k] /= scale[k];
    const Range range = standard_law(law).range;
    if (law == Standard::kVonMises || range == Range()) return;
    for (std::size_t k = 0; k < count; ++k)
      singles.points()[k] = std::clamp(singles.points()[k], range.lower, range.upper);
  }

  void restore(const double* standard, double* x) const {
    for (std::size_t k = 0; k < count; ++k) x[rows[k]] = location[k] + scale[k] * standard[k];
  }
};

template <class Work>
void for_batches(Place place, Parameters laws, Work work) {
  std::array<std::size_t, kBlockRows> left;
  for (std::size_t i = 0; i < laws.rows(); ++i) left[i] = i;
  for (std::size_t waiting = laws.rows(); waiting > 0;) {
    const Placed first = place(laws[left[0]]);
    Batch batch;
    batch.law = first.law;
    batch.reflected = first.scale < 0;
    const std::size_t count = std::exchange(waiting, 0);
    for (std::size_t k = 0; k < count; ++k) {
      const Placed one = laws.uniform ? first : place(laws[left[k]]);
      if (one.law != batch.law || (one.scale < 0) != batch.reflected) {
        left[waiting++] = left[k];
        continue;
      }
      const std::size_t next = k - waiting;
      batch.singles.set(next, one.first, one.second, 0);
      batch.rows[next] = left[k];
      batch.location[next] = one.location;
      batch.scale[next] = one.scale;
    }
    batch.count = count - waiting;
    work(batch);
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
      batch.standardise(x[0]);
      double* const found = batch.singles.column(4);
      kernel_of(batch.law).log_density(batch.laws(), batch.singles.points(), found);
      double log_scale = 0;
      for (std::size_t k = 0; k < batch.count; ++k) {
        if (k == 0 || batch.scale[k] != batch.scale[k - 1]) log_scale = std::log(std::abs(batch.scale[k]));
        values[batch.rows[k]] = found[k] - log_scale;
      }
    });
  };
  law.tails = [place](Parameters laws, const double* x, double* lower, double* upper) {
    for_batches(place, laws, [&](Batch& batch) {
      batch.standardise(x);
      kernel_of(batch.law).tails(batch.laws(), batch.singles.points(), batch.singles.column(4),
                                 batch.singles.column(5));
      for (std::size_t k = 0; k < batch.count; ++k) {
        lower[batch.rows[k]] = batch.singles.column(batch.reflected ? 5 : 4)[k];
        upper[batch.rows[k]] = batch.singles.column(batch.reflected ? 4 : 5)[k];
      }
    });
  };
  law.quantiles = [place](Parameters laws, const double* tail, bool upper, double* x) {
    for_batches(place, laws, [&](Batch& batch) {
      for (std::size_t k = 0; k < batch.count; ++k) batch.singles.points()[k] = tail[batch.rows[k]];
      kernel_of(batch.law).quantiles(batch.laws(), batch.singles.points(), upper != batch.reflected,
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
        found[k] =
            draw != nullptr ? draw(batch.singles.column(1)[k], batch.singles.column(2)[k], random) : random.uniform();
      if (draw == nullptr) kernel_of(batch.law).quantiles(batch.laws(), found, false, found);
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
