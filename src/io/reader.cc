#include "io/reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <vector>

#include "core/parallel.h"
#include "core/text.h"
#include "io/csv_query.h"
#include "io/duckdb.h"
#include "io/read_ahead.h"
#include "io/text_file.h"
#include "io/workbook.h"

namespace conjugo {
namespace {

constexpr std::size_t kMostListElements = 100'000;  // far past any limit, which the library then names
constexpr std::size_t kLongestReason = 200;

// With less DuckDB reads on one core, and with more the first rows wait until all of it is full.
constexpr int kMegabytesAhead = 16;

// DuckDB's message on one line, without its advice about options that our users do not have.
std::string explain(const InputFile& input, std::string message) {
  if (message.starts_with(prefix(input.name))) message.erase(0, prefix(input.name).size());
  const auto mentions = [&](std::string_view words) { return message.contains(words); };
  if (mentions("Error when sniffing") || mentions("state machine")) {
    message =
        "this does not read as CSV, Parquet or JSON Lines. Every quote must be closed, and compressed text must be "
        "UTF-8 with one kind of line end.";
  }
  if (mentions("maximum_object_size")) message = "a record is longer than the limit of 16 MB.";
  const std::string_view advice = mentions("not utf-8") ? " Save it as UTF-8." : "";
  const bool is_too_long = mentions("Maximum line size");
  // The line that it echoes may hold any number of line ends, and the reason comes after.
  constexpr std::string_view kEcho = "\nOriginal Line: ";
  message.erase(std::min(message.find("\nPossible"), message.size()));
  if (const std::size_t echo = message.find(kEcho); echo != std::string::npos) {
    message.erase(message.find_last_not_of('\n') + 1);
    const std::size_t reason = message.rfind('\n');
    message = fmt::format("{}; {}; {}", message.substr(0, echo),
                          quote(message.substr(echo + kEcho.size(), reason - echo - kEcho.size())),
                          is_too_long ? "the row is longer than the limit of 2 MB, or a quote in it is never closed."
                                      : message.substr(reason + 1, kLongestReason));
  }
  message.erase(std::min(message.find("\n\n"), message.size()));
  if (const auto at = message.find(input.file.path()); at != std::string::npos)
    message.replace(at, input.file.path().size(), input.name);
  if (const std::string_view kind = "Invalid Input Error: "; message.starts_with(kind)) message.erase(0, kind.size());
  return prefix(input.name) + printable(message) + std::string(advice);
}

std::string_view read_as(std::string_view type) {
  if (type == "BOOLEAN") return type;
  const bool is_numeric = type == "DOUBLE" || type == "FLOAT" || type.ends_with("INT") || type.ends_with("INTEGER") ||
                          (type.starts_with("DECIMAL") && type.ends_with(')'));
  return is_numeric ? "DOUBLE" : "VARCHAR";
}

std::string element_name(std::string_view list, std::size_t place) { return fmt::format("{}_{}", list, place); }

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
    // DuckDB's own look at JSON overflows the stack on deep nesting, and takes quadratic time in the keys.
    const std::string columns =
        parquet ? fmt::format("SELECT column_name, column_type FROM (DESCRIBE FROM {}))", source)
                : fmt::format(
                      "SELECT DISTINCT unnest(json_keys(json)), 'VARCHAR' FROM (FROM read_json_objects('{}', "
                      "compression = '{}', format = 'auto') LIMIT 20000) ORDER BY 1",
                      input.file.path(), input.compression);
    for (const auto& row : database.rows(columns)) {
      names.push_back(row[0]);
      types.push_back(row[1]);
    }
    if (names.empty()) throw InputError("it has no record with named values, such as {\"cases\": 3}.");
  }

  const std::string& type_of(const std::string& name) const { return types[find_column_like(name, names)]; }
  std::string column(const std::string& name) const { return sql_name(names[find_column_like(name, names)]); }

  bool has_list(const std::string& name) const {
    return parquet && !columns_like(name, names).empty() && type_of(name).ends_with(']');
  }

