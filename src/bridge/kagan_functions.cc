// Kagan's toolkit.
#include "bridge/functions.h"
#include "conjugo/adm.h"
#include "conjugo/hierarchy.h"
#include "conjugo/information.h"

namespace conjugo {

// With `by_row` the functions are given the row too, counted from `first_row`.
MomentModel read(const Value& value, As<MomentModel> /*type*/) {
  const Record parts = read(value, As<Record>());
  const bool by_row = field<std::optional<bool>>(parts, "by_row").value_or(false);
  const std::int64_t first_row = field<std::optional<std::int64_t>>(parts, "first_row").value_or(0);
  const auto moments = [&](const char* name) -> MomentModel::Moments {
    return [=, function = field<Callable>(parts, name)](const Point& theta, std::size_t row) {
      List arguments{Array(theta)};
      if (by_row) arguments.emplace_back(first_row + static_cast<std::int64_t>(row));
      return result_of<Point>(function, arguments);
    };
  };
  return {moments("mean"), moments("covariance"),
          field_named(parts, "jacobian").is_null() ? nullptr : moments("jacobian"), by_row};
}

SamplingModel read(const Value& value, As<SamplingModel> /*type*/) {
  const Record parts = read(value, As<Record>());
  if (const auto law = field<std::optional<std::string>>(parts, "law"))
    return SamplingModel::of_law(*law, field<std::map<std::string, double>>(parts, "fixed"));
  SamplingModel model;
  if (const auto* text = field_named(parts, "log_density").get<std::string>()) {
    model = SamplingModel::of_formula(*text, field<std::vector<std::string>>(parts, "parameters"));
  } else {
    model.log_density = [function = field<Callable>(parts, "log_density")](double x, const Point& theta) {
      return result_of<double>(function, {x, Array(theta)});
    };
  }
  set(model.range, parts, "range");
  set(model.discrete, parts, "discrete");
  return model;
}

namespace {

Record record_of(const PearsonLaw& found, Record more) {
  Record parameters;
  for (const std::string& name : Distribution::parameter_names(found.law))
    parameters.push_back({name, found.parameters.at(parameters.size())});
  more.insert(more.begin(), {{"type", found.type}, {"law", found.law}, {"parameters", parameters}});
  return more;
}

Record law_of_moments(double mean, double variance, double skewness, double kurtosis) {
  const FourMoments moments{mean, variance, skewness, kurtosis};
  const PearsonCoefficients c = pearson_coefficients(moments);
  return record_of(pearson_law(moments), {{"d", c.d}, {"c0", c.c0}, {"c1", c.c1}, {"c2", c.c2}, {"kappa", c.kappa()}});
}

Value adjust(const Record& arguments) {
  AdmOptions options;
  set(options.family, arguments, "family");
  set(options.range, arguments, "range");
  set(options.location, arguments, "location");
  set(options.scale, arguments, "scale");
  const Adm found = adm(field<Function>(arguments, "log_density"), options);
  return record_of(found, {{"family", found.family},
                           {"mean", found.mean},
                           {"m", found.m},
                           {"variance", found.variance},
                           {"error", found.error},
                           {"divergence", found.divergence}});
}

Record record_of(const ScoreFit& fit) {
  return {{"estimate", Array(fit.estimate)},
          {"standard_errors", Array(fit.standard_errors())},
          {"sandwich_errors", Array(fit.sandwich_errors())},
          {"information", Matrix{fit.information}},
          {"covariance", Matrix{fit.covariance}},
          {"sandwich", Matrix{fit.sandwich}},
          {"dispersion", fit.dispersion},
          {"steps", std::int64_t{fit.steps}},
          {"stop", std::string(to_string(fit.stop))}};
}

ScoreOptions score_options(const Record& arguments, ScoreOptions options = {}) {
  set(options.estimate_dispersion, arguments, "estimate_dispersion");
  set(options.most_steps, arguments, "most_steps");
  set(options.threads, arguments, "threads");
  return options;
}

Value solve_score(const Record& arguments) {
  return record_of(solve_projected_score(field<MomentModel>(arguments, "model"), field<Array>(arguments, "statistics"),
                                         field<Point>(arguments, "start"), score_options(arguments)));
}

Value regress(const Record& arguments) {
  QuasiModel model;
  set(model.link, arguments, "link");
  set(model.variance, arguments, "variance");
  set(model.weights, arguments, "weights");
  set(model.offset, arguments, "offset");
  set(model.intercept, arguments, "intercept");
  return record_of(quasi_likelihood(field<Array>(arguments, "y"), field<Array>(arguments, "covariates"), model,
                                    score_options(arguments, kQuasiOptions)));
}

Value locate_and_scale(const Record& arguments) {
  LocationScaleModel model;
  set(model.skewness, arguments, "skewness");
  set(model.kurtosis, arguments, "kurtosis");
  set(model.scale, arguments, "scale");
  set(model.covariates, arguments, "covariates");
  return record_of(location_and_scale(field<Array>(arguments, "x"), model, score_options(arguments)));
}

std::size_t row_of(const Record& model, std::optional<std::uint64_t> row) {
  const std::uint64_t first_row = field<std::optional<std::uint64_t>>(model, "first_row").value_or(0);
  if (row && *row < first_row) throw InputError("there is no such row.");
  return row ? *row - first_row : 0;
}

Record project_score(const Record& model, const Point& theta, std::optional<std::uint64_t> row) {
  const ProjectedScore score = projected_score(read(model, As<MomentModel>()), theta, row_of(model, row));
  return {{"constant", Array(score.constant)},
          {"weights", Matrix{score.weights}},
          {"information", Matrix{score.information}}};
}

// A host's function of theta.
template <class Give>
Callable of_theta(const Give& give) {
  return [give](const List& arguments) { return Value(give(only_argument<Point>(arguments))); };
}

Record find_least_favourable(const Record& model, const std::vector<Point>& thetas, std::optional<std::uint64_t> row) {
  const LeastFavourable found = least_favourable(read(model, As<MomentModel>()), thetas, row_of(model, row));
  const bool ruled_out = found.verdict == LeastFavourable::kDoesNotExist;
  return {
      {"verdict", std::string(std::array{"exists", "does_not_exist", "undecided"}.at(found.verdict))},
      {"why", found.why},
      {"natural", ruled_out ? Value() : of_theta([found](const Point& theta) { return Array(found.natural(theta)); })},
      {"cumulant", ruled_out ? Value() : of_theta(found.cumulant)}};
}

Record moments_of(const SamplingModel& model, const std::vector<Function>& statistics) {
  const MomentModel moments = moments_under(model, statistics);
  return {{"mean", of_theta([moments](const Point& theta) { return Array(moments.mean(theta, 0)); })},
          {"covariance", of_theta([moments, width = statistics.size()](const Point& theta) {
             return Matrix{{moments.covariance(theta, 0), width}};
           })}};
}

Record bound_linear(const Array& design, const Callable& covariance, const Point& theta) {
  const LinearInformation found =
      linear_information(design, [&](const Point& at) { return result_of<Point>(covariance, {Array(at)}); }, theta);
  return {{"bound", Matrix{found.bound}}, {"extra", Matrix{found.extra}}, {"normal", Matrix{found.normal}}};
}

Record perturb(const Function& log_noise, double variance, const std::optional<Function>& log_error) {
  const Perturbation found = perturbation(log_noise, variance, log_error.value_or(nullptr));
  return {{"before", found.before},
          {"exact", found.exact},
          {"mean_squared_bend", found.mean_squared_bend},
          {"expansion", found.expansion},
          {"stam_bound", found.stam_bound}};
}

Record closed_poisson(const Function& log_prior, std::int64_t sample_size, const std::vector<std::int64_t>& sums) {
  ClosedPoissonFamily family(log_prior, sample_size);
  for (const std::int64_t sum : sums) family = family.updated(sum);
  return {
      {"total", family.total()},
      {"samples", family.samples()},
      {"log_w", family.log_w()},
      {"mean", family.mean()},
      {"variance", family.variance()},
      {"moment", Callable([family](const List& arguments) { return family.moment(only_argument<int>(arguments)); })},
      {"log_density", callable_of([family](double rate) { return family.log_density(rate); })}};
}

double mean_over_nodes(const Value& model, const Callable& statistic) {
  return posterior_mean(Model::from_json(to_json_text(model)), [&](const IntegrationNode& node) {
    const Record given{{"centre", point_value(node.prior.centre)},
                       {"strength", node.prior.strength},
                       {"precision", node.precision ? Value(*node.precision) : Value()},
                       {"terms", Array(node.terms)}};
    return result_of<double>(statistic, List(1, given));
  });
}

Value climb_tower(const Record& arguments) {
  const auto of_two = [&](const char* name) {
    return [function = field<Callable>(arguments, name)](double theta, double eta) {
      return result_of<double>(function, {theta, eta});
    };
  };
  Hierarchy hierarchy{field<Function>(arguments, "log_hyperprior"), of_two("log_prior"), of_two("log_likelihood")};
  set(hierarchy.eta_range, arguments, "eta_range");
  set(hierarchy.theta_range, arguments, "theta_range");
  const Tower means = tower(hierarchy);
  return Record{{"direct", means.direct}, {"iterated", means.iterated}, {"corrected", means.corrected}};
}

}  // namespace

void add_kagan_functions(Functions& functions) {
  using Sampling = const SamplingModel&;
  functions.add("pearson_law", "mean variance skewness kurtosis", law_of_moments);
  functions.add("adm", adjust);
  functions.add("projected_score", "model theta row", project_score);
  functions.add("solve_projected_score", solve_score);
  functions.add("quasi_likelihood", regress);
  functions.add("location_and_scale", locate_and_scale);
  functions.add(
      "efficiency", "projected full",
      +[](const Array& projected, const Array& full) { return Array(efficiency(projected, full)); });
  functions.add("least_favourable", "model thetas row", find_least_favourable);
  functions.add(
      "fisher_information", "model theta",
      +[](Sampling model, const Point& theta) { return Matrix{fisher_information(model, theta)}; });
  functions.add(
      "information_of_statistic", "model theta statistic",
      +[](Sampling model, const Point& theta, const Function& statistic) {
        return Matrix{information_of_statistic(model, theta, statistic)};
      });
  functions.add(
      "information_of_sum", "model theta values", +[](Sampling model, const Point& theta, std::uint64_t values) {
        return Matrix{information_of_sum(model, theta, values)};
      });
  functions.add("moments_under", "model statistics", moments_of);
  functions.add(
      "cramer_rao_bound", "information values jacobian",
      +[](const Array& information, double values, const std::optional<Array>& jacobian) {
        return Matrix{cramer_rao_bound(information, values, jacobian)};
      });
  functions.add("linear_information", "design covariance theta", bound_linear);
  functions.add("perturbation", "log_noise variance log_error", perturb);
  functions.add("closed_poisson_family", "log_prior sample_size sums", closed_poisson);
  functions.add("posterior_mean", "model statistic", mean_over_nodes);
  functions.add("tower", climb_tower);
}

}  // namespace conjugo
