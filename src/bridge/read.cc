// From a host's values to the library's types.
#include <fmt/format.h>

#include <cmath>

#include "bridge/functions.h"
#include "core/text.h"

namespace conjugo {
namespace {

[[noreturn]] void refuse(const Value& value, const std::string& wanted) {
  throw Misread(value.is_null() ? "is needed" : "must be " + wanted);
}

template <class T>
const T& exactly(const Value& value, const char* wanted) {
  if (value.get<T>() == nullptr) refuse(value, wanted);
  return *value.get<T>();
}

OwnFamily::Map map_of(const Callable& function) {
  return [function](std::span<const double> x, std::span<double> values) {
    const auto result = result_of<Array>(function, {point_value(x)});
    if (result.size() == 1 && std::isnan(result[0])) return std::fill(values.begin(), values.end(), result[0]);
    if (result.size() != values.size())
      throw InputError(fmt::format("h and f must each give {} values, one more than the domain has ranges, not {}.",
                                   values.size(), result.size()));
    std::ranges::copy(result.cells(), values.begin());
  };
}

OwnFamily family_of_callables(const Record& record) {
  static const std::array<std::string, 7> kKeys{"name", "h", "f", "domain", "base", "log_a", "counts"};
  for (const Field& one : record) choose(one.name, kKeys, "a family has no part");
  OwnFamily family{.h = map_of(field<Callable>(record, "h")), .f = map_of(field<Callable>(record, "f"))};
  const auto ends = field<Point>(record, "domain");
  if (ends.empty() || ends.size() % 2 != 0)
    throw InputError("a family's domain must be a pair of ends for each coordinate.");
  for (std::size_t j = 0; j < ends.size(); j += 2) family.domain.push_back({ends[j], ends[j + 1]});
  set(family.name, record, "name");
  set(family.counts, record, "counts");
  if (const auto base = field<std::optional<Function>>(record, "base"))
    family.log_base = [base = *base](double x) { return std::log(base(x)); };
  if (const auto log_a = field<std::optional<Callable>>(record, "log_a")) {
    family.log_a = [log_a = *log_a](std::span<const double> x, double tau) {
      return result_of<double>(log_a, {point_value(x), tau});
    };
  }
  return family;
}

}  // namespace

void Misread::name(std::string_view what) const { throw InputError(fmt::format("{} {}.", what, InputError::what())); }

bool read(const Value& value, As<bool> /*type*/) { return exactly<bool>(value, "true or false"); }
std::string read(const Value& value, As<std::string> /*type*/) { return exactly<std::string>(value, "text"); }
Bytes read(const Value& value, As<Bytes> /*type*/) {
  if (const auto* bytes = value.get<Bytes>()) return *bytes;
  throw Misread("must be bytes");
}

Callable read(const Value& value, As<Callable> /*type*/) { return exactly<Callable>(value, "a function"); }

Record read(const Value& value, As<Record> /*type*/) {
  if (value.get<List>() != nullptr && value.get<List>()->empty()) return {};  // R's empty list has no names
  return exactly<Record>(value, "a set of named values");
}

double read(const Value& value, As<double> /*type*/) {
  if (const auto* whole = value.get<std::int64_t>()) return static_cast<double>(*whole);
  if (const auto* truth = value.get<bool>()) return *truth ? 1 : 0;
  if (const auto* array = value.get<Array>(); array != nullptr && array->size() == 1) return (*array)[0];
  return exactly<double>(value, "a number");
}

std::int64_t read(const Value& value, As<std::int64_t> /*type*/) {
  if (const auto* whole = value.get<std::int64_t>()) return *whole;
  const double x = read(value, As<double>());
  if (x != std::round(x) || std::abs(x) > 0x1p62) refuse(value, "a whole number");
  return static_cast<std::int64_t>(x);
}

int read(const Value& value, As<int> /*type*/) {
  const std::int64_t whole = read(value, As<std::int64_t>());
  if (!std::in_range<int>(whole)) refuse(value, "under 2^31 in size");
  return static_cast<int>(whole);
}

std::uint64_t read(const Value& value, As<std::uint64_t> /*type*/) {
  const std::int64_t whole = read(value, As<std::int64_t>());
  if (whole < 0) refuse(value, "at least 0");
  return whole;
}

Array read(const Value& value, As<Array> /*type*/) {
  if (const auto* array = value.get<Array>()) return *array;
  if (const auto* matrix = value.get<Matrix>()) {
    if (matrix->rows.width() == 0) refuse(value, "a matrix with at least one column");
    return matrix->rows;
  }
  if (value.get<List>() == nullptr) return read(value, As<double>());
  Point cells;
  std::size_t width = 0;
  for (const Value& item : *value.get<List>()) {
    const Array row = read(item, As<Array>());
    if (row.size() == 0 || (width != 0 && row.size() != width)) refuse(value, "rows of one length");
    width = row.size();
    cells.insert(cells.end(), row.cells().begin(), row.cells().end());
  }
  return {std::move(cells), std::max<std::size_t>(width, 1)};
}

Point read(const Value& value, As<Point> /*type*/) {
  const Array array = read(value, As<Array>());
  return {array.cells().begin(), array.cells().end()};
}

Range read(const Value& value, As<Range> /*type*/) {
  const Array ends = read(value, As<Array>());
  if (ends.size() != 2) refuse(value, "a pair of ends");
  return {ends[0], ends[1]};
}

Function read(const Value& value, As<Function> /*type*/) {
  if (const auto* text = value.get<std::string>()) return formula(*text);
  return [function = exactly<Callable>(value, "a function, or a formula in x")](double x) {
    return result_of<double>(function, {x});
  };
}

OwnFamily read(const Value& value, As<OwnFamily> /*type*/) {
  Record parts = read(value, As<Record>());
  std::erase_if(parts, [](const Field& one) { return one.value.is_null(); });
  return holds_callable(value) ? family_of_callables(parts) : OwnFamily::from_json(to_json_text(parts));
}

std::map<std::string, double> read(const Value& value, As<std::map<std::string, double>> /*type*/) {
  const Record record = value.is_null() ? Record() : read(value, As<Record>());
  std::map<std::string, double> numbers;
  for (const Field& one : record) numbers[one.name] = field<double>(record, one.name);
  return numbers;
}

List elements_of(const Value& value) {
  if (const auto* list = value.get<List>()) return *list;
  if (const auto* array = value.get<Array>()) return {array->cells().begin(), array->cells().end()};
  if (value.get<Matrix>() == nullptr) return value.is_null() ? List() : List(1, value);
  const Array matrix = read(value, As<Array>());
  List rows;
  for (std::size_t i = 0; i < matrix.rows(); ++i) rows.emplace_back(Array(matrix.row(i), 1, matrix.owner()));
  return rows;
}

const Value& field_named(const Record& record, std::string_view name) {
  static const Value kNull;
  const auto found = std::ranges::find(record, name, &Field::name);
  return found == record.end() ? kNull : found->value;
}

Value point_value(std::span<const double> point) {
  return point.size() == 1 ? Value(point[0]) : Value(Array(Point(point.begin(), point.end())));
}

bool holds_callable(const Value& value) {
  if (const auto* list = value.get<List>()) return std::ranges::any_of(*list, holds_callable);
  if (const auto* record = value.get<Record>()) return std::ranges::any_of(*record, holds_callable, &Field::value);
  return value.get<Callable>() != nullptr;
}

}  // namespace conjugo
