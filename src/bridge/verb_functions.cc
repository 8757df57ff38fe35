// The verbs, with flags as named values and a host's frame as their table.
#include <fmt/format.h>

#include "api/state.h"
#include "bridge/host.h"
#include "conjugo/report.h"
#include "core/output_file.h"
#include "core/text.h"
#include "verbs/json_file.h"

namespace conjugo {
namespace {

// The host has the labels already, in types of its own, so each group column becomes the rows to take them from.
Names labels_as_rows(Answer& answer, const Names& by) {
  if (answer.first_rows.empty()) return {};
  const auto rows = std::make_shared<const std::vector<std::int64_t>>(std::move(answer.first_rows));
  for (Column& label : std::span(answer.table.columns).first(by.size())) label = {label.name, Integers(*rows), rows};
  return by;
}

void save(const std::string& text, OutputFile& output) {
  write_all(output.file().number(), text);
  output.commit();
}

// A host has no use for the other flags about files.
struct Paths {
  std::string model;
  std::string report;

  explicit Paths(Verb& verb) {
    if (verb.gives_model) verb.flag("model", &model, "FILE", "Also write the model to this JSON file");
    if (verb.gives_report) verb.flag("report", &report, "FILE", "Also write a report with charts to this HTML file");
  }
};

// Each by its name, and a page of those that are `wanted`: all, if none is.
Record charts_of(const Fit& fit, const Names& wanted) {
  const std::vector<Chart> all = charts(fit);
  Names names(all.size());
  std::ranges::transform(all, names.begin(), &Chart::name);
  std::vector<Chart> kept;
  Record specifications;
  for (const std::string& name : wanted.empty() ? names : wanted) {
    kept.push_back(all[choose(name, names, "this fit has no chart")]);
    specifications.push_back({name, kept.back().specification});
  }
  return {{"specifications", specifications}, {"html", charts_page(kept)}};
}

Value run_verb(const Record& arguments) {
  Verb verb(verb_named(field<std::string>(arguments, "verb")));
  const auto columns = field<std::optional<Names>>(arguments, "columns");
  const auto wanted_charts = field<std::optional<Names>>(arguments, "charts");
  if (wanted_charts && !verb.gives_report) throw InputError(fmt::format("{} has no charts.", verb.name));
  const auto paths = std::make_unique<Paths>(verb);
  verb.wants_model = true;
  try {
    assign_all(verb, field<Record>(arguments, "options"), columns.value_or(Names()));
    Names keep = verb.load_files();
    std::optional<OutputFile> model_file;
    std::optional<OutputFile> report_file;
    if (!paths->model.empty()) {
      model_file.emplace(paths->model, keep);
      keep.push_back(paths->model);
    }
    if (!paths->report.empty()) report_file.emplace(paths->report, keep);
    verb.wants_report = report_file || wanted_charts;
    HostInput input(arguments, !verb.gives_summary);
    Answer answer = verb.answer_for(input);
    if (report_file && verb.for_report) save(report_page(*verb.for_report), *report_file);
    if (model_file) save(answer.model, *model_file);
    for (std::string& notice : answer.notices) notice = in_keywords(notice, verb);
    const Names labels = columns ? labels_as_rows(answer, verb.data.by) : Names();
    return Record{
        {"table", std::move(answer.table)},
        {"labels", list_of(labels)},
        {"account", in_keywords(answer.account, verb)},
        {"notices", list_of(answer.notices)},
        {"model", std::move(answer.model)},
        {"passed", answer.passed},
        {"summary", summary_value(verb.summary, field<std::optional<bool>>(arguments, "packed").value_or(false))},
        {"charts", wanted_charts && verb.for_report ? charts_of(*verb.for_report, *wanted_charts) : Value()}};
  } catch (const InputError& error) {
    throw InputError(in_keywords(error.what(), verb));
  }
}

// Each as an angle of the family's whole circle, so that an orientation is doubled.
Array to_radians(Point angles, const std::string& family, const std::string& units) {
  const Summary summary({.family = family, .value = {"angle"}, .precision = "1", .units = units});
  for (double& angle : angles) angle = summary.state().accumulator.design().to_radians({angle})[0];
  return angles;
}

Value load_model(const std::string& path) {
  const std::optional<std::string> text = json_file_text(path);
  if (!text) throw std::system_error(errno, std::generic_category(), "cannot open " + quote(path));
  return from_json_text(*text);
}

// For help pages.
Value describe_verb(const std::string& name) {
  Verb verb(verb_named(name));
  const Paths paths(verb);
  List options;
  for (const Flag& flag : verb.flags) {
    std::string help(flag.help);
    if (flag.use >= Flag::kRequired) help += ". Required";
    if (flag.use == Flag::kUnlessSummary) help += ". Required, unless the table is a summary";
    if (flag.use == Flag::kShowsDefault) {
      const auto* const* text = std::get_if<std::string*>(&flag.target);
      help += ". The default is " + (text != nullptr ? **text : fmt::to_string(*std::get<double*>(flag.target)));
    }
    options.emplace_back(Record{{"name", keyword_of(flag.name)}, {"help", help + "."}});
  }
  return options;
}

}  // namespace

void add_verb_functions(Functions& functions) {
  functions.add("verb", run_verb);
  functions.add("describe_verb", "verb", describe_verb);
  functions.add(
      "verb_names", "", +[] {
        List names;
        for (const Verb::Entry& entry : all_verbs()) names.emplace_back(std::string(entry.name));
        return names;
      });
  functions.add("to_radians", "angles family units", to_radians);
  functions.add("parse_model", "text", +[](const std::string& text) { return from_json_text(text); });
  functions.add("load_model", "path", load_model);
  functions.add(
      "save_model", "model path", +[](const Value& model, const std::string& path) {
        OutputFile output(path, {});
        save(to_json_text(model), output);
        return Value();
      });
}

}  // namespace conjugo
