// DuckDB's guesses at types corrupt data (007 becomes 7, a late 1.5 becomes 2), and it guesses at quotes, comments and
// rows to skip from a sample. So it only splits lines into cells, and everything else is stated.
#include "io/csv_query.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include "core/cell.h"
#include "core/column.h"
#include "core/label.h"
#include "summary/rows.h"

namespace conjugo {
namespace {

using Cells = std::vector<std::string>;

constexpr std::string_view kSeparators = ",;\t| ";
constexpr std::size_t kRowsToHeader = 200;
constexpr std::size_t kMostCellsLookedAt = 50'000;
constexpr std::size_t kMostColumns = 20'000;  // DuckDB takes a vector of 32 KB for each, at each step
constexpr const char* kAbsent = "\x01";       // in the place of a cell that a short line lacks

bool is_blank(std::string_view cell) { return trim(cell).empty(); }

// `doubles` are the columns that are not text.
std::string scan(const InputFile& input, char separator, std::size_t width, std::string_view options,
                 const std::vector<std::size_t>& doubles = {}) {
  std::vector<std::string> columns(width);
  for (std::size_t j = 0; j < width; ++j) columns[j] = fmt::format("c{}: 'VARCHAR'", j);
  for (const std::size_t j : doubles) columns[j] = fmt::format("c{}: 'DOUBLE'", j);
  return fmt::format(
      R"(read_csv('{}', compression = '{}', auto_detect = false, delim = '{}', comment = '', buffer_size = 2100000, columns = {{{}}}, {}))",
      input.file.path(), input.compression, separator, fmt::join(columns, ", "), options);
}

// Lines may be short, and only the cells that they lack are null.
constexpr std::string_view kEveryLine =
    "quote = '\"', escape = '\"', header = false, parallel = false, null_padding = true, nullstr = '\x01'";

// An escape character, if there is one, serves DuckDB for a quote too.
std::string whole_lines(const InputFile& input, std::string_view escape) {
  return scan(input, '\x02', 1,
              fmt::format("quote = '', escape = '{}', header = false, parallel = false, strict_mode = false", escape));
}

// On one core DuckDB drops all that follows a quote that is never closed, and reports nothing.
void require_closed_quotes(Database& database, const InputFile& input, char separator) {
  Owned stream(database.stream(fmt::format(R"(FROM {} WHERE contains(c0, '"'))", whole_lines(input, "")), 1));
  Owned<ArrowSchema> schema;
  check_stream(stream.get_schema(&stream, &schema), stream, "");
  std::string opened_in;
  std::string unused;
  bool is_open = false;
  for_batches(stream, "", [&](const ArrowArray& batch, std::int64_t /*rows_before*/) {
    const ColumnView lines(*schema.children[0], batch, 0);
    for (std::int64_t row = 0; row < batch.length; ++row) {
      const std::string_view line = lines.text(row, unused);
      const bool was_open = is_open;
      bool may_open = true;  // at the start of a cell, or as the second of a doubled quote
      for (const char byte : line) {
        if (byte == '"' && (is_open || may_open)) {
          is_open = !is_open;
          may_open = true;
        } else {
          may_open = byte == separator || (byte == ' ' && may_open);
        }
      }
      if (is_open && !was_open) opened_in = line;
    }
  });
  if (is_open) throw InputError(fmt::format("the line {} opens a quote that is never closed.", quote(opened_in)));
}

// The columns from one place to another, each in the place of {}, with commas between.
std::string each_column(std::size_t begin, std::size_t end, std::string_view form = "c{}") {
  std::vector<std::string> columns;
  for (std::size_t j = begin; j < end; ++j) columns.push_back(fmt::format(fmt::runtime(form), j));
  return fmt::to_string(fmt::join(columns, ", "));
}

// The first rows, as one separator splits them.
struct Head {
  char separator = ',';
  std::size_t width = 0;  // that no row among them exceeds
  std::vector<Cells> rows;
  std::size_t header = 0;
  std::size_t names_found = 0;

  // The row that has most of the columns asked for is the header; or if none has any, the first of the widest.
  void find_header(const std::vector<ColumnUse>& uses) {
    std::pair<std::size_t, std::size_t> best{0, 0};
    std::string buffer;
    for (std::size_t i = 0; i < std::min(rows.size(), kRowsToHeader) && best.first < uses.size(); ++i) {
      std::unordered_set<std::string> cells;
      for (const std::string& cell : rows[i]) cells.emplace(folded_label(cell, buffer));
      const auto has = [&](const ColumnUse& use) {
        return cells.contains(std::string(folded_label(use.name, buffer)));
      };
      const std::pair<std::size_t, std::size_t> score(std::ranges::count_if(uses, has),
                                                      std::ranges::count_if(rows[i], std::not_fn(is_blank)));
      if (score > best) std::tie(best, header) = std::pair(score, i);
    }
    names_found = best.first;
  }

  std::size_t named_width() const { return rows.empty() ? 0 : rows[header].size(); }
};

Head head_of(Database& database, const InputFile& input, char separator, std::size_t width) {
  Head head{separator, width};
  head.rows =
      database.rows(fmt::format("SELECT {} FROM {} LIMIT {}", each_column(0, width, "coalesce(c{}, chr(1))"),
                                scan(input, separator, width, std::string(kEveryLine) + ", ignore_errors = true"),
                                std::clamp<std::size_t>(kMostCellsLookedAt / width, 20, 2000)));
  for (Cells& row : head.rows) std::erase(row, kAbsent);
  return head;
}

// The separator is the one under which a row has the columns asked for.
Head find_head(Database& database, const InputFile& input, const std::vector<ColumnUse>& uses) {
  const auto lines = database.rows(fmt::format("FROM {} LIMIT {}", whole_lines(input, "\""), kRowsToHeader));
  Head best;
  for (const char separator : kSeparators) {
    std::size_t width = 1;
    for (const Cells& line : lines) width = std::max<std::size_t>(width, 1 + std::ranges::count(line[0], separator));
    if (width == 1 && separator != '\t') continue;
    if (width > kMostColumns)
      throw InputError(fmt::format("a line has more than {}, which is the limit.", count_of(kMostColumns, "cell")));
    Head head = head_of(database, input, separator, width);
    head.find_header(uses);
    // A lone column may hold decimal commas, so it is read as if tabs were between.
    if (head.named_width() < 2 && separator != '\t') continue;
    if (separator == ' ' && (best.names_found > 0 || std::ranges::any_of(head.rows[head.header], is_blank))) continue;
    if (std::pair(head.names_found, head.named_width()) > std::pair(best.names_found, best.named_width()))
      best = std::move(head);
    if (best.names_found == uses.size() && best.named_width() > 1) break;
  }
  if (best.rows.empty()) throw InputError("it has no header.");
  return best;
}

class Layout {
 public:
  Layout(Head head, const std::vector<ColumnUse>& uses)
      : head_(std::move(head)), uses_(uses), first_row_(head_.header + 1) {
    for (const ColumnUse& use : uses) {
      places_.push_back(find_column_like(use.name, head_.rows[head_.header]));
      if (!use.is_label) numbers_.push_back(places_.back());
    }
    if (first_row_ < head_.rows.size() && holds_units(head_.rows[first_row_])) {
      notices.push_back(fmt::format("Left out the row under the header, as one of units: {}.",
                                    quote(fmt::to_string(fmt::join(head_.rows[first_row_++], " ")))));
    }
  }

  // By the cells that only one of the two marks can read.
  Decimal find_decimal() {
    bool has_ambiguous_comma = false;
    for (const std::string_view cell : number_cells()) {
      const auto by_point = parse_marked(cell, '.');
      const auto by_comma = parse_marked(cell, ',');
      if (by_point.has_value() != by_comma.has_value()) return by_point ? Decimal::kPoint : Decimal::kComma;
      has_ambiguous_comma = has_ambiguous_comma || (by_point && cell.find(',') != std::string_view::npos);
    }
    if (head_.separator == ';') return Decimal::kUnknown;
    if (head_.separator != ',' || !has_ambiguous_comma) return Decimal::kLikelyPoint;
    notices.emplace_back(
        "Read the commas in numbers as marking thousands. If they mark decimals, say --decimal comma.");
    return Decimal::kPoint;
  }

  bool starts_plainly() const {
    const auto is_whole_row = [&](const Cells& row) {
      return row.size() == head_.named_width() && !std::ranges::all_of(row, is_blank);
    };
    return first_row_ == 1 && std::ranges::all_of(head_.rows, is_whole_row);
  }

  bool starts_with_plain_numbers() const {
    return std::ranges::all_of(number_cells(),
                               [](std::string_view cell) { return cell.empty() || parse_number(cell); });
  }

  std::string whole_rows(const InputFile& input, bool as_doubles) const {
    return fmt::format("SELECT {} FROM {}", selected(),
                       scan(input, head_.separator, head_.named_width(), R"(quote = '"', escape = '"', header = true)",
                            as_doubles ? numbers_ : std::vector<std::size_t>()));
  }

  // A line of one cell is a note, and lacks its numbers. One with some cells too few or too many has lost its place.
  std::string any_rows(const InputFile& input, const std::string& selection) const {
    const Cells& names = head_.rows[head_.header];
    const std::size_t last_named =
        std::ranges::find_if_not(names | std::views::reverse, is_blank).base() - names.begin() - 1;
    const std::string all = each_column(0, head_.width);
    const auto fault = [&](std::string_view which) {
      return fmt::format(
          "error('row ' || number || ' has {} cells than the header: ' || left(concat_ws('{}', {}), 80))", which,
          head_.separator, all);
    };
    return fmt::format(
        "SELECT {} FROM (SELECT *, row_number() OVER () AS number FROM (FROM {} OFFSET {}) WHERE trim(concat({}), ' "
        "\t') <> '') "
        "WHERE CASE WHEN trim(concat(''{})) <> '' THEN {} WHEN c{} IS NULL AND c{} IS NOT NULL THEN {} ELSE true END",
        selection, scan(input, head_.separator, head_.width, kEveryLine), first_row_, all,
        names.size() < head_.width ? ", " + each_column(names.size(), head_.width) : "", fault("more"), last_named,
        std::min<std::size_t>(last_named, 1), fault("fewer"));
  }

  std::string selected() const {
    std::vector<std::string> columns(uses_.size());
    for (std::size_t j = 0; j < columns.size(); ++j)
      columns[j] = fmt::format("c{} AS {}", places_[j], sql_name(uses_[j].name));
    return fmt::to_string(fmt::join(columns, ", "));
  }

  // How many rows come before a last one that is called a total, and whose first number is their sum.
  std::optional<std::int64_t> rows_before_total(Database& database, const InputFile& input, Decimal decimal) const {
    if (numbers_.empty()) return std::nullopt;
    Owned stream(database.stream(
        any_rows(input, fmt::format("c{}, concat_ws(chr(1), {})", numbers_[0], each_column(0, head_.width))), 1));
    Owned<ArrowSchema> schema;
    check_stream(stream.get_schema(&stream, &schema), stream, "");
    double sum = 0;
    double last = 0;
    std::int64_t last_row = 0;
    std::string last_cells;
    std::string unused;
    for_batches(stream, "", [&](const ArrowArray& batch, std::int64_t rows_before) {
      for (std::int64_t row = 0; row < batch.length; ++row) {
        const auto number = parse_cell(ColumnView(*schema.children[0], batch, 0).text(row, unused), {decimal});
        if (!number) continue;
        sum += std::exchange(last, *number);
        last_row = rows_before + row;
        last_cells = ColumnView(*schema.children[1], batch, 1).text(row, unused);
      }
    });
    // One other row would equal it by chance too often.
    const bool is_total =
        last_row >= 2 && adds_up(last, sum) && std::ranges::any_of(split(last_cells, *kAbsent), is_total_label);
    return is_total ? std::optional(last_row) : std::nullopt;
  }

  std::vector<std::string> notices;

 private:
  std::vector<std::string_view> number_cells() const {
    std::vector<std::string_view> cells;
    for (const Cells& row : std::span(head_.rows).subspan(first_row_)) {
      for (const std::size_t j : numbers_) cells.push_back(j < row.size() ? trim(row[j]) : "");
    }
    return cells;
  }

  // It holds no value of any kind. A row of data with one bad cell differs in that it has a label.
  bool holds_units(const Cells& row) const {
    const auto is_value = [](const std::string& cell) {
      return looks_like_number(trim(cell)) || parse_cell(cell, {.outcomes = true, .clock = true}) ||
             parse_cell(cell, {.compass = 1});
    };
    const auto is_bracketed = [](std::string_view cell) { return cell.starts_with('(') || cell.starts_with('['); };
    std::size_t words = 0;
    std::size_t bracketed = 0;
    bool has_label = false;
    for (std::size_t j = 0; j < uses_.size(); ++j) {
      const std::string_view cell = places_[j] < row.size() ? trim(row[places_[j]]) : "";
      if (uses_[j].is_label) {
        has_label = has_label || !(cell.empty() || cell == "-" || is_bracketed(cell));
      } else if (!is_missing_cell(cell)) {
        ++words;
        bracketed += is_bracketed(cell) ? 1 : 0;
      }
    }
    // N may be a unit as well as a direction.
    const auto values = std::ranges::count_if(row, is_value);
    const bool counts_in_n = values == 1 && words >= 2 && std::ranges::any_of(row, [](const std::string& cell) {
                               return same_but_for_case(trim(cell), "n");
                             });
    return (values == 0 || counts_in_n) && words > 0 && (!has_label || words >= 2 || bracketed > 0);
  }

  Head head_;
  const std::vector<ColumnUse>& uses_;
  std::size_t first_row_;
  std::vector<std::size_t> places_;
  std::vector<std::size_t> numbers_;
};

bool may_end_in_total(const InputFile& input) {
  constexpr std::int64_t kTail = 1024;
  std::string cells = input.file.bytes_at(std::max<std::int64_t>(input.bytes - kTail, 0), kTail);
  std::ranges::replace_if(
      cells, [](char byte) { return std::string_view(",;\t|\"\r\n").find(byte) != std::string_view::npos; }, ',');
  return input.compression == kUncompressed ? std::ranges::any_of(split(cells, ','), is_total_label)
                                            : !input.is_large();
}

}  // namespace

std::optional<CsvQuery> csv_query(Database& database, const InputFile& input, const std::vector<ColumnUse>& uses,
                                  std::optional<Decimal> decimal, Care care) {
  Head head = find_head(database, input, uses);
  if (care != Care::kAnyLines && head.names_found < uses.size() && head.named_width() < 2) return std::nullopt;
  if (care == Care::kAnyLines) require_closed_quotes(database, input, head.separator);
  Layout layout(std::move(head), uses);
  CsvQuery query{.decimal = decimal ? *decimal : layout.find_decimal()};
  if (care != Care::kAnyLines) {
    if (!layout.starts_plainly() || may_end_in_total(input)) return std::nullopt;
    const bool has_point = query.decimal == Decimal::kPoint || query.decimal == Decimal::kLikelyPoint;
    query.sql = layout.whole_rows(input, care == Care::kDoubles && has_point && !input.may_have_false_numbers &&
                                             layout.starts_with_plain_numbers());
  } else {
    query.sql = layout.any_rows(input, layout.selected());
    if (const auto rows =
            may_end_in_total(input) ? layout.rows_before_total(database, input, query.decimal) : std::nullopt) {
      query.sql += fmt::format(" LIMIT {}", *rows);
      layout.notices.emplace_back(kLeftOutTotal);
    }
  }
  query.notices = std::move(layout.notices);
  return query;
}

}  // namespace conjugo
