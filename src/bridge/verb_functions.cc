// The verbs, with flags as named values and a host's frame as their table.
#include <fmt/ranges.h>

#include "api/state.h"
#include "bridge/functions.h"
#include "conjugo/report.h"
#include "core/output_file.h"
#include "core/text.h"
#include "verbs/verb.h"

namespace conjugo {
namespace {

using Names = std::vector<std::string>;

std::string keyword_of(std::string_view flag) {
  std::string keyword(flag);
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

// As it would be typed: 0.28:0:0.96 for a point, and a=2,b=6 for named values.
std::string spelled(const Value& value) {
  if (const auto* text = value.get<std::string>()) return *text;
  if (const auto* truth = value.get<bool>()) return *truth ? "on" : "off";
  Names parts;
  if (const auto* record = value.get<Record>()) {
    for (const Field& one : *record) parts.push_back(one.name + "=" + spelled(one.value));
    return fmt::to_string(fmt::join(parts, ","));
  }
  try {
    return fmt::to_string(fmt::join(read(value, As<Point>()), ":"));
  } catch (const Misread&) {
    throw Misread("must be one name or number");
  }
}

// One text is split at its commas, as on the command line, unless a column has that very name.
Names spelled_list(const Value& value, const Names& columns) {
  if (const auto* text = value.get<std::string>(); text != nullptr && std::ranges::count(columns, *text) == 0) {
    const std::vector<std::string_view> parts = split(*text, ',');
    return {parts.begin(), parts.end()};
  }
  Names items;
  if (const auto* record = value.get<Record>()) {
    for (const Field& one : *record) items.push_back(spelled(Record{one}));
    return items;
  }
  std::ranges::transform(elements_of(value), std::back_inserter(items), spelled);
  return items;
}

void assign(Verb& verb, const Flag& flag, const Value& value, const Names& columns) {
  const auto* record = value.get<Record>();
  if (record != nullptr && flag.name == "family") {
    verb.data.own = read(value, As<OwnFamily>());
  } else if (record != nullptr && flag.name == "prior" && !field_named(*record, "format").is_null()) {
    verb.prior_model = to_json_text(value);
  } else {
    const auto into = [&]<class T>(T* target) {
      if constexpr (std::is_same_v<T, std::string>) {
        *target = spelled(value);
      } else if constexpr (std::is_same_v<T, Names>) {
        *target = spelled_list(value, columns);
      } else {
        *target = read(value, As<T>());
      }
    };
    std::visit(into, flag.target);
  }
}

void assign_all(Verb& verb, const Record& options, const Names& columns) {
  Names keywords;
  for (const Flag& flag : verb.flags) keywords.push_back(keyword_of(flag.name));
  for (const auto& [name, value] : options) {
    const Flag& flag = verb.flags[choose(name, keywords, fmt::format("{} has no option", keyword_of(verb.name)))];
    try {
      if (!value.is_null()) assign(verb, flag, value, columns);
    } catch (const Misread& error) {
      error.name(name);
    }
  }
  for (const Flag& flag : verb.flags) {
    if (flag.use >= Flag::kRequired && field_named(options, keyword_of(flag.name)).is_null())
      throw InputError(fmt::format("{} needs --{}.", keyword_of(verb.name), flag.name));
  }
  if (holds_callable(options)) verb.results.threads = 1;
}

// Messages name --size-trend where the user wrote `size_trend`.
std::string in_keywords(std::string text, const Verb& verb) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz-";
  for (std::size_t at = 0; (at = text.find("--", at)) != std::string::npos; at += 2) {
    const std::string name = text.substr(at + 2, text.find_first_not_of(kLetters, at + 2) - (at + 2));
    if ((at == 0 || text[at - 1] != '\'') && std::ranges::count(verb.flags, name, &Flag::name) > 0)
      text.replace(at, name.size() + 2, "`" + keyword_of(name) + "`");
  }
  return text;
}

// `select` is told which columns are wanted and whether each holds labels, and gives a stream of them. A frame, unlike
// a bare stream, has told their names.
class HostInput : public Input {
 public:
  HostInput(std::optional<Callable> select, std::optional<Names> columns)
      : select_(std::move(select)), columns_(std::move(columns)) {}

  Summary summarize(DataOptions data, const Check& check, int threads) override {
    data.first_rows = columns_.has_value();
    Summary summary(data);
    check(summary);
    summary.add(stream_of(summary.columns()), {.threads = threads});
    return summary;
  }

  Rows rows(const Names& columns, const Names& by, int threads) override {
    if (columns.empty()) return Rows({});
    Rows rows(columns, by);
    rows.add(stream_of(rows.columns()), {.threads = threads});
    return rows;
  }

 private:
  ArrowArrayStream stream_of(const std::vector<ColumnUse>& uses) const {
    if (!select_)
      throw InputError(fmt::format("there is no table in which to find the column {}.", quote(uses.at(0).name)));
    Record is_label;
    for (const ColumnUse& use : uses) {
      if (columns_) find_column(use.name, *columns_, "");
      is_label.push_back({use.name, use.is_label});
    }
    return std::get<Stream>((*select_)(List(1, is_label)).held).take();
  }

  std::optional<Callable> select_;
  std::optional<Names> columns_;
};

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
    HostInput input(field<std::optional<Callable>>(arguments, "select"), columns);
    Answer answer = verb.answer_for(input);
    if (report_file && verb.for_report) save(report_page(*verb.for_report), *report_file);
    if (model_file) save(answer.model, *model_file);
    for (std::string& notice : answer.notices) notice = in_keywords(notice, verb);
    const Names labels = columns ? labels_as_rows(answer, verb.data.by) : Names();
    return Record{{"table", std::move(answer.table)},
                  {"labels", list_of(labels)},
                  {"account", in_keywords(answer.account, verb)},
                  {"notices", list_of(answer.notices)},
                  {"model", std::move(answer.model)},
                  {"passed", answer.passed},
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

// For help pages.
Value describe_verb(const std::string& name) {
  Verb verb(verb_named(name));
  const Paths paths(verb);
  List options;
  for (const Flag& flag : verb.flags) {
    std::string help(flag.help);
    if (flag.use >= Flag::kRequired) help += ". Required";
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
  functions.add(
      "save_model", "model path", +[](const Value& model, const std::string& path) {
        OutputFile output(path, {});
        save(to_json_text(model), output);
        return Value();
      });
}

}  // namespace conjugo
