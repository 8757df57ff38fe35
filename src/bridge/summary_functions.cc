// What a host does with a summary, besides giving it to a verb.
#include <fcntl.h>

#include "api/state.h"
#include "api/stored_summary.h"
#include "bridge/host.h"
#include "core/text.h"
#include "verbs/summary_file.h"

namespace conjugo {
namespace {

// The library's own, or three functions of the host's.
Parquet parquet_in(const Value& value) {
  if (const auto* handle = value.get<Handle>()) return std::any_cast<Parquet>(handle->object);
  const auto run = [functions = read(value, As<Record>())](std::string_view name, const List& arguments) {
    return field<Callable>(functions, name)(arguments);
  };
  return {.metadata =
              [run](const Descriptor& file) {
                return read(run("metadata", {file.path()}), As<std::optional<std::string>>());
              },
          .read = [run](const Descriptor& file) { return std::get<Stream>(run("read", {file.path()}).held).take(); },
          .write = [run](const StoredSummary& summary,
                         const Descriptor& file) { run("write", {summary.table, summary.metadata, file.path()}); }};
}

// The rows are summarized apart first, so that a bad one changes nothing.
Value add_rows(const Record& arguments) {
  const Value& given = field_named(arguments, "summary");
  const std::shared_ptr<Summary> summary = summary_in(given);
  const double decay = field<std::optional<double>>(arguments, "decay").value_or(1);
  try {
    validate_decay(decay, *summary);
    const Summary batch = HostInput(arguments, false)
                              .summarize(
                                  summary->options(), [](const Summary& /*empty*/) {},
                                  field<std::optional<int>>(arguments, "threads").value_or(0));
    const Snapshot rows = batch.state().accumulator.snapshot();
    summary->state().accumulator.merge(rows, decay);
    summary->state().has_new_rows |= rows.groups() > 0;
  } catch (const InputError& error) {
    throw InputError(in_keywords(error.what(), Verb(verb_named("merge"))));
  }
  return given.get<Bytes>() == nullptr ? Value() : summary_value(summary, true);
}

Value load(const std::string& path, const Value& parquet, std::optional<bool> as_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + quote(path));
  return summary_value(std::make_shared<Summary>(load_summary(file, path, parquet_in(parquet))),
                       as_bytes.value_or(false));
}

Value save(const Value& summary, const std::string& path, const Value& parquet) {
  SummaryOutput(path, {}, parquet_in(parquet)).write(*summary_in(summary));
  return {};
}

}  // namespace

void add_summary_functions(Functions& functions) {
  functions.add("summary_add", add_rows);
  functions.add("summary_load", "path parquet packed", load);
  functions.add("summary_save", "summary path parquet", save);
  functions.add(
      "summary_info", "summary",
      +[](const Value& summary) { return from_json_text(metadata_of(*summary_in(summary))); });
  functions.add("summary_table", "summary", +[](const Value& summary) { return summary_in(summary)->stored().table; });
  functions.add(
      "summary_pack", "summary", +[](const Value& summary) { return summary_value(summary_in(summary), true); });
  functions.add("summary_unpack", "bytes", +[](const Value& bytes) { return summary_value(summary_in(bytes), false); });
}

}  // namespace conjugo
