// How a C++ function becomes one that `call` knows: each argument is read by its type, and the result written by its.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "bridge/bridge.h"
#include "conjugo/function.h"
#include "conjugo/own_family.h"

namespace conjugo {

template <class T>
struct As {};

// Each throws InputError, with what it wanted, for a value of another kind.
inline Value read(const Value& value, As<Value> /*type*/) { return value; }
bool read(const Value& value, As<bool> /*type*/);
double read(const Value& value, As<double> /*type*/);
std::int64_t read(const Value& value, As<std::int64_t> /*type*/);
int read(const Value& value, As<int> /*type*/);
std::uint64_t read(const Value& value, As<std::uint64_t> /*type*/);
std::string read(const Value& value, As<std::string> /*type*/);
Array read(const Value& value, As<Array> /*type*/);  // a list of vectors is a matrix
Point read(const Value& value, As<Point> /*type*/);
Range read(const Value& value, As<Range> /*type*/);
Record read(const Value& value, As<Record> /*type*/);
Bytes read(const Value& value, As<Bytes> /*type*/);
Callable read(const Value& value, As<Callable> /*type*/);
Function read(const Value& value, As<Function> /*type*/);  // or a formula in x
OwnFamily read(const Value& value, As<OwnFamily> /*type*/);
std::map<std::string, double> read(const Value& value, As<std::map<std::string, double>> /*type*/);

// The elements of a list or a vector, or the rows of a matrix. Any other value is its own one element.
List elements_of(const Value& value);

template <class T>
std::vector<T> read(const Value& value, As<std::vector<T>> /*type*/) {
  std::vector<T> items;
  for (const Value& item : elements_of(value)) items.push_back(read(item, As<T>()));
  return items;
}

template <class T>
std::optional<T> read(const Value& value, As<std::optional<T>> /*type*/) {
  return value.is_null() ? std::nullopt : std::optional<T>(read(value, As<T>()));
}

// Null if there is none.
const Value& field_named(const Record& record, std::string_view name);

// What `read` throws. Whoever knows the value's name catches it, and says so.
struct Misread : InputError {
  using InputError::InputError;
  [[noreturn]] void name(std::string_view what) const;
};

template <class T>
T field(const Record& record, std::string_view name) {
  try {
    return read(field_named(record, name), As<T>());
  } catch (const Misread& error) {
    error.name(name);
  }
}

// A field that is left out leaves the library's default in place.
template <class T>
void set(T& target, const Record& record, std::string_view name) {
  if (!field_named(record, name).is_null()) target = field<T>(record, name);
}

// What a host's function gave.
template <class T>
T result_of(const Callable& function, const List& arguments) {
  const Value result = function(arguments);
  try {
    return read(result, As<T>());
  } catch (const Misread& error) {
    error.name("a function's result");
  }
}

// The argument with which a host called a function of the library's.
template <class T>
T only_argument(const List& arguments) {
  if (arguments.size() != 1) throw InputError("the function takes one argument.");
  return field<T>({{"the argument", arguments[0]}}, "the argument");
}

inline Callable callable_of(const Function& function) {
  return [function](const List& arguments) { return function(only_argument<double>(arguments)); };
}

// A point of one coordinate is a number.
Value point_value(std::span<const double> point);

template <class T>
List list_of(const std::vector<T>& items) {
  return {items.begin(), items.end()};
}

bool holds_callable(const Value& value);

// Infinities are the strings "inf" and "-inf" in the text.
Value from_json_text(std::string_view text);
std::string to_json_text(const Value& value);

class Functions {
 public:
  using Body = std::function<Value(const Record&)>;
  struct Entry {
    std::vector<std::string> parameters;
    Body body;
  };

  // A function that reads its own arguments.
  void add(const std::string& name, Value (*body)(const Record&)) { entries_[name] = {{}, body}; }

  // `parameters` are their names, with spaces between.
  template <class Result, class... Parameters>
  void add(const std::string& name, std::string_view parameters, Result (*function)(Parameters...)) {
    const std::vector<std::string> names = words_of(parameters);
    entries_[name] = {names, [names, function](const Record& arguments) {
                        return [&]<std::size_t... kPlaces>(std::index_sequence<kPlaces...>) -> Value {
                          return function(field<std::decay_t<Parameters>>(arguments, names.at(kPlaces))...);
                        }(std::index_sequence_for<Parameters...>());
                      }};
  }

  const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }

 private:
  static std::vector<std::string> words_of(std::string_view text);

  std::map<std::string, Entry, std::less<>> entries_;
};

void add_verb_functions(Functions& functions);
void add_summary_functions(Functions& functions);
void add_shard_functions(Functions& functions);
void add_law_functions(Functions& functions);
void add_conjugate_functions(Functions& functions);
void add_kagan_functions(Functions& functions);

}  // namespace conjugo