  // The elements of a list column, by the first list that is not null; or else the column itself.
  std::vector<std::string> spread(Database& database, const std::string& name) const {
    if (!has_list(name)) return {name};
    const auto first = database.rows(
        fmt::format("SELECT len({0})::VARCHAR FROM {1}) WHERE {0} IS NOT NULL LIMIT 1", column(name), source));
    const std::size_t length = first.empty() ? 0 : std::stoul(first[0][0]);
    if (length == 0) throw InputError(fmt::format("the first list in column {} is empty.", quote(name)));
    std::vector<std::string> elements;
    for (std::size_t j = 1; j <= std::min(length, kMostListElements); ++j) elements.push_back(element_name(name, j));
    return elements;
  }

  // The list column NAME, if the values are NAME_1, NAME_2 and so on and the file has it.
  std::optional<std::string> list_of(const std::vector<std::string>& values) const {
    if (values.empty() || !values[0].ends_with("_1")) return std::nullopt;
    const std::string list = values[0].substr(0, values[0].size() - 2);
    for (std::size_t j = 0; j < values.size(); ++j) {
      if (values[j] != element_name(list, j + 1)) return std::nullopt;
    }
    return has_list(list) ? std::optional(list) : std::nullopt;
  }

  std::string query(const std::vector<ColumnUse>& uses, const std::vector<std::string>& values) const {
    const std::optional<std::string> list = list_of(values);
    const std::string elements = list ? column(*list) : "";
    std::vector<std::string> selected;
    std::vector<std::string> as_text;
    for (std::size_t j = 0; list && j < values.size(); ++j)
      selected.push_back(fmt::format("CAST({}[{}] AS DOUBLE) AS {}", elements, j + 1, sql_name(values[j])));
    for (const auto& [name, is_label] : uses) {
      if (list && std::ranges::contains(values, name)) continue;
      const std::size_t place = find_column_like(name, names);
      const std::string_view type = parquet && !is_label ? read_as(types[place]) : "VARCHAR";
      selected.push_back(fmt::format("CAST({} AS {}) AS {}", sql_name(names[place]), type, sql_name(name)));
      as_text.push_back(sql_name(names[place]) + ": 'VARCHAR'");
    }
    std::string sql = fmt::format("SELECT {} FROM {}{})", fmt::join(selected, ", "), source,
                                  parquet ? "" : fmt::format(", columns = {{{}}}", fmt::join(as_text, ", ")));
    if (!list) return sql;
    return fmt::format("{0} WHERE CASE WHEN len({1}) <> {2} THEN error({3} || len({1}) || '.') ELSE true END", sql,
                       elements, values.size(),
                       sql_text(fmt::format("the lists in column {} must all have {} elements, and one has ",
                                            quote(*list), values.size())));
  }
};

// Opens the files as they are needed, and tries the fast ways to read them first.
class Reader {
 public:
  Reader(const InputFiles& files, ReadOptions options)
      : files_(files),
        options_(std::move(options)),
        decimal_(decimal_named(files.decimal)),
        inputs_(files.paths.size()),
        database_(started()) {}

  // The columns of `value`, where it is one column of lists.
  std::vector<std::string> spread(const std::vector<std::string>& value) {
    const InputFile& first = input(0);
    values_ = value;
    if (first.format == Format::kParquet && value.size() == 1)
      explaining(first, [&] { values_ = TypedFile(database_, first).spread(database_, value[0]); });
    return values_;
  }

  // `make` gives an empty `Summary` or `Rows`. Where a large file turns out to need more care, all is read again.
  template <class Make>
  auto read_into(Make make, std::vector<std::string>& notices) {
    auto sink = make();
    const std::vector<ColumnUse> uses = sink.columns();
    for (std::size_t i = 0; i < inputs_.size();) {
      InputFile& file = input(i);
      const bool can_retry = file.format == Format::kCsv && care_for(file) != Care::kAnyLines;
      bool is_read = false;
      explaining(file, [&] {
        try {
          const std::optional<ArrowArrayStream> rows = rows_of(file, uses, notices);
          if (rows) sink.add(options_.threads == 1 ? *rows : read_ahead(*rows), options_);
          is_read = rows.has_value();
        } catch (const InputError&) {
          // A double has lost the text that a message would quote.
          if (!can_retry || !(database_.has_failed() || care_ == Care::kDoubles)) throw;
        }
      });
      if (is_read) {
        if (!file.is_pipe) inputs_[i].reset();  // there may be thousands; but a pipe cannot be opened twice
        ++i;
        continue;
      }
      care_ = care_ == Care::kDoubles ? Care::kText : Care::kAnyLines;
      sink = make();
      notices.clear();
      i = 0;
    }
    return sink;
  }

