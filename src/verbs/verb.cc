#include "verbs/verb.h"

#include <fmt/format.h>

#include <utility>

#include "core/text.h"
#include "verbs/json_file.h"

namespace conjugo {

std::optional<OwnFamily> family_in_file(const std::string& name) {
  if (name.find_first_of("./") == std::string::npos) return std::nullopt;
  const std::optional<std::string> text = json_file_text(name);
  if (!text) throw InputError(fmt::format("cannot open the family file {}.", quote(name)));
  return OwnFamily::from_json(*text);
}

void Verb::family_flag(Flag::Use use) {
  flag("family", &data.family, "NAME",
       "The kind of data: one of those that `families` lists, or a .json file of your own formulas", use);
}

void Verb::base_flag() {
  flag("base", &base, "NAME|FORMULA",
       "The base measure: mean, canonical, volume, swapped, mu and others; or a density in x");
}

void Verb::threads_flag() {
  heading("The results");
  flag("threads", &results.threads, "N", "The default is every core; the results do not depend on it");
}

std::vector<std::string> Verb::load_files() {
  std::vector<std::string> paths;
  if (std::optional<OwnFamily> own = family_in_file(data.family)) {
    data.own = std::move(own);
    paths.push_back(data.family);
  }
  if (std::optional<std::string> text = prior.empty() ? std::nullopt : json_file_text(prior)) {
    prior_model = std::move(*text);
    paths.push_back(std::exchange(prior, ""));
  }
  return paths;
}

Answer Verb::answer(Fit fit) const {
  return {std::move(fit.groups),
          std::move(fit.account),
          std::move(fit.notices),
          wants_model && gives_model ? fit.model.to_json() : "",
          true,
          std::move(fit.first_rows)};
}

Answer Verb::answer_for(Input& input) {
  if (takes_summaries) complete_data(input);
  Answer result = run(input);
  result.notices.insert(result.notices.begin(), input.notices.begin(), input.notices.end());
  if (for_report) for_report->notices = result.notices;
  return result;
}

std::vector<Verb::Entry> all_verbs() {
  std::vector<Verb::Entry> entries;
  for (const auto part : {group_verbs(), decision_verbs(), summary_verbs(), query_verbs()})
    entries.insert(entries.end(), part.begin(), part.end());
  return entries;
}

Verb::Entry verb_named(std::string_view name) {
  const std::vector<Verb::Entry> entries = all_verbs();
  std::vector<std::string> names(entries.size());
  std::ranges::transform(entries, names.begin(), &Verb::Entry::name);
  return entries[choose(name, names, "there is no command")];
}

}  // namespace conjugo
