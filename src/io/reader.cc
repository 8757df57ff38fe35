// DuckDB's guesses at types corrupt data (007 becomes 7, a late 1.5 becomes 2), so every type here is stated: labels
// are text, and numbers are doubles or text.
#include "io/reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <vector>

#include "core/text.h"
#include "io/database.h"
#include "io/input_file.h"
#include "io/read_ahead.h"

namespace conjugo {
namespace {

// DuckDB parses a large CSV's numbers faster than we can take them as text. It cannot skip NA without also erasing the
// label NA, though, so such a file is read again as text when it meets one.
constexpr std::int64_t kLargeFile = std::int64_t{1} << 22;

constexpr std::size_t kMostListElements = 100'000;  // far past any limit, which the library then names

// The first part of DuckDB's message, on one line, without its advice about options that our users do not have.
std::string explain(const InputFile& input, std::string message) {
  if (message.starts_with(prefix(input.name))) message.erase(0, prefix(input.name).size());
  const auto mentions = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  if (mentions("Error when sniffing") || mentions("state machine")) {
    message =
        "this does not read as CSV, Parquet or JSON Lines. Text must be UTF-8, with one kind of line end, and every "
        "quote closed.";
  }
  const bool not_utf8 = mentions("not utf-8");
  message.erase(std::min({message.find("\nPossible"), message.find("\n\n"), message.size()}));
  std::string joined;
  for (const auto line : std::views::split(message, '\n')) {
    const std::string_view text(line.begin(), line.end());
    const std::string_view echo = "Original Line: ";
    joined +=
        (joined.empty() ? "" : "; ") + (text.starts_with(echo) ? quote(text.substr(echo.size())) : std::string(text));
  }
  message = joined;
  if (const auto at = message.find(input.file.path()); at != std::string::npos)
    message.replace(at, input.file.path().size(), input.name);
  if (const std::string_view kind = "Invalid Input Error: "; message.starts_with(kind)) message.erase(0, kind.size());
  return prefix(input.name) + printable(message) + (not_utf8 ? " Save it as UTF-8." : "");
}

std::string csv_columns(const std::vector<std::string_view>& types) {
  std::vector<std::string> columns;
  columns.reserve(types.size());
  for (const std::string_view type : types) columns.push_back(fmt::format("c{}: '{}'", columns.size(), type));
  return fmt::format("columns = {{{}}}", fmt::join(columns, ", "));
}

// DuckDB finds the separator. Left to itself it would also guess at quotes, comments and rows to skip, from a sample.
std::string csv_query(Database& database, const InputFile& input, const std::vector<ColumnUse>& uses, bool as_doubles) {
  const std::string common = fmt::format(
      R"('{}', compression = '{}', quote = '"', escape = '"', comment = '', skip = 0, buffer_size = 2100000)",
      input.file.path(), input.compression);
  const auto dialect = database.rows(
      fmt::format("SELECT Delimiter, len(Columns)::VARCHAR FROM sniff_csv({}, header = true, all_varchar = true, "
                  "ignore_errors = true, sample_size = 1000)",
                  common));
  const std::string source =
      fmt::format("read_csv({}, auto_detect = false, delim = {}", common, sql_text(dialect.at(0)[0]));
  std::vector<std::string_view> types(std::stoul(dialect[0][1]), "VARCHAR");

  // The header is read as a row, because DuckDB renames a repeated name.
  auto header =
      database.rows(fmt::format("FROM {}, header = false, parallel = false, {}) LIMIT 1", source, csv_columns(types)));
  if (header.empty()) throw InputError("it has no header.");
  for (std::string& name : header[0]) name = std::string(trim(name));

  std::vector<std::string> selected;
  for (const auto& [name, is_label] : uses) {
    const std::size_t index = find_column(name, header[0], "");
    if (as_doubles && !is_label) types[index] = "DOUBLE";
    selected.push_back(fmt::format("c{} AS {}", index, sql_name(name)));
  }
  return fmt::format("SELECT {} FROM {}, header = true, {})", fmt::join(selected, ", "), source, csv_columns(types));
}

bool is_numeric(std::string_view type) {
  return type == "DOUBLE" || type == "FLOAT" || type == "BOOLEAN" || type.ends_with("INT") ||
         type.ends_with("INTEGER") || (type.starts_with("DECIMAL") && type.ends_with(')'));
}

struct ListColumn {
  std::string name;
  std::vector<std::string> elements;
};

// Parquet and JSON Lines name their own columns.
struct TypedFile {
  bool parquet;
  std::string source;
  std::vector<std::string> names;
  std::vector<std::string> types;

  TypedFile(Database& database, const InputFile& input)
      : parquet(input.format == Format::kParquet),
        source(parquet ? fmt::format("read_parquet('{}'", input.file.path())
                       : fmt::format("read_json('{}', compression = '{}', records = true", input.file.path(),
                                     input.compression)) {
    for (const auto& row :
         database.rows(fmt::format("SELECT column_name, column_type FROM (DESCRIBE FROM {}{}))", source,
                                   parquet ? "" : ", maximum_depth = 1, map_inference_threshold = -1"))) {
      names.push_back(row[0]);
      types.push_back(row[1]);
    }
  }

