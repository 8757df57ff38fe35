#include "distributions/standard.h"

#include <cmath>

#include "core/constants.h"
#include "distributions/log_concave.h"
#include "special/scalar.h"

namespace conjugo {
namespace {

double if_above(double shape, double least, double moment) { return shape > least ? moment : kInfinity; }

// Written with the scaled log gamma function, so that large shapes do not cancel.
double gamma_entropy(double shape, double rate) {
  return scaled_log_gamma(shape) + std::log(shape / rate) + (shape - 1) * digamma_gap(shape);
}

double beta_entropy(double a, double b) {
  return gamma_entropy(a, a + b) + gamma_entropy(b, a + b) - gamma_entropy(a + b, a + b) + digamma_gap(a + b);
}

// On the log link, about the centre.
Peak log_peak(double centre, double relative_variance) {
  return {centre, centre * std::min(std::sqrt(relative_variance), 1.0)};
}

// The next three laws are concave in a variable that laws/natural.cc names. Here it is z.
double draw_inverse_gaussian_mean(double centre, double strength, Random& random) {
  const double c = std::sqrt(strength / centre);
  const double mode = c / 2 + std::hypot(c / 2, 1);
  const auto log_density = [mode](double t) {
    return t > -mode ? std::log1p(t / mode) - t / mode - t * t / 2 : -kInfinity;
  };
  return centre * (c / (mode + draw_log_concave(log_density, 1.3, random)));
}

// Here it is s, whose mode has the sinh 1 / k.
double draw_tweedie_mean(double centre, double strength, Random& random) {
  const double k = std::max(4 * strength * std::sqrt(centre), 1e-100);
  const double curvature = std::hypot(1, k);
  const auto log_density = [excess = k * (k / (1 + curvature))](double t) {
    return t - std::expm1(t) - 2 * excess * std::pow(std::sinh(t / 2), 2);
  };
  return centre *
         std::exp(-2 * (std::asinh(1 / k) + draw_log_concave(log_density, 1.3 / std::sqrt(curvature), random)));
}

// Here it is atan mu, whose mode is at the centre.
double draw_pearson_iv(double centre, double strength, Random& random) {
  const auto log_density = [=](double t) {
    const double change = -2 * std::pow(std::sin(t / 2), 2) - centre * std::sin(t);
    return std::abs(t) < kPi && change > -1 ? strength * (std::log1p(change) + centre * t) : -kInfinity;
  };
  const double width = std::min(1.3 / (std::sqrt(strength) * std::hypot(1, centre)), 1.0);
  const double tangent = std::tan(draw_log_concave(log_density, width, random));
  return (centre + tangent) / (1 - centre * tangent);
}

const std::array<StandardLaw, 13>& standard_laws() {
  using M = MeanAndVariance;
  static const std::array<StandardLaw, 13> kLaws{{
      {normal_law,
       {},
       [](double mean, double variance) { return M{mean, variance}; },
       [](double /*mean*/, double variance) { return (1 + kLogTurn + std::log(variance)) / 2; },
       [](double mean, double variance, Random& random) { return mean + std::sqrt(variance) * random.normal(); }},
      {gamma_law,
       {0},
       [](double shape, double rate) { return M{shape / rate, shape / rate / rate}; },
       gamma_entropy,
       [](double shape, double rate, Random& random) { return random.gamma(shape) / rate; }},
      {inverse_gamma_law,
       {0},
       [](double shape, double scale) {
         const double mean = if_above(shape, 1, scale / (shape - 1));
         return M{mean, if_above(shape, 2, mean * mean / (shape - 2))};
       },
       [](double shape, double scale) {
         return gamma_entropy(shape, scale) + 2 * (std::log(scale / shape) + digamma_gap(shape));
       },
       [](double shape, double scale, Random& random) { return scale / random.gamma(shape); },
       [](double shape, double scale) { return log_peak(scale / shape, 1 / shape); }},
      {beta_law,
       {0, 1},
       [](double a, double b) { return M{a / (a + b), a / (a + b) * b / (a + b) / (a + b + 1)}; },
       beta_entropy,
       [](double a, double b, Random& random) { return random.beta(a, b); }},
      {odds_law,
       {0},
       [](double a, double b) {
         const double mean = if_above(b, 1, a / (b - 1));
         return M{mean, if_above(b, 2, mean * (1 + mean) / (b - 2))};
       },
       [](double a, double b) {
         return beta_entropy(a, b) + 2 * (std::log1p(a / b) + digamma_gap(b) - digamma_gap(a + b));
       },
       [](double a, double b, Random& random) { return random.odds(a, b); },
       [](double a, double b) { return log_peak(a / b, 1 / a + 1 / b); }},
      {student_law,
       {},
       [](double df, double /*none*/) { return M{df > 1 ? 0 : kUndefined, if_above(df, 2, df / (df - 2))}; },
       [](double df, double /*none*/) {
         const double half = df / 2;
         return (1 + kLogTurn) / 2 + scaled_log_gamma(half) - scaled_log_gamma(half + 0.5) +
                (half + 0.5) * (digamma_gap(half) - digamma_gap(half + 0.5));
       },
       [](double df, double /*none*/, Random& random) {
         const double z = random.normal();
         return z * std::sqrt(df / 2 / random.gamma(df / 2));
       },
       [](double /*df*/, double /*none*/) { return Peak{0, 1}; }},
      {inverse_gaussian_law,
       {0},
       [](double mean, double shape) { return M{mean, mean / shape * mean * mean}; },
       [](double mean, double shape) {
         return (1 + kLogTurn - std::log(shape) +
                 3 * (std::log(mean) - scaled_exponential_integral(2 * shape / mean))) /
                2;
       },
       [](double mean, double shape, Random& random) { return random.inverse_gaussian(mean, shape); }},
      {von_mises_law,
       {-kPi, kPi},
       nullptr,
       nullptr,
       [](double mu, double kappa, Random& random) { return mu + random.von_mises(kappa); },
       [](double mu, double kappa) { return Peak{mu, 1 / std::sqrt(1 + kappa)}; }},
      {hyperbola_law,
       {},
       nullptr,
       nullptr,
       [](double mu, double kappa, Random& random) { return mu + random.hyperbola(kappa); },
       [](double mu, double kappa) { return Peak{mu, 1 / std::sqrt(1 + kappa)}; }},
      {harmonic_law,
       {0},
       nullptr,
       nullptr,
       [](double mu, double kappa, Random& random) { return std::exp(mu + random.hyperbola(kappa)); },
       [](double mu, double kappa) { return log_peak(std::exp(mu), 1 / kappa); }},
      {inverse_gaussian_mean_law,
       {0},
       nullptr,
       nullptr,
       draw_inverse_gaussian_mean,
       [](double centre, double strength) { return log_peak(centre, centre / strength); }},
      {tweedie_mean_law,
       {0},
       nullptr,
       nullptr,
       draw_tweedie_mean,
       [](double centre, double strength) { return log_peak(centre, 1 / (strength * std::sqrt(centre))); }},
      {pearson_iv_law,
       {},
       [](double centre, double strength) {
         return M{centre, if_above(strength, 1, (1 + centre * centre) / (strength - 1))};
       },
       nullptr,
       draw_pearson_iv,
       [](double centre, double strength) {
         return Peak{centre * strength / (strength + 2),
                     std::hypot(1, centre * strength / (strength + 2)) / std::sqrt(strength + 2)};
       }},
  }};
  return kLaws;
}

}  // namespace

const StandardLaw& standard_law(Standard which) { return standard_laws()[static_cast<std::size_t>(which)]; }

const Law& kernel_of(Standard which) {
  static const auto kKernels = [] {
    std::vector<std::unique_ptr<Law>> kernels;
    for (const StandardLaw& law : standard_laws()) kernels.push_back(law.make({}));
    return kernels;
  }();
  return *kKernels[static_cast<std::size_t>(which)];
}

}  // namespace conjugo
