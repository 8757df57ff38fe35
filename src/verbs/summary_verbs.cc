// The verbs that make summaries, and how the others take them in the place of rows.
#include <fmt/format.h>

#include "api/settings.h"
#include "api/state.h"
#include "core/text.h"
#include "verbs/group_flags.h"

namespace conjugo {
namespace {

// A list column NAME is stored as NAME_1, NAME_2 and so on.
bool is_spread_from(const std::vector<std::string>& stored, const std::vector<std::string>& value) {
  for (std::size_t j = 0; j < stored.size(); ++j) {
    if (value.size() != 1 || stored[j] != fmt::format("{}_{}", value[0], j + 1)) return false;
  }
  return true;
}

// A flag that is given stays, to be compared.
void take_from(const DataOptions& stored, bool with_covariates, DataOptions& data) {
  if (data.family.empty() && !data.own) std::tie(data.family, data.own) = std::tie(stored.family, stored.own);
  if (data.value.empty() || is_spread_from(stored.value, data.value)) data.value = stored.value;
  if (data.by.empty()) data.by = stored.by;
  if (data.units.empty()) data.units = stored.units;
  if (data.weight.empty()) data.weight = stored.weight;
  if (std::ranges::all_of(kPrecisionSettings, [&](const auto& one) { return (data.*one.second).empty(); })) {
    for (const auto& [name, setting] : kPrecisionSettings) data.*setting = stored.*setting;
  }
  if (with_covariates) std::tie(data.covariates, data.factors) = std::tie(stored.covariates, stored.factors);
  const bool has_baselines = !data.baselines.empty();
  for (const std::vector<std::string>& names : {data.covariates, data.factors}) {
    for (const std::string& name : names) {
      if (std::ranges::count(stored.factors, name) > std::ranges::count(data.factors, name))
        data.factors.push_back(name);
      std::ranges::copy_if(stored.baselines, std::back_inserter(data.baselines), [&](const std::string& pair) {
        return !has_baselines && pair.starts_with(name + '=') && std::ranges::count(data.baselines, pair) == 0;
      });
    }
  }
}

Answer keep(Verb& verb, Input& input) {
  const auto check = [&](const Summary& empty) { validate_decay(input.decay, empty); };
  verb.summary = std::make_shared<Summary>(input.summarize(verb.data, check, verb.results.threads));
  verb.summary->compact();
  const Accumulator& data = verb.summary->state().accumulator;
  Fit said{.account = fmt::format("Summarized {} in {}.\n", count_of(data.rows(), "row"),
                                  count_of(static_cast<std::int64_t>(data.snapshot().groups()), "group"))};
  if (data.rows_skipped() > 0 && !input.is_merging)
    said.notices = {fmt::format("Skipped {} with an empty or NA number.", count_of(data.rows_skipped(), "row"))};
  return verb.answer(said);
}

void define_summarize(Verb& verb) {
  verb.description = "Reduce rows to each group's state, in a Parquet file that the other verbs take for the rows";
  verb.examples =
      "Example:\n  conjugo summarize may.csv --family poisson --by site --value cases --exposure years -o may.parquet";
  verb.gives_summary = true;
  group_flags(verb);
  covariate_flags(verb);
  baseline_flag(verb);
  verb.threads_flag();
  verb.run = [&verb](Input& input) { return keep(verb, input); };
}

void define_merge(Verb& verb) {
  const auto decay = std::make_shared<double>(1);
  const auto allow_repeats = std::make_shared<bool>();
  define_summarize(verb);
  verb.description = "Combine summaries, and any new rows, into one summary";
  verb.examples =
      "Examples:\n  conjugo merge north.parquet south.parquet -o all.parquet\n"
      "  A daily job that forgets slowly:\n    conjugo merge history.parquet today.csv --decay 0.99 -o history.parquet";
  verb.heading("The merge");
  verb.flag("decay", decay.get(), "F", "Before each later input is added, multiply the weight of all so far by this");
  verb.flag("allow-repeats", allow_repeats.get(), "", "Count rows again that seem to be in already");
  verb.run = [&verb, decay, allow_repeats](Input& input) {
    input.decay = *decay;
    input.allow_repeats = *allow_repeats;
    input.is_merging = true;
    return keep(verb, input);
  };
}

}  // namespace

void Verb::complete_data(Input& input) {
  if (const std::optional<DataOptions> stored = input.stored_options()) {
    const bool prior_has_none =
        !prior.empty() || (!prior_model.empty() && Model::from_json(prior_model).coefficients.empty());
    input.keeps_covariates = data.covariates.empty() && data.factors.empty() && !prior_has_none &&
                             std::ranges::count(flags, "covariates", &Flag::name) > 0;
    take_from(*stored, input.keeps_covariates, data);
  }
  std::erase(data.covariates, "");
  for (const Flag& one : flags) {
    if (one.use == Flag::kUnlessSummary &&
        (one.name == "value" ? data.value.empty() : data.family.empty() && !data.own))
      throw InputError(fmt::format("{} needs --{}, unless it is given a summary.", name, one.name));
  }
}

Summary Input::merged(DataOptions data, const Check& check, std::size_t count,
                      const std::function<Part(std::size_t)>& part) const {
  data.log_marginal = true;
  Summary whole(data);
  check(whole);
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) {
      whole.state().accumulator.reopen();  // frees the first part before the next is loaded
      whole.decay(decay);
    }
    const auto [summary, name] = part(i);
    try {
      const std::vector<Carried>& known = whole.state().accumulator.design().carried;
      for (const Carried& column : summary->state().accumulator.design().carried) {
        if (keeps_covariates && std::ranges::count(known, column.name, &Carried::name) == 0)
          throw InputError(
              fmt::format("the summary does not match: only it has {} among its --covariates.", quote(column.name)));
      }
      whole.merge(*summary, allow_repeats);
    } catch (const InputError& error) {
      throw InputError(prefix(name) + error.what());
    }
  }
  if (count == 1) whole.decay(decay);
  whole.compact();
  return whole;
}

std::span<const Verb::Entry> summary_verbs() {
  static constexpr auto kVerbs = std::to_array<Verb::Entry>({{"summarize", define_summarize}, {"merge", define_merge}});
  return kVerbs;
}

}  // namespace conjugo
