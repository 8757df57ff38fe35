// Laws whose density is a family's own likelihood or marginal likelihood.
#include <cmath>
#include <ranges>

#include "core/constants.h"
#include "distributions/catalogue.h"
#include "distributions/evaluate.h"
#include "distributions/numeric.h"
#include "distributions/sample.h"
#include "distributions/standard.h"
#include "families/registry.h"

namespace conjugo {
namespace {

using enum Parameter::Kind;

// By its mean and its precision.
LawDefinition sampling_law(LawDefinition law, const std::shared_ptr<const Family>& family) {
  law.support = family->maps().range;
  law.log_density = [family](Parameters laws, In x, double* values) {
    Scratch scratch(family->shape().state + 1);
    const Out work = scratch.view(x.rows);
    family->lift_points(x, laws.block[1], work.from(1), values);
    family->deviances(x, laws.block, work[0]);
    for (std::size_t i = 0; i < x.rows; ++i) values[i] -= laws[i][1] * work[0][i];
  };
  law.moments = [family](Row p, std::size_t /*coordinate*/) {
    return std::optional<MeanAndVariance>({p[0], 1 / (p[1] * family->maps().metric(p[0]))});
  };
  law.estimate = [family](const Array& x, double /*given*/) {
    const SampleMoments sample = moments_of(x);
    return Point{sample.mean, 1 / (sample.variance * family->maps().metric(sample.mean))};
  };
  return law;
}

void log_predictive(const Family& family, Row p, In x, double* values) {
  const std::size_t width = family.shape().value;
  const double period = family.info().period;
  Scratch scratch(kValueColumn + width + family.shape().state + 1);
  const Out rows = scratch.view(x.rows);
  const Out lifted = rows.from(kValueColumn + width);
  std::fill_n(rows[kPrecisionColumn], x.rows, p[width + 1]);
  std::fill_n(rows[kWeightColumn], x.rows, 1);
  Point centre(width);
  for (std::size_t j = 0; j < width; ++j) {
    centre[j] = p[j] / period;
    for (std::size_t i = 0; i < x.rows; ++i)
      rows[kValueColumn + j][i] = family.info().angular() ? std::remainder(x[j][i] / period, kTurn) : x[j][i];
  }
  family.lift(rows, false, lifted.from(1), lifted[0]);
  family.log_marginals({family.link(centre), p[width]}, lifted.from(1), values);
  for (std::size_t i = 0; i < x.rows; ++i) {
    values[i] += lifted[0][i];
    // A state overflows only far beyond where the density has underflowed.
    if (width == 1 && std::isnan(values[i]) && !std::isnan(x[0][i])) values[i] = -kInfinity;
  }
}

double draw_tweedie(double mean, double precision, Random& random) {
  const double count = random.poisson(2 * precision * std::sqrt(mean));
  return count > 0 ? random.gamma(count) * std::sqrt(mean) / (2 * precision) : 0;
}

// The secant law is log-concave from a precision of 1 up. At the other end, its density has lost its digits.
bool suits_rejection(double precision) { return precision >= 1 && precision < 1e20; }

// A log-concave density of mean 0 and variance 1 lies under min(1, e^(1 - |z|)), whose area is 4. At a vast mean the
// law is a gamma law.
void draw_secants(const LawDefinition& secant, Parameters laws, Random& random, double* values) {
  std::vector<std::size_t> left;
  for (std::size_t i = 0; i < laws.rows(); ++i) {
    if (!(std::abs(laws[i][0]) < 1e15)) {
      values[i] = laws[i][0] * (random.gamma(laws[i][1]) / laws[i][1]);
    } else if (suits_rejection(laws[i][1])) {
      left.push_back(i);
    } else {
      values[i] = NumericLaw(secant, laws[i]).quantile(random.uniform(), false);
    }
  }
  Scratch scratch(5);
  while (!left.empty()) {
    const Out trials = scratch.view(left.size());
    const Out x = trials.from(2);
    double* const bars = trials[3];
    for (const auto [k, i] : std::views::enumerate(left)) {
      for (std::size_t j = 0; j < 2; ++j) trials[j][k] = laws[i][j];
      const double sd = std::hypot(1, laws[i][0]) / std::sqrt(laws[i][1]);
      const double z = 4 * random.uniform() - 2;
      const double beyond = std::abs(z) < 1 ? 0 : random.exponential();
      x[0][k] = values[i] = laws[i][0] + sd * (std::abs(z) < 1 ? z : std::copysign(1 + beyond, z));
      bars[k] = -std::log(sd) - beyond - random.exponential();
    }
    secant.log_density({trials}, x, trials[4]);
    std::size_t kept = 0;
    for (std::size_t k = 0; k < trials.rows; ++k) {
      if (trials[4][k] < bars[k]) left[kept++] = left[k];
    }
    left.resize(kept);
  }
}

// Gives a law of secant values that sampler. Its last parameter is the precision.
LawDefinition with_secant_draws(LawDefinition law, const LawDefinition& secant, double (*mean_of)(Row, Random&)) {
  law.draw = [law, secant, mean_of](Parameters laws, Random& random, Out values) {
    const std::span precisions(laws.block[law.columns() - 1], laws.rows());
    if (std::ranges::none_of(precisions, suits_rejection)) return draw(law, laws, random, values);
    Scratch scratch(2);
    const Out own = scratch.view(laws.rows());
    for (std::size_t i = 0; i < own.rows; ++i) own[0][i] = mean_of(laws[i], random);
    std::ranges::copy(precisions, own[1]);
    draw_secants(secant, {own}, random, values[0]);
  };
  return law;
}

// From the centre to the parameter, and from there to the value.
double two_turns(Row p, Random& random) {
  const double first = random.von_mises(p[1]);
  return std::remainder(first + random.von_mises(p[2]), kTurn);
}

double two_boosts(Row p, Random& random) {
  const double first = random.hyperbola(p[1]);
  return first + random.hyperbola(p[2]);
}

}  // namespace

LawDefinition predictive_law(const std::shared_ptr<const Family>& family) {
  const FamilyInfo& info = family->info();
  const Range range = family->maps().range;
  const bool is_vector = family->scalar() == nullptr;
  LawDefinition law{.about = "new values of the " + info.name + " family",
                    .parameters = {{"centre", range.lower == 0 && !info.periodic() ? kPositive : kLocation, is_vector},
                                   {"strength", kShape},
                                   {"precision", kPositive, false, true}},
                    .discrete = info.counts,
                    .periodic = info.periodic(),
                    .has_atom = info.has_atom,
                    .width = family->shape().value,
                    .support = range,
                    .hierarchy = info.name};
  law.log_density = [family](Parameters laws, In x, double* values) {
    if (laws.uniform) return log_predictive(*family, laws[0], x, values);
    BlockColumn one;
    for (std::size_t i = 0; i < x.rows; ++i) {
      log_predictive(*family, laws[i], {x.data + i, 1}, one.data());
      values[i] = one[0];
    }
  };
  if (is_vector) return law;
  if (info.counts)
    law.support_of = [range](Row p) { return Range{std::ceil(range.lower * p[2]), std::floor(range.upper * p[2])}; };
  if (info.periodic())
    law.support_of = [half = (range.upper - range.lower) * info.period / 2](Row p) {
      return Range{p[0] - half, p[0] + half};
    };
  law.peak = [family](Row p) {
    const double unit = family->info().counts ? p[2] : 1;
    return Peak{unit * p[0],
                unit * family->info().period * std::sqrt((1 / p[1] + 1 / p[2]) / family->maps().metric(p[0]))};
  };
  return law;
}

void add_family_laws(Catalogue& laws) {
  const LawDefinition secant = sampling_law({"HyperbolicSecant",
                                             "signed amounts, with variance (1 + mean^2) / precision",
                                             {{"mean", kLocation}, {"precision"}}},
                                            make_family("ghs"));
  laws.push_back(with_secant_draws(secant, secant, [](Row p, Random& /*random*/) { return p[0]; }));
  laws.push_back(
      sampling_law({.name = "Tweedie",
                    .about = "amounts that can be 0, with variance mean^(3/2) / precision",
                    .parameters = {{"mean"}, {"precision"}},
                    .has_atom = true,
                    .draw = each_row([](Row p, Random& random) { return draw_tweedie(p[0], p[1], random); })},
                   make_family("tweedie")));
  // A new value is drawn about a draw of the parameter.
  using Draw = double (*)(Row, Random&);
  for (const auto& [name, family, draw] : std::initializer_list<std::tuple<std::string, std::string, Draw>>{
           {"InverseGaussian", "inverse-gaussian",
            [](Row p, Random& random) {
              return random.inverse_gaussian(standard_law(Standard::kInverseGaussianMean).draw(p[0], p[1], random),
                                             p[2]);
            }},
           {"Tweedie", "tweedie",
            [](Row p, Random& random) {
              return draw_tweedie(standard_law(Standard::kTweedieMean).draw(p[0], p[1], random), p[2], random);
            }},
           {"HyperbolicSecant", "ghs", nullptr},
           {"VonMises", "von-mises", [](Row p, Random& random) { return p[0] + two_turns(p, random); }},
           {"Axial", "axial", [](Row p, Random& random) { return p[0] + two_turns(p, random) / 2; }},
           {"Hyperbola", "hyperbola", [](Row p, Random& random) { return p[0] + two_boosts(p, random); }},
           {"Harmonic", "harmonic", [](Row p, Random& random) { return p[0] * std::exp(two_boosts(p, random)); }}}) {
    LawDefinition& law = laws.emplace_back(predictive_law(make_family(family)));
    law.name = name + "Predictive";
    if (draw != nullptr) {
      law.draw = each_row(draw);
    } else {
      law = with_secant_draws(law, secant, [](Row p, Random& random) {
        return standard_law(Standard::kPearsonIv).draw(p[0], p[1], random);
      });
    }
  }
}

}  // namespace conjugo
