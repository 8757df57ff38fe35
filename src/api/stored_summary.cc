#include "api/stored_summary.h"

#include <fmt/format.h>

#include "api/columns.h"
#include "api/settings.h"
#include "api/state.h"
#include "core/hash.h"
#include "core/json.h"

namespace conjugo {
namespace {

constexpr const char* kKind = "summary's metadata";
constexpr const char* kDamaged = "the summary is damaged: it does not match its checksum.";

// Far enough below the limit of the type that merging can add them.
std::int64_t count_in(const Json& json, const char* key) {
  const Json& count = json.at(key);
  if (!count.is_number_unsigned() || count.get<std::uint64_t>() >> 53 != 0)
    throw InputError(fmt::format("the summary is damaged: its '{}' is not a count.", key));
  return count;
}

// Of the metadata's other keys, written without spaces, and of the table.
std::string checksum_of(Json head, const Snapshot& snapshot) {
  head.erase("checksum");
  return fmt::format("{:016x}", hash_text(digest_of(snapshot), head.dump()));
}

std::string metadata_of(const Summary& summary, const Snapshot& snapshot) {
  const DataOptions& options = summary.options();
  const Design& design = summary.state().accumulator.design();
  if (options.own && options.own->json.empty())
    throw InputError("a summary cannot be stored with a family made of functions. Define the family by formulas.");
  if (!design.log_marginal || design.unobserved || design.keyed == options.by.empty() || !options.estimates.empty())
    throw InputError("a summary can be stored only with log_marginal on, and no one_group, estimates or draws.");
  Json settings = Json::object();
  for (const auto& [name, setting] : kListSettings) settings[name] = options.*setting;
  for (const auto& [name, setting] : kPrecisionSettings) settings[name] = options.*setting;
  settings["weight"] = options.weight;
  Json head{{"format", kSummaryFormat},
            {"family", design.family->info().name},
            {"family_definition", options.own ? options.own->json : ""},
            {"units", options.units},
            {"settings", settings},
            {"groups", snapshot.groups()},
            {"rows", snapshot.rows.used},
            {"rows_skipped", snapshot.rows.skipped},
            {"discounted", snapshot.rows.discounted},
            {"left_out_total", snapshot.rows.left_out_total},
            {"parts", summary.state().parts()}};
  head["checksum"] = checksum_of(head, snapshot);
  return head.dump();
}

// read(design, counts) gives the groups.
template <class Read>
Summary restored(std::string_view metadata, Read read) {
  const SummaryHead head = head_of(metadata);
  Summary summary(head.options);
  Summary::State& state = summary.state();
  state.known_parts = head.parts;
  state.accumulator.merge(read_json(metadata, kKind, [&](const Json& json) {
    const RowCounts rows{count_in(json, "rows"), count_in(json, "rows_skipped"), json.at("left_out_total"),
                         json.at("discounted")};
    Snapshot snapshot = read(state.accumulator.design(), rows);
    if (json.at("checksum") != checksum_of(json, snapshot)) throw InputError(kDamaged);
    return snapshot;
  }));
  return summary;
}

struct Packed {
  std::string metadata;
  Snapshot snapshot;
};

void fields(Archive& archive, Packed& packed) {
  archive(packed.metadata);
  if (archive.is_reading()) head_of(packed.metadata);  // a newer format may lay out the rest differently
  archive(packed.snapshot);
}

}  // namespace

SummaryHead head_of(std::string_view metadata) {
  return read_json(metadata, kKind, [](const Json& json) {
    if (const std::int64_t format = count_in(json, "format"); format != kSummaryFormat)
      throw InputError(fmt::format("the summary has format {}, and this conjugo reads format {}. {}", format,
                                   kSummaryFormat,
                                   format > kSummaryFormat ? "It needs a newer conjugo." : "It is damaged."));
    SummaryHead head{{.family = json.at("family"), .units = json.at("units")}, json.at("parts")};
    if (const std::string definition = json.at("family_definition"); !definition.empty())
      head.options.own = OwnFamily::from_json(definition);
    const Json& settings = json.at("settings");
    for (const auto& [name, setting] : kListSettings) settings.at(name).get_to(head.options.*setting);
    for (const auto& [name, setting] : kPrecisionSettings) settings.at(name).get_to(head.options.*setting);
    settings.at("weight").get_to(head.options.weight);
    try {
      Summary{head.options};
    } catch (const InputError& error) {
      throw InputError(fmt::format("the summary's settings are damaged: {}", error.what()));
    }
    return head;
  });
}

std::string metadata_of(const Summary& summary) { return metadata_of(summary, summary.state().accumulator.snapshot()); }

StoredSummary Summary::stored() const {
  const Snapshot snapshot = state_->accumulator.snapshot();
  const std::string metadata = metadata_of(*this, snapshot);
  Table table{state_columns(snapshot)};
  put_first(carried_columns(snapshot, state_->accumulator.design()), table);
  put_first(snapshot.labels, table);
  return {table, metadata};
}

Summary Summary::from_stored(std::string_view metadata, ArrowArrayStream table) {
  Owned stream(table);
  return restored(metadata, [&](const Design& design, RowCounts rows) {
    try {
      return read_snapshot(stream, design, rows);
    } catch (const InputError& error) {
      throw InputError(fmt::format("the summary is damaged: {}", error.what()));
    }
  });
}

// The bytes end with their hash, so that nothing is read from damaged ones.
std::string packed(const Summary& summary) {
  const Snapshot snapshot = summary.state().accumulator.snapshot();
  std::string bytes = Archive::write(Packed{metadata_of(summary, snapshot), snapshot});
  bytes += Archive::write(hash_text(0, bytes));
  return bytes;
}

Summary unpacked(std::string_view bytes) {
  const std::string_view body = bytes.substr(0, bytes.size() - sizeof(std::uint64_t));
  if (bytes.substr(body.size()) != Archive::write(hash_text(0, body))) throw InputError(kDamaged);
  const auto contents = Archive::read<Packed>(body);
  return restored(contents.metadata, [&](const Design& /*design*/, RowCounts /*rows*/) { return contents.snapshot; });
}

}  // namespace conjugo
