// The verbs that ask about a law or a family.
#include "conjugo/laws.h"
#include "conjugo/pearson.h"
#include "conjugo/queries.h"
#include "verbs/verb.h"

namespace conjugo {
namespace {

constexpr const char* kLawExamples = R"(Examples:
  conjugo law Gamma --parameters shape=3,rate=2 --at 0.5,4
  conjugo law Beta rates.csv --parameters a=hits,b=misses --at 0.975 --functions ppf
  conjugo law VonMisesFisher --parameters mu=0:0:1,kappa=20 --draws 1000 -o draws.csv
  conjugo law NegativeBinomial counts.csv --value n --fit)";

FamilyOptions family_of(const Verb& verb) {
  return {.family = verb.data.family, .own = verb.data.own, .base = verb.base};
}

void seed_flag(Verb& verb, std::uint64_t& seed) {
  verb.flag("seed", &seed, "N", "The same seed gives the same results");
}

template <class Options>
Answer query_rows(const Options& options, const Verb& verb, Input& input) {
  return query(options, input.rows(columns_for(options), verb.data.by, verb.results.threads));
}

void define_law(Verb& verb) {
  const auto options = std::make_shared<LawOptions>();
  verb.description = "A law's density, tails, quantiles, moments or draws, or its fit to values";
  verb.examples = kLawExamples;
  verb.reads_table = true;
  verb.flag("law", &options->law, "NAME", "One of those that `laws` lists", Flag::kPositional);
  verb.flag("parameters", &options->parameters, "NAME=X", "Each is a number, a vector such as 0:0:1, or a column");
  verb.flag("at", &options->at, "X", "Points, or probabilities for ppf and isf");
  verb.flag("value", &options->value, "COL", "Or the column that holds them; several for a vector");
  verb.threads_flag();
  verb.flag("functions", &options->functions, "NAME",
            "logpdf, pdf, cdf, sf, logcdf, logsf, ppf, isf, probability, mean, var, skewness, kurtosis, entropy");
  verb.flag("fit", &options->fit, "", "Find the likeliest parameters, but for those that are given");
  verb.flag("draws", &options->draws, "N", "Draw so many values");
  seed_flag(verb, options->seed);
  verb.run = [&verb, options](Input& input) {
    options->threads = verb.results.threads;
    return query_rows(*options, verb, input);
  };
}

void define_pearson(Verb& verb) {
  const auto options = std::make_shared<PearsonQuery>();
  verb.description = "Fit a law of the Pearson system to values, and give its quantiles";
  verb.examples =
      "Examples:\n  conjugo pearson returns.csv --value ret --method ml --quantiles 0.01,0.99\n  conjugo pearson "
      "--moments 0,1,0.7,4.2 --quantiles 0.99";
  verb.reads_table = verb.gives_model = true;
  verb.flag("value", &options->value, "COL", "The values");
  verb.flag("by", &verb.data.by, "COL", "Fit each of these groups apart");
  verb.flag("moments", &options->moments, "X", "Or the mean, variance, skewness and kurtosis (3 for the normal)");
  verb.threads_flag();
  verb.flag("method", &options->fit.method, "NAME", "moments or ml", Flag::kShowsDefault);
  verb.flag("type", &options->fit.type, "TYPE", "I to VII, or normal; with ml. Left out, the likeliest");
  verb.flag("quantiles", &options->quantiles, "P", "The probabilities below the quantiles to give");
  verb.run = [&verb, options](Input& input) {
    options->threads = verb.results.threads;
    return query_rows(*options, verb, input);
  };
}

void define_geometry(Verb& verb) {
  const auto options = std::make_shared<GeometryOptions>();
  verb.description = "A family's dual coordinates, deviance, losses and divergence at some points";
  verb.examples = "Example:\n  conjugo geometry --family hyperbola --at 0.7,-0.4,1.2 --precision 3";
  verb.family_flag();
  verb.flag("at", &options->at, "X", "Values of the parameter; angles are in radians", Flag::kRequired);
  verb.flag("precision", &options->precision, "NUMBER", "Of the sampling laws that KL compares", Flag::kShowsDefault);
  verb.flag("base", &verb.base, "NAME", "swapped, for the swapped chart");
  verb.threads_flag();
  verb.run = [&verb, options](Input& /*none*/) {
    options->family = family_of(verb);
    return query(*options);
  };
}

void define_glm_identity(Verb& verb) {
  const auto options = std::make_shared<GlmOptions>();
  verb.description = "Split a regression's deviance at its fit, with the remainder";
  verb.examples = "Example:\n  conjugo glm-identity fits.csv --family poisson --value y --fitted full --other reduced";
  verb.reads_table = true;
  verb.family_flag();
  verb.flag("value", &options->value, "COL", "The observation", Flag::kRequired);
  verb.flag("fitted", &options->fitted, "COL", "Its fitted mean", Flag::kRequired);
  verb.flag("other", &options->other, "COL", "Its mean at another point of the model", Flag::kRequired);
  verb.flag("precision", &options->precision, "COL", "Its precision; 1 if left out");
  verb.flag("exposure", &options->precision, "COL", "The precision of a count");
  verb.flag("trials", &options->precision, "COL", "The precision of a number of successes");
  verb.threads_flag();
  verb.run = [&verb, options](Input& input) {
    options->family = family_of(verb);
    return query_rows(*options, verb, input);
  };
}

void define_conformance(Verb& verb) {
  const auto seed = std::make_shared<std::uint64_t>(1);
  verb.description = "Try each identity of the theory on a family, or on all of them";
  verb.examples = "Example:\n  conjugo conformance --family mine.json";
  verb.family_flag(Flag::kOptional);
  seed_flag(verb, *seed);
  verb.threads_flag();
  verb.run = [&verb, seed](Input& /*none*/) { return conformance_table(family_of(verb), *seed); };
}

void define_families(Verb& verb) {
  verb.description = "List the families, and the data that each suits";
  verb.run = [](Input& /*none*/) { return Answer{families()}; };
}

void define_laws(Verb& verb) {
  verb.description = "List the laws, and their parameters";
  verb.run = [](Input& /*none*/) { return Answer{laws()}; };
}

}  // namespace

std::span<const Verb::Entry> query_verbs() {
  static constexpr auto kVerbs = std::to_array<Verb::Entry>({{"law", define_law},
                                                             {"pearson", define_pearson},
                                                             {"geometry", define_geometry},
                                                             {"glm-identity", define_glm_identity},
                                                             {"conformance", define_conformance},
                                                             {"families", define_families},
                                                             {"laws", define_laws}});
  return kVerbs;
}

}  // namespace conjugo
