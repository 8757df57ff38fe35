// The whole library as functions of plain values, called by name. Python and R each turn their own values into these
// and back, and know nothing more of it.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "conjugo/array.h"
#include "conjugo/error.h"
#include "conjugo/table.h"

namespace conjugo {

struct Value;
struct Field;
using List = std::vector<Value>;
using Record = std::vector<Field>;
using Callable = std::function<Value(const List&)>;

// An `Array` alone is a vector.
struct Matrix {
  Array rows;
};

// Record batches, which whoever reads them takes over.
class Stream {
 public:
  explicit Stream(ArrowArrayStream taken);
  ArrowArrayStream take() const;

 private:
  std::shared_ptr<ArrowArrayStream> held_;
};

struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  static Bytes of(std::string text) {
    const auto held = std::make_shared<const std::string>(std::move(text));
    return {*held, held};
  }
};

// An object of the library's, which a host only holds and hands back.
struct Handle {
  std::any object;
};

template <class T, class Variant>
inline constexpr bool kIsAlternative = false;
template <class T, class... Types>
inline constexpr bool kIsAlternative<T, std::variant<Types...>> = (std::is_same_v<T, Types> || ...);

struct Value {
  using Held = std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Matrix, List, Record,
                            Callable, Stream, Table, Bytes, Handle>;

  Value() = default;
  template <class T>
    requires kIsAlternative<std::decay_t<T>, Held>
  Value(T&& value) : held(std::forward<T>(value)) {}

  template <class T>
  const T* get() const {
    return std::get_if<T>(&held);
  }
  bool is_null() const { return held.index() == 0; }

  Held held;
};

struct Field {
  std::string name;
  Value value;
};

// What the host is asked about twenty times a second, on its own thread. What it throws ends the call.
using Poll = std::function<void()>;

// A null argument is one left out. The host's callables are called only from this thread. Throws InputError.
Value call(std::string_view function, const Record& arguments, const Poll& poll);

// The same for a function that `call` returned.
Value call(const Callable& function, const List& arguments, const Poll& poll);

}  // namespace conjugo
