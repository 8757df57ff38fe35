// The verbs that turn estimates into decisions.
#include <fmt/format.h>

#include "conjugo/decisions.h"
#include "core/text.h"
#include "verbs/group_flags.h"

namespace conjugo {
namespace {

PriorOptions prior_of(const Verb& verb) { return {verb.prior, verb.prior_model}; }

void define_compare(Verb& verb) {
  const auto options = std::make_shared<CompareOptions>();
  verb.description = "Compare groups: which is greater and by how much, which is best, and the loss in choosing each";
  verb.examples =
      "Examples:\n  conjugo compare ads.csv --family binomial --by ad --value clicks --trials views --control old\n"
      "  conjugo compare ads.csv --family binomial --by ad --value clicks --trials views --groups red,blue --prior "
      "a=1,b=1";
  group_flags(verb);
  verb.heading("The comparison");
  verb.flag("groups", &options->groups, "LABEL",
            "The groups to compare, if not all; several labels of one group are joined by colons");
  verb.flag("control", &options->control, "LABEL", "The group that each is set against; of two groups, the second");
  verb.flag("lowest-is-best", &options->lowest_is_best, "", "As for a rate of deaths");
  level_flags(verb);
  learning_flags(verb, options->fit);
  prior_flag(verb, Flag::kOptional);
  verb.run = [&verb, options](Input& input) {
    complete(options->fit, verb);
    options->prior = prior_of(verb);
    return verb.answer(compare(summary_for(*options, verb, input), *options));
  };
}

// With no column to read, there is one new group.
Summary one_new_group(const Verb& verb, const PredictOptions& options, Input& input) {
  input.rows({}, {}, verb.results.threads);
  Summary summary(verb.data);
  validate(options, summary);
  const std::array cell{0.0};
  summary.add(Table{{{"row", Numbers(cell)}}}.stream());
  return summary;
}

void define_predict(Verb& verb) {
  const auto options = std::make_shared<PredictOptions>();
  const auto next = std::make_shared<std::string>();
  verb.description = "From a saved model: each group's next row, the prior of a new group, and posterior draws";
  verb.examples =
      "Examples:\n  Next year's cases at known sites:\n    conjugo predict sites.csv --prior model.json --by site "
      "--value cases --exposure years --next-precision 1\n"
      "  New groups, which have covariates and no value:\n    conjugo predict planned.csv --prior model.json --by site "
      "--exposure years\n"
      "  One draw of each advert's rate, for Thompson sampling:\n    conjugo predict ads.csv --prior model.json --by "
      "ad --value clicks --trials views --draws 1 --seed 42";
  group_flags(verb, Flag::kOptional);
  estimate_flags(verb);
  verb.flag("next-precision", next.get(), "COL|NUMBER", "The exposure, trials or precision of the next row");
  verb.flag("conflict", &verb.results.conflict, "", "Add the chance, under the prior, of data as far out");
  verb.flag("draws", &options->draws, "N", "Add so many joint draws of the groups' true values");
  verb.flag("seed", &verb.results.seed, "N", "The same seed gives the same draws");
  verb.heading("The prior");
  prior_flag(verb);
  covariate_flags(verb);
  verb.run = [&verb, options, next](Input& input) {
    options->prior = prior_of(verb);
    options->results = verb.results;
    options->next_precision = parse_number(*next);
    if (!next->empty() && !options->next_precision) verb.data.estimates = {*next};
    verb.data = data_for(options->prior, verb.data);
    verb.data.unobserved = verb.data.value.empty();
    verb.data.log_marginal = true;
    const bool reads_nothing = Summary(verb.data).columns().empty();
    return verb.answer(
        predict(reads_nothing ? one_new_group(verb, *options, input) : summary_for(*options, verb, input), *options));
  };
}

void define_borrow(Verb& verb) {
  const auto options = std::make_shared<BorrowOptions>();
  verb.description = "Turn earlier trials into a prior for a new one, which update and power take";
  verb.examples =
      "Example:\n  conjugo borrow history.csv --family binomial --value events --trials patients --robust 0.2 --model "
      "prior.json";
  verb.gives_model = true;
  group_flags(verb);
  verb.threads_flag();
  verb.heading("The prior");
  verb.flag("components", &options->components, "N", "The most conjugate laws to mix, up to 4");
  verb.flag("robust", &options->robust, "WEIGHT", "Add a vague component of this weight, such as 0.2");
  verb.flag("vague", &options->vague, "PRIOR", "That component, as centre=M,strength=D or the law's usual parameters");
  verb.run = [&verb, options](Input& input) {
    options->threads = verb.results.threads;
    return verb.answer(borrow(summary_for(*options, verb, input), *options));
  };
}

Point numbers_in(const std::vector<std::string>& texts, std::string_view flag) {
  Point numbers;
  for (const std::string& text : texts) {
    const std::optional<double> number = parse_number(text);
    if (!number) throw InputError(fmt::format("--{} takes numbers, not {}.", flag, quote(text)));
    numbers.push_back(*number);
  }
  return numbers;
}

void define_power(Verb& verb) {
  const auto options = std::make_shared<PowerOptions>();
  const auto lists = std::make_shared<std::array<std::vector<std::string>, 2>>();
  verb.description = "The type I error and the power of a trial's decision rule, over a range of true values";
  verb.examples =
      "Examples:\n  conjugo power --prior prior.json --size 40 --below 0.3\n"
      "  conjugo power --prior prior.json --size 20 --treated-size 40 --above 0 --effects 0,0.25";
  verb.heading("The trial");
  verb.family_flag(Flag::kOptional);
  prior_flag(verb);
  verb.flag("size", &options->size, "NUMBER", "Its subjects or exposure; with a treated arm, those of the control arm",
            Flag::kRequired);
  verb.flag("sd", &options->sd, "NUMBER", "Of one normal value");
  verb.flag("treated-size", &options->treated_size, "NUMBER",
            "Adds an arm; the rule is then about its value less the control arm's");
  verb.flag("treated-prior", &options->treated_prior, "PRIOR", "That arm's prior, if not a vague one");
  verb.heading("The rule");
  verb.flag("above", &options->above, "X", "It succeeds if it shows a value above this");
  verb.flag("below", &options->below, "X", "Or one below this");
  verb.flag("confidence", &options->confidence, "P", "With more than this posterior probability", Flag::kShowsDefault);
  verb.flag("truths", lists->data(), "X", "The true values to try; with a treated arm, of the control arm");
  verb.flag("effects", &(*lists)[1], "X", "The true differences to try; left out, the threshold");
  verb.run = [&verb, options, lists](Input& /*none*/) {
    options->family = verb.data.family;
    options->prior = prior_of(verb);
    options->truths = numbers_in((*lists)[0], "truths");
    options->effects = numbers_in((*lists)[1], "effects");
    return power(*options);
  };
}

}  // namespace

std::span<const Verb::Entry> decision_verbs() {
  static constexpr auto kVerbs = std::to_array<Verb::Entry>(
      {{"compare", define_compare}, {"predict", define_predict}, {"borrow", define_borrow}, {"power", define_power}});
  return kVerbs;
}

}  // namespace conjugo