 private:
  static std::optional<Decimal> decimal_named(const std::string& name) {
    const std::array<std::string, 2> marks{"point", "comma"};
    if (name.empty()) return std::nullopt;
    return static_cast<Decimal>(choose(name, marks, "there is no decimal mark"));
  }

  // Loading DuckDB takes as long as looking through the first 200 MB.
  Database started() {
    side_by_side([&] { input(0); }, [] { duckdb(); });
    return Database(std::max(options_.threads, 0));
  }

  static void explaining(const InputFile& file, const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError& error) {
      throw InputError(explain(file, error.what()));
    }
  }

  InputFile& input(std::size_t i) {
    if (inputs_[i]) return *inputs_[i];
    const auto pipe = files_.pipes.find(files_.paths[i]);
    inputs_[i] =
        pipe != files_.pipes.end() ? pipe->second : std::make_shared<InputFile>(files_.paths[i], files_.format);
    InputFile& file = *inputs_[i];
    explaining(file, [&] {
      decode(file);
      if (file.format == Format::kCsv && file.compression == kUncompressed)
        file.may_have_false_numbers = survey_text(file);
    });
    return file;
  }

  void decode(InputFile& file) const {
    if (file.format == Format::kWorkbook) return extract_sheet(file, files_.sheet);
    if (!files_.sheet.empty()) throw InputError("--sheet is for a workbook, and this is none.");
    if (file.format == Format::kParquet || file.is_normalised || !needs_decoding(file, files_.encoding)) return;
    if (file.compression != kUncompressed)
      throw InputError("--encoding is for text that is not compressed. Pipe it in through zcat or zstdcat.");
    normalise_text(file, files_.encoding);
  }

  Care care_for(const InputFile& file) const { return file.is_large() ? care_ : Care::kAnyLines; }

  std::optional<ArrowArrayStream> rows_of(InputFile& file, const std::vector<ColumnUse>& uses,
                                          std::vector<std::string>& notices) {
    options_.source = file.name;
    options_.guarded_labels = file.format == Format::kCsv;
    options_.typed = file.format == Format::kParquet;
    options_.decimal = decimal_.value_or(Decimal::kLikelyPoint);
    if (file.format != Format::kCsv)
      return database_.stream(TypedFile(database_, file).query(uses, values_), kMegabytesAhead);
    if (care_for(file) == Care::kAnyLines && !file.is_normalised && file.compression == kUncompressed)
      normalise_text(file, "");
    const std::optional<CsvQuery> query = csv_query(database_, file, uses, decimal_, care_for(file));
    if (!query) return std::nullopt;
    options_.decimal = query->decimal;
    for (const std::string& notice : query->notices) {
      if (std::ranges::count(notices, notice) == 0) notices.push_back(notice);
    }
    return database_.stream(query->sql, kMegabytesAhead);
  }

  const InputFiles& files_;
  ReadOptions options_;
  std::optional<Decimal> decimal_;
  std::vector<std::shared_ptr<InputFile>> inputs_;
  Database database_;
  std::vector<std::string> values_;
  Care care_ = Care::kDoubles;
};

}  // namespace

Summary summarize_files(const InputFiles& files, DataOptions data, const std::function<void(const Summary&)>& check,
                        const ReadOptions& options, std::vector<std::string>& notices) {
  Reader reader(files, options);
  data.value = reader.spread(data.value);
  const auto make = [&] {
    Summary summary(data);
    check(summary);
    return summary;
  };
  return reader.read_into(make, notices);
}

Rows read_files(const InputFiles& files, const std::vector<std::string>& numbers, const std::vector<std::string>& by,
                const ReadOptions& options, std::vector<std::string>& notices) {
  return Reader(files, options).read_into([&] { return Rows(numbers, by); }, notices);
}

}  // namespace conjugo
