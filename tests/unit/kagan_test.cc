// Kagan's remarks: Pearson laws, ADM, projected scores, information and hierarchies.
#include <map>
#include <random>

#include "conjugo/adm.h"
#include "conjugo/hierarchy.h"
#include "conjugo/information.h"
#include "core/constants.h"
#include "theory_case.h"

namespace conjugo {
namespace {

double log_logistic(double z) { return -std::abs(z) - 2 * std::log1p(std::exp(-std::abs(z))); }
double itself(double x) { return x; }
double squared(double x) { return x * x; }

SamplingModel logistic_location() {
  return {[](double x, const Point& theta) { return log_logistic(x - theta[0]); }};
}

TEST(Pearson, Coefficients) {
  for (const std::string& name : TheoryCase::named("pearson_type_")) {
    const TheoryCase known(name);
    const FourMoments moments{known["mean"], known["variance"], known["skewness"], known["kurtosis"]};
    const PearsonCoefficients found = pearson_coefficients(moments);
    for (const auto& [key, value] :
         {std::pair("C0", found.c0), {"C1", found.c1}, {"C2", found.c2}, {"D", found.d}, {"kappa", found.kappa()}}) {
      if (known.has(key)) known.expect(key, value);
    }
    const double x = moments.mean + 0.125;
    const Array beside = pearson_law(moments).distribution().logpdf({x - 4e-4, x - 2e-4, x + 2e-4, x + 4e-4});
    known.expect("log_derivative", (8 * (beside[2] - beside[1]) - (beside[3] - beside[0])) / 24e-4);
  }
}

TEST(Adm, HighPrecisionValues) {
  const std::map<std::string, std::pair<std::string, Range>> targets{
      {"log_of_gamma", {"exp(3 * x - exp(x))", {}}},
      {"lognormal", {"exp(-(log(x) - 0.3)^2 / 0.32) / x", {0}}},
      {"logit_normal", {"exp(-(log(x / (1 - x)) - 0.3)^2 / 0.32) / (x * (1 - x))", {0, 1}}}};
  for (const std::string& name : TheoryCase::named("adm_")) {
    const TheoryCase known(name);
    std::string family = known.inputs()["fit"];
    std::ranges::replace(family, '_', '-');
    const auto& [density, range] = targets.at(known.inputs()["target"]);
    const Adm found = adm(density, {family, range});
    known.expect("mu0", found.mean);
    known.expect("m", found.m);
    known.expect("variance", found.variance);
    known.expect("mu0", found.distribution().mean());
    known.expect("variance", found.distribution().var());
    EXPECT_LE(adm(density, {.range = range}).error, found.error + 1e-7);
  }
}

TEST(Adm, IsExactOnAMemberAndReportsItsErrorElsewhere) {
  const std::vector<std::tuple<std::string, Range, std::string>> members{
      {"exp(-(x - 40)^2 / 8)", {}, "normal"},
      {"(x - 2)^-0.5 * exp(-3 * x)", {2}, "gamma"},
      {"(5 - x)^3 * exp(x)", {-kInfinity, 5}, "gamma"},
      {"(x + 1)^2 * (3 - x)^-0.3", {-1, 3}, "beta"},
      {"x^-6 * exp(-2 / x)", {0}, "inverse-gamma"},
      {"x^2 * (1 + x)^-9", {0}, "beta-prime"},
      {"(1 + x^2)^-3 * exp(2 * atan(x))", {}, "pearson-iv"},
      {"(9 + (x - 7)^2)^-4 * exp(atan((x - 7) / 3))", {}, "pearson"}};
  for (const auto& [density, range, family] : members) {
    const Adm found = adm(density, {.range = range});
    EXPECT_EQ(found.family, family) << density;
    EXPECT_LT(found.error, 1e-8) << density;
  }
  // The standard logistic law against Normal(0, 2).
  const Adm rough = adm(log_logistic, {"normal"});
  EXPECT_NEAR(rough.divergence, std::log(4 * kPi) / 2 + kPi * kPi / 12 - 2, 1e-9);
  double greatest = 0;
  for (int i = 0; i < 40'000; ++i) greatest = std::max(greatest, std::erf(i * 5e-5) - std::tanh(i * 5e-5));
  EXPECT_NEAR(rough.error, greatest, 1e-8);
  EXPECT_THROW(adm("1 / (1 + x^2)", {"pearson-iv"}), InputError);
}

TEST(ProjectedScore, WeightsAndEfficiency) {
  const TheoryCase logistic("projected_score_logistic");
  const ProjectedScore first = projected_score(moments_under(logistic_location(), {itself}), {0});
  logistic.expect("lambda", first.weights);
  logistic.expect("projected_information", first.information);
  logistic.expect("fisher_information", fisher_information(logistic_location(), {0}));
  logistic.expect("efficiency", efficiency(first.information, fisher_information(logistic_location(), {0})));

  const TheoryCase gumbel("projected_score_gumbel");
  const SamplingModel model = SamplingModel::of_formula("m - x - exp(m - x)", {"m"});
  const ProjectedScore second = projected_score(moments_under(model, {itself, squared}), {0});
  gumbel.expect("lambda0", second.constant);
  gumbel.expect("lambda", second.weights);
  gumbel.expect("projected_information", second.information);
  gumbel.expect("fisher_information", fisher_information(model, {0}));
}

TEST(ProjectedScore, AGammaShapeWithAndWithoutDerivatives) {
  const TheoryCase known("projected_score_gamma_shape");
  Row statistics;
  for (const double x : known.input("x")) statistics.insert(statistics.end(), {x, x * x});
  MomentModel model{[](const Point& a, std::size_t /*row*/) { return Point{a[0], a[0] * (a[0] + 1)}; },
                    [](const Point& a, std::size_t /*row*/) {
                      const double second = a[0] * (a[0] + 1);
                      return Point{a[0], 2 * second, 2 * second, second * (4 * a[0] + 6)};
                    }};
  for (const double start : {0.05, 30.0}) {
    const ScoreFit fit = solve_projected_score(model, {statistics, 2}, {start});
    EXPECT_EQ(fit.stop, Stop::kConverged);
    known.expect("theta_hat", fit.estimate);
    known.expect("model_variance", fit.covariance);
    known.expect("sandwich_variance", fit.sandwich);
    known.expect("lambda", projected_score(model, fit.estimate).weights);
    known.expect("projected_information", fit.information[0] / 6);
    known.expect("fisher_information", fisher_information(SamplingModel::of_law("Gamma", {{"rate", 1}}), fit.estimate));
    model.jacobian = [](const Point& a, std::size_t /*row*/) { return Point{1, 2 * a[0] + 1}; };
  }
}

TEST(ProjectedScore, RowsWithTheirOwnCovariatesGiveQuasiLikelihood) {
  const TheoryCase known("glm_pythagoras_sqrt");
  const Row z = known.input("z");
  const MomentModel::Moments mean = [&](const Point& beta, std::size_t row) {
    return Point{squared(beta[0] + beta[1] * z[row])};
  };
  known.expect("beta_hat", solve_projected_score({mean, mean}, known.input("y"), {1, 1}).estimate);
  known.expect("beta_hat", quasi_likelihood(known.input("y"), z, {"sqrt", "poisson"}).estimate);
  TheoryCase("glm_pythagoras_log").expect("beta_hat", quasi_likelihood(known.input("y"), z, {"log", "x"}).estimate);
}

// Against R's glm and sandwich, on a data set that is not in the repository.
TEST(ProjectedScore, ThePoisonsRegression) {
  const char* const folder = std::getenv("CONJUGO_SHARED");
  if (folder == nullptr) GTEST_SKIP() << "CONJUGO_SHARED does not name the folder of reference data";
  std::ifstream file(std::string(folder) + "/reference/poisons.csv");
  Row times;
  Row design;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    for (const char level : {'2', '3', 'B', 'C', 'D'}) design.push_back(line[0] == level || line[1] == level ? 1 : 0);
    times.push_back(std::stod(line.substr(line.rfind(',') + 1)));
  }
  const auto peer = nlohmann::json::parse(std::ifstream(
      std::string(folder) + "/reference/expected.json"))["poisons"]["estimating_equations_gamma_inverse_link"];
  const ScoreFit fit = quasi_likelihood(times, {design, 5}, {"inverse", "gamma"});
  EXPECT_TRUE(is_close(fit.dispersion, peer["dispersion"], 1e-7));
  for (std::size_t j = 0; j < 6; ++j) {
    EXPECT_TRUE(is_close(fit.estimate[j], peer["beta"][j], 1e-9));
    EXPECT_TRUE(is_close(fit.standard_errors()[j], peer["se_model"][j], 1e-7));
    EXPECT_TRUE(is_close(fit.sandwich_errors()[j], peer["se_sandwich_HC0"][j], 1e-7));
  }
}

TEST(ProjectedScore, StoppingReasons) {
  const Row z{-2, -1, -0.5, 0.5, 1, 2};
  EXPECT_EQ(quasi_likelihood({0, 0, 0, 1, 1, 1}, z, {"logit", "binomial"}).stop, Stop::kDiverging);
  EXPECT_EQ(quasi_likelihood({0, 0, 1, 0, 1, 1}, z, {"probit", "binomial"}).stop, Stop::kConverged);
  EXPECT_EQ(quasi_likelihood({0, 0, 1, 0, 1, 1}, z, {"cloglog", "binomial"}, {.most_steps = 2}).stop, Stop::kStepLimit);
  EXPECT_EQ(quasi_likelihood({1, 4, 2}, {Row{1, 2, 2, 4, 3, 6}, 2}, {}, {}).stop, Stop::kSingular);
  EXPECT_EQ(quasi_likelihood({1, 2, 3, 4}, {0.1, 0.2, 0.3, 0.4}, {}).stop, Stop::kConverged);
  EXPECT_THROW(quasi_likelihood({1, -2, 3}, {1, 2, 3}, {"log", "poisson"}), InputError);
}

// Counts that vary far more than the Poisson variance says, and more at one end of the covariate.
TEST(ProjectedScore, SandwichIntervalsCoverWhenOnlyTheMeanIsRight) {
  std::mt19937_64 random(1);
  constexpr int kRuns = 3000;
  std::array<double, 2> covered{};
  Row z(600);
  Row y(z.size());
  for (int run = 0; run < kRuns; ++run) {
    for (std::size_t i = 0; i < z.size(); ++i) {
      z[i] = std::uniform_real_distribution<>(-1, 1)(random);
      const double shape = 1 / (0.02 + 2 * std::pow(z[i], 4));
      y[i] = std::poisson_distribution<>(std::exp(1 + 0.5 * z[i]) *
                                         std::gamma_distribution<>(shape, 1 / shape)(random))(random);
    }
    const ScoreFit fit = quasi_likelihood(y, z, {"log", "poisson"});
    covered[0] += static_cast<double>(std::abs(fit.estimate[1] - 0.5) < 1.96 * fit.sandwich_errors()[1]) / kRuns;
    covered[1] += static_cast<double>(std::abs(fit.estimate[1] - 0.5) < 1.96 * fit.standard_errors()[1]) / kRuns;
  }
  EXPECT_NEAR(covered[0], 0.95, 0.02);
  EXPECT_LT(covered[1], 0.9);
}

TEST(ProjectedScore, LocationAndScale) {
  const Row x{1, 2, 4, 9, 3, 5};
  const ScoreFit both = location_and_scale(x, {.skewness = 1, .kurtosis = 5});
  // The mean and the sd, whose variances are sd^2 / n and sd^2 (kurtosis - 1) / (4 n).
  const double variance = 40.0 / 6;
  EXPECT_NEAR(both.estimate[0], 4, 1e-12);
  EXPECT_NEAR(both.estimate[1], std::sqrt(variance), 1e-12);
  for (const std::size_t cell : {0, 3}) EXPECT_NEAR(both.covariance[cell], variance / 6, 1e-12);
  // With the scale known, a Gumbel error's skewness brings the information up to that of the statistics x and x^2.
  const double sd = kPi / std::sqrt(6);
  const ScoreFit one =
      location_and_scale(x, {.skewness = 2 * std::riemann_zeta(3) / std::pow(sd, 3), .kurtosis = 5.4, .scale = sd});
  TheoryCase("projected_score_gumbel").expect("projected_information", one.information[0] / 6);
}

TEST(ProjectedScore, LeastFavourableFamilies) {
  const auto with_variance = [](const std::string& text) {
    const MomentModel model{[](const Point& m, std::size_t /*row*/) { return m; },
                            [v = formula(text)](const Point& m, std::size_t /*row*/) { return Point{v(m[0])}; }};
    return least_favourable(model, {{0.5}, {2}});
  };
  for (const auto& [variance, name] : {std::pair("3", "normal"),
                                       {"2 * x", "Poisson"},
                                       {"x^2", "gamma"},
                                       {"x + x^2", "negative binomial"},
                                       {"x - x^2 / 4", "binomial"},
                                       {"1 + x^2", "hyperbolic secant"},
                                       {"x^3", "inverse Gaussian"}})
    EXPECT_EQ(with_variance(variance).why, name);
  for (const char* variance : {"sqrt(x)", "x - x^2 / 4.5"})
    EXPECT_EQ(with_variance(variance).verdict, LeastFavourable::kDoesNotExist);
  EXPECT_EQ(with_variance("cosh(x)").verdict, LeastFavourable::kUndecided);
  EXPECT_NEAR(with_variance("x").natural({3})[0], std::log(6), 1e-11);
  EXPECT_NEAR(with_variance("x").cumulant({3}), 2.5, 1e-11);
  const MomentModel curled{[](const Point& m, std::size_t /*row*/) { return m; },
                           [](const Point& m, std::size_t /*row*/) { return Point{m[1], 0, 0, 1}; }};
  EXPECT_EQ(least_favourable(curled, {{1, 1}, {2, 3}}).verdict, LeastFavourable::kDoesNotExist);
}

TEST(Information, TheLinearBound) {
  const TheoryCase known("information_normal_variance_depends");
  const Row a = known.input("A");
  const auto covariance = [&](const Point& theta) {
    Point cells(9);
    for (std::size_t i = 0; i < 3; ++i)
      cells[4 * i] = known["c"] * squared(a[2 * i] * theta[0] + a[2 * i + 1] * theta[1]);
    return cells;
  };
  const LinearInformation found = linear_information({a, 2}, covariance, known.input("theta"));
  known.expect("bound", found.bound);
  known.expect("information", found.normal);
  const TheoryCase poisson("information_poisson_attains_bound");
  poisson.expect("bound", linear_information(1, [](const Point& theta) { return theta; }, {2.5}).bound);
  poisson.expect("information", fisher_information(SamplingModel::of_law("Poisson"), {2.5}));
}

TEST(Information, TheCramerRaoChain) {
  const TheoryCase known("cramer_rao_chain_logistic");
  known.expect("I_X", 1 / cramer_rao_bound(fisher_information(logistic_location(), {0}), 2)[0]);
  known.expect("I_mean", information_of_sum(logistic_location(), {0}, 2));
  known.expect("inverse_variance", 2 / moments_under(logistic_location(), {itself}).covariance({0}, 0)[0]);
  // A normal's variance, whose bound is 2 sd^4 / n.
  EXPECT_NEAR(cramer_rao_bound(fisher_information(SamplingModel::of_law("Normal"), {1, 3}), 10, Array{0, 6})[0], 16.2,
              1e-9);
  EXPECT_THROW(SamplingModel::of_law("PearsonIII"), InputError);
}

TEST(Information, OfAStatistic) {
  const SamplingModel normal = SamplingModel::of_formula("-(x - m)^2 / (2 * s^2)", {"m", "s"});
  EXPECT_NEAR(information_of_statistic(normal, {0, 1}, [](double x) { return x > 0 ? 1.0 : 0.0; })[0], 2 / kPi, 1e-8);
  // The size of a centred value says all about the scale, and nothing about the mean.
  const Array size = information_of_statistic(normal, {0, 2}, squared);
  EXPECT_NEAR(size[0], 0, 1e-7);
  EXPECT_NEAR(size[3], 0.5, 1e-7);
  // An exponential time that is censored keeps the share that is seen.
  const SamplingModel times = SamplingModel::of_law("Gamma", {{"shape", 1}});
  EXPECT_NEAR(information_of_statistic(times, {2}, [](double x) { return std::min(x, 0.4); })[0], -std::expm1(-0.8) / 4,
              1e-7);
  const SamplingModel counts = SamplingModel::of_law("Poisson");
  EXPECT_NEAR(information_of_statistic(counts, {1.5}, [](double x) { return std::min(x, 1.0); })[0],
              1 / std::expm1(1.5), 1e-10);
}

TEST(Information, OfASum) {
  // A sufficient sum keeps everything, and a Cauchy mean is worth one value.
  EXPECT_NEAR(information_of_sum(SamplingModel::of_law("Poisson"), {2.5}, 7)[0], 7 / 2.5, 1e-9);
  EXPECT_NEAR(information_of_sum(SamplingModel::of_formula("-0.3 * log(x) - r * x", {"r"}, {0}), {2}, 5)[0],
              5 * 0.7 / 4, 1e-7);
  EXPECT_NEAR(information_of_sum(SamplingModel::of_formula("-log(1 + (x - m)^2)", {"m"}), {0}, 3)[0], 0.5, 1e-6);
}

TEST(Information, APerturbation) {
  for (const std::string& name : TheoryCase::named("perturbation_")) {
    const TheoryCase known(name);
    const Perturbation found = perturbation(
        name.ends_with("normal") ? Function([](double x) { return -x * x / 6; }) : log_logistic, known["s2"]);
    known.expect("I_eps", found.before);
    known.expect("mean_dJ_squared", found.mean_squared_bend);
    known.expect("first_order", found.expansion);
    known.expect("exact", found.exact);
    if (known.has("stam_bound")) known.expect("stam_bound", found.stam_bound);
  }
  // Laplace noise loses in proportion to the error's sd, and not to its variance.
  const auto laplace = [](double variance) { return perturbation([](double x) { return -std::abs(x); }, variance); };
  EXPECT_TRUE(std::isnan(laplace(1e-2).expansion));
  EXPECT_NEAR((1 - laplace(4e-4).exact) / (1 - laplace(1e-4).exact), 2, 0.03);
}

TEST(Hierarchy, TheClosedFamily) {
  const TheoryCase lognormal("closed_family_lognormal");
  const ClosedPoissonFamily law =
      ClosedPoissonFamily(log_of_formula("exp(-2 * log(x)^2) / x"), 3).updated(4).updated(7);
  lognormal.expect("M", static_cast<double>(law.total()));
  lognormal.expect("k", static_cast<double>(law.samples()));
  lognormal.expect("log_W", law.log_w());
  lognormal.expect("mean", law.mean());
  lognormal.expect("variance", law.variance());
  const TheoryCase gamma("closed_family_integer_gamma");
  const ClosedPoissonFamily whole = ClosedPoissonFamily(log_of_formula("x * exp(-x)"), 3).updated(4).updated(7);
  gamma.expect("mean", whole.mean());
  gamma.expect("rate", whole.mean() / whole.variance());
  gamma.expect("shape", squared(whole.mean()) / whole.variance());
  EXPECT_THROW(ClosedPoissonFamily(log_of_formula("1 / x"), 3), InputError);
}

TEST(Hierarchy, TheTowerRelation) {
  for (const std::string& name : TheoryCase::named("tower_")) {
    const TheoryCase known(name);
    const Tower found = tower(
        {[](double eta) { return -eta * eta / 2; }, [](double theta, double eta) { return -squared(theta - eta) / 2; },
         [x = known["x"], c = known["c"]](double theta, double eta) { return -squared(x - theta - c * eta) / 2; }});
    known.expect("direct", found.direct);
    known.expect("iterated", found.iterated);
    known.expect("direct", found.corrected);
  }
}

}  // namespace
}  // namespace conjugo
