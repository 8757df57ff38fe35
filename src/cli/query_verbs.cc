// The verbs that ask about a law or a family.
#include "cli/verbs.h"
#include "conjugo/laws.h"
#include "conjugo/pearson.h"
#include "conjugo/queries.h"

namespace conjugo {
namespace {

constexpr const char* kLawExamples = R"(Examples:
  conjugo law Gamma --parameters shape=3,rate=2 --at 0.5,4
  conjugo law Beta rates.csv --parameters a=hits,b=misses --at 0.975 --functions ppf
  conjugo law VonMisesFisher --parameters mu=0:0:1,kappa=20 --draws 1000 -o draws.csv
  conjugo law NegativeBinomial counts.csv --value n --fit)";

FamilyOptions family_of(Command& shared) {
  shared.load_family();
  return {.family = shared.data.family, .own = shared.data.own, .base = shared.base};
}

void add_seed(CLI::App& command, std::uint64_t& seed) {
  command.add_option("--seed", seed, "The same seed gives the same results")->type_name("N");
}

void add_law(CLI::App& app, Command& shared) {
  const auto options = std::make_shared<LawOptions>();
  CLI::App& command =
      *app.add_subcommand("law", "A law's density, tails, quantiles, moments or draws, or its fit to values");
  command.footer(kLawExamples);
  command.add_option("law", options->law, "See `conjugo laws`")->required()->type_name("NAME");
  add_files(command, shared);
  add_list(command, "--parameters", options->parameters, "Each is a number, a vector such as 0:0:1, or a column",
           "NAME=X");
  add_list(command, "--at", options->at, "Points, or probabilities for ppf and isf", "X");
  add_list(command, "--value", options->value, "Or the column that holds them; several for a vector");
  add_output(command, shared);
  add_list(command, "--functions", options->functions,
           "logpdf, pdf, cdf, sf, logcdf, logsf, ppf, isf, probability, mean, var, skewness, kurtosis, entropy",
           "NAME");
  command.add_flag("--fit", options->fit, "Find the likeliest parameters, but for those that are given");
  command.add_option("--draws", options->draws, "Draw so many values")->type_name("N");
  add_seed(command, options->seed);
  command.callback([&shared, options] {
    options->threads = shared.results.threads;
    shared.on_rows(columns_for(*options), [&](const Rows& rows) { return query(*options, rows); });
  });
}

void add_pearson(CLI::App& app, Command& shared) {
  const auto options = std::make_shared<PearsonQuery>();
  CLI::App& command =
      *app.add_subcommand("pearson", "Fit a law of the Pearson system to values, and give its quantiles");
  command.footer(
      "Examples:\n  conjugo pearson returns.csv --value ret --method ml --quantiles 0.01,0.99\n  conjugo pearson "
      "--moments 0,1,0.7,4.2 --quantiles 0.99");
  add_files(command, shared);
  command.add_option("--value", options->value, "The values")->type_name("COL");
  add_list(command, "--by", shared.data.by, "Fit each of these groups apart");
  add_list(command, "--moments", options->moments, "Or the mean, variance, skewness and kurtosis (3 for the normal)",
           "X");
  add_output(command, shared);
  add_model(command, shared);
  command.add_option("--method", options->fit.method, "moments or ml")->type_name("NAME")->capture_default_str();
  command.add_option("--type", options->fit.type, "I to VII, or normal; with ml. Left out, the likeliest")
      ->type_name("TYPE");
  add_list(command, "--quantiles", options->quantiles, "The probabilities below the quantiles to give", "P");
  command.callback([&shared, options] {
    options->threads = shared.results.threads;
    shared.on_rows(columns_for(*options), [&](const Rows& rows) { return query(*options, rows); });
  });
}

void add_geometry(CLI::App& app, Command& shared) {
  const auto options = std::make_shared<GeometryOptions>();
  CLI::App& command =
      *app.add_subcommand("geometry", "A family's dual coordinates, deviance, losses and divergence at some points");
  command.footer("Example:\n  conjugo geometry --family hyperbola --at 0.7,-0.4,1.2 --precision 3");
  add_family(command, shared)->required();
  add_list(command, "--at", options->at, "Values of the parameter; angles are in radians", "X")->required();
  command.add_option("--precision", options->precision, "Of the sampling laws that KL compares")
      ->type_name("NUMBER")
      ->capture_default_str();
  command.add_option("--base", shared.base, "swapped, for the swapped chart")->type_name("NAME");
  add_output(command, shared);
  command.callback([&shared, options] {
    options->family = family_of(shared);
    shared.on_rows({}, [&](const Rows& /*none*/) { return query(*options); });
  });
}

void add_glm_identity(CLI::App& app, Command& shared) {
  const auto options = std::make_shared<GlmOptions>();
  CLI::App& command =
      *app.add_subcommand("glm-identity", "Split a regression's deviance at its fit, with the remainder");
  command.footer("Example:\n  conjugo glm-identity fits.csv --family poisson --value y --fitted full --other reduced");
  add_files(command, shared);
  add_family(command, shared)->required();
  command.add_option("--value", options->value, "The observation")->required()->type_name("COL");
  command.add_option("--fitted", options->fitted, "Its fitted mean")->required()->type_name("COL");
  command.add_option("--other", options->other, "Its mean at another point of the model")->required()->type_name("COL");
  command.add_option("--precision,--exposure,--trials", options->precision, "Its precision; 1 if left out")
      ->type_name("COL");
  add_output(command, shared);
  command.callback([&shared, options] {
    options->family = family_of(shared);
    shared.on_rows(columns_for(*options), [&](const Rows& rows) { return query(*options, rows); });
  });
}

void add_conformance(CLI::App& app, Command& shared) {
  const auto seed = std::make_shared<std::uint64_t>(1);
  CLI::App& command =
      *app.add_subcommand("conformance", "Try each identity of the theory on a family, or on all of them");
  command.footer("Example:\n  conjugo conformance --family mine.json");
  add_family(command, shared);
  add_seed(command, *seed);
  add_output(command, shared);
  command.callback([&shared, seed] {
    const FamilyOptions family = family_of(shared);
    shared.on_rows({}, [&](const Rows& /*none*/) { return conformance_table(family, *seed); });
  });
}

void add_listing(CLI::App& app, Command& shared, const std::string& name, const std::string& description,
                 Table (*list)()) {
  app.add_subcommand(name, description)->footer("")->callback([&shared, list] {
    shared.on_rows({}, [&](const Rows& /*none*/) { return Answer{list()}; });
  });
}

}  // namespace

void add_query_verbs(CLI::App& app, Command& shared) {
  add_law(app, shared);
  add_pearson(app, shared);
  add_geometry(app, shared);
  add_glm_identity(app, shared);
  add_conformance(app, shared);
  add_listing(app, shared, "families", "List the families, and the data that each suits", families);
  add_listing(app, shared, "laws", "List the laws, and their parameters", laws);
}

}  // namespace conjugo
