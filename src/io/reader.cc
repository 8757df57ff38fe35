#include "io/reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <vector>

#include "core/text.h"
#include "io/csv_query.h"
#include "io/read_ahead.h"
#include "io/text_file.h"
#include "io/workbook.h"

namespace conjugo {
namespace {

constexpr std::size_t kMostListElements = 100'000;  // far past any limit, which the library then names

// The first part of DuckDB's message, on one line, without its advice about options that our users do not have.
std::string explain(const InputFile& input, std::string message) {
  if (message.starts_with(prefix(input.name))) message.erase(0, prefix(input.name).size());
  const auto mentions = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  if (mentions("Error when sniffing") || mentions("state machine")) {
    message =
        "this does not read as CSV, Parquet or JSON Lines. Every quote must be closed, and compressed text must be "
        "UTF-8 with one kind of line end.";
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

  const std::string& type_of(const std::string& name) const { return types[find_column_like(name, names)]; }
  std::string column(const std::string& name) const { return sql_name(names[find_column_like(name, names)]); }

  // The first list that is not null sets the length.
  ListColumn as_list(Database& database, const std::string& name) const {
    ListColumn list{name};
    if (!parquet || !type_of(name).ends_with(']')) return list;
    const auto first = database.rows(
        fmt::format("SELECT len({0})::VARCHAR FROM {1}) WHERE {0} IS NOT NULL LIMIT 1", column(name), source));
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
          fmt::format("CAST({}[{}] AS DOUBLE) AS {}", column(list.name), selected.size() + 1, sql_name(element)));
    }
    for (const auto& [name, is_label] : uses) {
      if (std::ranges::count(list.elements, name) > 0) continue;
      const bool numeric = is_numeric(type_of(name)) && parquet && !is_label;
      selected.push_back(
          fmt::format("CAST({} AS {}) AS {}", column(name), numeric ? "DOUBLE" : "VARCHAR", sql_name(name)));
      as_text.push_back(column(name) + ": 'VARCHAR'");
    }
    const std::string same_length =
        fmt::format(" WHERE CASE WHEN len({0}) <> {1} THEN error({2} || len({0}) || '.') ELSE true END",
                    list.elements.empty() ? "" : column(list.name), list.elements.size(),
                    sql_text(fmt::format("the lists in column {} must all have {} elements, and one has ",
                                         quote(list.name), list.elements.size())));
    return fmt::format("SELECT {} FROM {}{}){}", fmt::join(selected, ", "), source,
                       parquet ? "" : fmt::format(", columns = {{{}}}", fmt::join(as_text, ", ")),
                       list.elements.empty() ? "" : same_length);
  }
};

// Opens the files as they are needed, and tries the fast ways to read them first.
class Reader {
 public:
  Reader(const InputFiles& files, ReadOptions options)
      : files_(files),
        options_(std::move(options)),
        database_(std::max(options_.threads, 0)),
        inputs_(files.paths.size()) {
    const std::array<std::string, 2> marks{"point", "comma"};
    if (!files.decimal.empty())
      decimal_ = static_cast<Decimal>(choose(files.decimal, marks, "there is no decimal mark"));
  }

  // The columns of `value`, where it is one column of lists.
  std::vector<std::string> spread(const std::vector<std::string>& value) {
    const InputFile& first = input(0);
    if (first.format == Format::kParquet && value.size() == 1)
      explaining(first, [&] { list_ = TypedFile(database_, first).as_list(database_, value[0]); });
    return list_.elements.empty() ? value : list_.elements;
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
      if (file.format == Format::kWorkbook) return extract_sheet(file, files_.sheet);
      if (!files_.sheet.empty()) throw InputError("--sheet is for a workbook, and this is none.");
      if (file.format == Format::kParquet || !needs_decoding(file, files_.encoding)) return;
      if (file.compression != kUncompressed)
        throw InputError("--encoding is for text that is not compressed. Pipe it in through zcat or zstdcat.");
      normalise_text(file, files_.encoding);
    });
    return file;
  }

  Care care_for(const InputFile& file) const { return file.is_large() ? care_ : Care::kAnyLines; }

  // DuckDB's own buffer is so small that it parses on one core. CSV is the slower side, and must never wait.
  std::optional<ArrowArrayStream> rows_of(InputFile& file, const std::vector<ColumnUse>& uses,
                                          std::vector<std::string>& notices) {
    options_.source = file.name;
    options_.guarded_labels = file.format == Format::kCsv;
    options_.typed = file.format == Format::kParquet;
    options_.decimal = decimal_.value_or(Decimal::kLikelyPoint);
    if (file.format != Format::kCsv) return database_.stream(TypedFile(database_, file).query(uses, list_), 24);
    if (care_for(file) == Care::kAnyLines && !file.is_normalised && file.compression == kUncompressed)
      normalise_text(file, "");
    const std::optional<CsvQuery> query = csv_query(database_, file, uses, decimal_, care_for(file));
    if (!query) return std::nullopt;
    options_.decimal = query->decimal;
    for (const std::string& notice : query->notices) {
      if (std::ranges::count(notices, notice) == 0) notices.push_back(notice);
    }
    return database_.stream(query->sql, 96);
  }

  const InputFiles& files_;
  ReadOptions options_;
  Database database_;
  std::vector<std::shared_ptr<InputFile>> inputs_;
  std::optional<Decimal> decimal_;
  ListColumn list_;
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