  const std::string& type_of(const std::string& name) const { return types[find_column(name, names, "")]; }

  // The first list that is not null sets the length.
  ListColumn as_list(Database& database, const std::string& name) const {
    ListColumn list{name};
    if (!parquet || !type_of(name).ends_with(']')) return list;
    const auto first = database.rows(
        fmt::format("SELECT len({0})::VARCHAR FROM {1}) WHERE {0} IS NOT NULL LIMIT 1", sql_name(name), source));
    const std::size_t length = first.empty() ? 0 : std::stoul(first[0][0]);
    if (length == 0) throw InputError(fmt::format("the first list in column {} is empty.", quote(name)));
    for (std::size_t j = 1; j <= std::min(length, kMostListElements); ++j)
      list.elements.push_back(fmt::format("{}_{}", name, j));
    return list;
  }

  std::string query(const std::vector<ColumnUse>& uses, const ListColumn& list) const {
    std::vector<std::string> selected;
    std::vector<std::string> as_text;
    selected.reserve(uses.size());
    for (const std::string& element : list.elements) {
      selected.push_back(
          fmt::format("CAST({}[{}] AS DOUBLE) AS {}", sql_name(list.name), selected.size() + 1, sql_name(element)));
    }
    for (const auto& [name, is_label] : uses) {
      if (std::ranges::count(list.elements, name) > 0) continue;
      const bool numeric = is_numeric(type_of(name)) && parquet && !is_label;
      selected.push_back(fmt::format("CAST({0} AS {1}) AS {0}", sql_name(name), numeric ? "DOUBLE" : "VARCHAR"));
      as_text.push_back(sql_name(name) + ": 'VARCHAR'");
    }
    const std::string same_length =
        fmt::format(" WHERE CASE WHEN len({0}) <> {1} THEN error({2} || len({0}) || '.') ELSE true END",
                    sql_name(list.name), list.elements.size(),
                    sql_text(fmt::format("the lists in column {} must all have {} elements, and one has ",
                                         quote(list.name), list.elements.size())));
    return fmt::format("SELECT {} FROM {}{}){}", fmt::join(selected, ", "), source,
                       parquet ? "" : fmt::format(", columns = {{{}}}", fmt::join(as_text, ", ")),
                       list.elements.empty() ? "" : same_length);
  }
};

ListColumn find_list(Database& database, const InputFile& input, const DataOptions& data) {
  if (input.format != Format::kParquet || data.value.size() != 1) return {};
  try {
    return TypedFile(database, input).as_list(database, data.value[0]);
  } catch (const InputError& error) {
    throw InputError(explain(input, error.what()));
  }
}

// `make` gives an empty `Summary` or `Rows`, once the first file has been looked at.
template <class Look, class Make>
auto read_into(std::span<const std::string> paths, const std::string& format, ReadOptions options, Look look,
               Make make) {
  Database database(std::max(options.threads, 0));
  std::vector<std::unique_ptr<InputFile>> inputs(paths.size());
  inputs[0] = std::make_unique<InputFile>(paths[0], format);
  const ListColumn list = look(database, *inputs[0]);
  auto sink = make();
  const std::vector<ColumnUse> uses = sink.columns();
  bool try_doubles = true;
  for (std::size_t i = 0; i < paths.size();) {
    if (!inputs[i]) inputs[i] = std::make_unique<InputFile>(paths[i], format);
    const InputFile& input = *inputs[i];
    const bool as_doubles = try_doubles && input.format == Format::kCsv && input.bytes >= kLargeFile;
    options.source = input.name;
    options.guarded_labels = input.format == Format::kCsv;
    options.typed = input.format == Format::kParquet;
    try {
      // DuckDB's own buffer is so small that it parses on one core. CSV is the slower side, and must never wait.
      const ArrowArrayStream rows = input.format == Format::kCsv
                                        ? database.stream(csv_query(database, input, uses, as_doubles), 96)
                                        : database.stream(TypedFile(database, input).query(uses, list), 24);
      sink.add(options.threads == 1 ? rows : read_ahead(rows), options);
    } catch (const InputError& error) {
      if (!as_doubles) throw InputError(explain(input, error.what()));
      sink = make();
      try_doubles = false;
      i = 0;
      continue;
    }
    // A pipe cannot be opened twice. Files are closed, as there may be thousands.
    if (!input.spooled) inputs[i].reset();
    ++i;
  }
  return sink;
}

}  // namespace

Summary summarize_files(std::span<const std::string> paths, const std::string& format, DataOptions data,
                        const std::function<void(const Summary&)>& check, const ReadOptions& options) {
  const auto look = [&](Database& database, const InputFile& input) {
    ListColumn list = find_list(database, input, data);
    if (!list.elements.empty()) data.value = list.elements;
    return list;
  };
  return read_into(paths, format, options, look, [&] {
    Summary summary(data);
    check(summary);
    return summary;
  });
}

Rows read_files(std::span<const std::string> paths, const std::string& format, const std::vector<std::string>& numbers,
                const std::vector<std::string>& by, const ReadOptions& options) {
  return read_into(
      paths, format, options, [](Database& /*database*/, const InputFile& /*first*/) { return ListColumn(); },
      [&] { return Rows(numbers, by); });
}

}  // namespace conjugo
