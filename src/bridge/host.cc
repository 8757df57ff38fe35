#include "bridge/host.h"

#include <fmt/ranges.h>

#include "api/stored_summary.h"
#include "core/text.h"

namespace conjugo {
namespace {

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
        if (flag.name == "covariates" && target->empty()) *target = {""};  // none, whatever a summary has
      } else {
        *target = read(value, As<T>());
      }
    };
    std::visit(into, flag.target);
  }
}

}  // namespace

std::string keyword_of(std::string_view flag) {
  std::string keyword(flag);
  std::ranges::replace(keyword, '-', '_');
  return keyword;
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

std::string in_keywords(std::string text, const Verb& verb) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz-";
  for (std::size_t at = 0; (at = text.find("--", at)) != std::string::npos; at += 2) {
    const std::string name = text.substr(at + 2, text.find_first_not_of(kLetters, at + 2) - (at + 2));
    if ((at == 0 || text[at - 1] != '\'') && std::ranges::count(verb.flags, name, &Flag::name) > 0)
      text.replace(at, name.size() + 2, "`" + keyword_of(name) + "`");
  }
  return text;
}

std::shared_ptr<Summary> summary_in(const Value& value) {
  if (const auto* bytes = value.get<Bytes>()) return std::make_shared<Summary>(unpacked(bytes->view));
  const auto* handle = value.get<Handle>();
  const auto* summary = handle == nullptr ? nullptr : std::any_cast<std::shared_ptr<Summary>>(&handle->object);
  if (summary == nullptr) throw InputError("a summary is needed here.");
  return *summary;
}

Value summary_value(const std::shared_ptr<Summary>& summary, bool as_bytes) {
  if (!summary) return {};
  return as_bytes ? Value(Bytes::of(packed(*summary))) : Value(Handle{summary});
}

HostInput::HostInput(const Record& arguments, bool wants_first_rows)
    : select_(field<std::optional<Callable>>(arguments, "select")),
      columns_(field<std::optional<Names>>(arguments, "columns")),
      wants_first_rows_(wants_first_rows) {
  if (const Value& summaries = field_named(arguments, "summaries"); !summaries.is_null())
    std::ranges::transform(elements_of(summaries), std::back_inserter(summaries_), summary_in);
}

std::optional<DataOptions> HostInput::stored_options() {
  if (summaries_.empty()) return std::nullopt;
  return summaries_[0]->options();
}

Summary HostInput::summarize(DataOptions data, const Check& check, int threads) {
  if (!summaries_.empty()) {
    return merged(data, check, summaries_.size(), [&](std::size_t i) {
      return Part(summaries_[i], summaries_.size() > 1 ? fmt::format("summary {}", i + 1) : "");
    });
  }
  data.first_rows = wants_first_rows_ && columns_.has_value();
  Summary summary(data);
  check(summary);
  summary.add(stream_of(summary.columns()), {.threads = threads});
  summary.decay(decay);
  return summary;
}

Rows HostInput::rows(const Names& columns, const Names& by, int threads) {
  if (columns.empty()) return Rows({});
  if (!summaries_.empty()) throw InputError("this needs the rows, and a summary no longer has them.");
  Rows rows(columns, by);
  rows.add(stream_of(rows.columns()), {.threads = threads});
  return rows;
}

ArrowArrayStream HostInput::stream_of(const std::vector<ColumnUse>& uses) const {
  if (!select_)
    throw InputError(fmt::format("there is no table in which to find the column {}.", quote(uses.at(0).name)));
  Record is_label;
  for (const ColumnUse& use : uses) {
    if (columns_) find_column(use.name, *columns_, "");
    is_label.push_back({use.name, use.is_label});
  }
  return std::get<Stream>((*select_)(List(1, is_label)).held).take();
}

}  // namespace conjugo
