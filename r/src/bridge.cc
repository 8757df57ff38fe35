// Between R's objects and the bridge's values. R may be touched only from its own thread.
#include "bridge/bridge.h"

#include <cmath>
#include <cpp11.hpp>
#include <cpp11/declarations.hpp>
#include <thread>

#include "bridge/functions.h"
#include "core/column.h"
#include "core/held_columns.h"
#include "core/label.h"
#include "core/text.h"
#include "rows.h"
#include "vectors.h"

// After cpp11, which sets how R's headers are read.
#include <R_ext/Random.h>
#include <R_ext/Visibility.h>

namespace conjugo::r {
namespace {

using cpp11::safe;
using cpp11::sexp;

constexpr int kDeepest = 32;

Value to_value(SEXP object, int depth = 0);
sexp to_r(const Value& value);

void poll() { cpp11::check_user_interrupt(); }

std::size_t size_of(SEXP vector) { return static_cast<std::size_t>(Rf_xlength(vector)); }
sexp allocate(SEXPTYPE type, std::size_t size) { return safe[Rf_allocVector](type, static_cast<R_xlen_t>(size)); }

// NA is empty. This may jump, so it is called under cpp11::unwind_protect.
const char* utf8_at(SEXP texts, std::size_t i) {
  SEXP text = STRING_ELT(texts, static_cast<R_xlen_t>(i));
  return text == NA_STRING ? "" : Rf_translateCharUTF8(text);
}

// Guarding against a jump takes longer than a small call's work, and plain ASCII needs none.
std::string text_at(SEXP texts, std::size_t i) {
  if (ALTREP(texts) == 0 && STRING_ELT(texts, static_cast<R_xlen_t>(i)) != NA_STRING) {
    const std::string_view text = CHAR(STRING_ELT(texts, static_cast<R_xlen_t>(i)));
    if (is_ascii(text)) return std::string(text);
  }
  return cpp11::unwind_protect([&] { return utf8_at(texts, i); });
}

Value numbers_of(SEXP object) {
  if (Rf_isMatrix(object) == TRUE) return Matrix{rows_of(object)};
  const Array cells = doubles_of(object);
  return cells.size() == 1 ? Value(cells[0]) : Value(cells);
}

Callable callable_of(SEXP function) {
  return [held = std::make_shared<sexp>(function), home = std::this_thread::get_id()](const List& arguments) {
    if (std::this_thread::get_id() != home) throw std::logic_error("an R function was called from another thread");
    sexp given = R_NilValue;
    for (std::size_t i = arguments.size(); i-- > 0;) given = safe[Rf_cons](to_r(arguments[i]), given);
    const sexp call = safe[Rf_lcons](*held, given);
    return to_value(sexp(safe[Rf_eval](call, R_GlobalEnv)));
  };
}

Value items_of(SEXP list, int depth) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  const auto item = [&](std::size_t i) {
    return TYPEOF(list) == STRSXP ? Value(text_at(list, i))
                                  : to_value(VECTOR_ELT(list, static_cast<R_xlen_t>(i)), depth + 1);
  };
  if (TYPEOF(list) == STRSXP && size_of(list) == 1) return item(0);
  if (TYPEOF(list) == STRSXP || names == R_NilValue) {
    List items;
    for (std::size_t i = 0; i < size_of(list); ++i) items.push_back(item(i));
    return items;
  }
  Record fields;
  for (std::size_t i = 0; i < size_of(list); ++i) fields.push_back({text_at(names, i), item(i)});
  return fields;
}

Value to_value(SEXP object, int depth) {
  if (depth > kDeepest) throw InputError("an argument is nested too deeply.");
  if (object == R_NilValue) return {};
  if (Rf_isFunction(object) == TRUE) return callable_of(object);
  if (TYPEOF(object) == LGLSXP && size_of(object) == 1 && LOGICAL_ELT(object, 0) != NA_LOGICAL)
    return LOGICAL_ELT(object, 0) != 0;
  if (Rf_isInteger(object) == TRUE && size_of(object) == 1 && INTEGER_ELT(object, 0) != NA_INTEGER)
    return std::int64_t{INTEGER_ELT(object, 0)};
  if (TYPEOF(object) == RAWSXP)
    return Bytes{{reinterpret_cast<const char*>(safe[RAW_RO](object)), size_of(object)},
                 std::make_shared<sexp>(object)};
  if (Rf_isNumeric(object) == TRUE) return numbers_of(object);
  if (TYPEOF(object) == STRSXP || TYPEOF(object) == VECSXP) return items_of(object, depth);
  if (TYPEOF(object) == EXTPTRSXP && Rf_inherits(object, "nanoarrow_array_stream") == TRUE &&
      R_ExternalPtrAddr(object) != nullptr)
    return Stream(std::exchange(*static_cast<ArrowArrayStream*>(R_ExternalPtrAddr(object)), {}));
  throw InputError(std::string("conjugo cannot take ") +
                   (Rf_isFactor(object) == TRUE ? "a factor" : Rf_type2char(TYPEOF(object))) + " as an argument.");
}

sexp column_of(const Column& column) {
  return std::visit([&](const auto& cells) { return vector_of(cells, column.owner); }, column.cells);
}

template <class Item, class Convert>
sexp named_list(const std::vector<Item>& items, Convert convert) {
  // NOLINTBEGIN(misc-const-correctness): cpp11 writes through proxies
  cpp11::writable::list list(std::ssize(items));
  cpp11::writable::strings names(std::ssize(items));
  // NOLINTEND(misc-const-correctness)
  for (R_xlen_t i = 0; i < std::ssize(items); ++i) {
    list[i] = convert(items[i]);
    names[i] = items[i].name;
  }
  list.names() = names;
  return static_cast<SEXP>(list);
}

std::vector<double> doubles_in(const List& items) {
  std::vector<double> cells(items.size());
  std::ranges::transform(items, cells.begin(), [](const Value& item) { return *item.get<double>(); });
  return cells;
}

struct ToR {
  sexp operator()(std::monostate /*null*/) const { return R_NilValue; }
  sexp operator()(const auto& scalar) const { return cpp11::as_sexp(scalar); }
  sexp operator()(std::int64_t whole) const {
    return std::in_range<int>(whole) ? cpp11::as_sexp(static_cast<int>(whole))
                                     : cpp11::as_sexp(static_cast<double>(whole));
  }
  sexp operator()(const Stream& /*stream*/) const { throw std::logic_error("streams only go in"); }
  sexp operator()(const Handle& /*handle*/) const { throw std::logic_error("a summary reaches R as bytes"); }
  sexp operator()(const Bytes& bytes) const {
    const sexp raw = allocate(RAWSXP, bytes.view.size());
    std::ranges::copy(bytes.view, RAW(raw));
    return raw;
  }
  sexp operator()(const Array& array) const { return vector_of(array.cells(), array.owner()); }
  sexp operator()(const Matrix& matrix) const {
    const Array& rows = matrix.rows;
    const sexp cells = (*this)(transposed(rows, rows.rows(), rows.width()));
    cells.attr(R_DimSymbol) = {static_cast<int>(rows.rows()), static_cast<int>(rows.width())};
    return cells;
  }
  // Several numbers become a vector. One stays a list, or it could not be told from a number on its way back.
  sexp operator()(const List& items) const {
    if (items.size() > 1 && std::ranges::all_of(items, [](const Value& item) { return item.get<double>() != nullptr; }))
      return cpp11::as_sexp(doubles_in(items));
    const sexp list = allocate(VECSXP, items.size());
    for (R_xlen_t i = 0; i < std::ssize(items); ++i) SET_VECTOR_ELT(list, i, to_r(items[i]));
    return list;
  }
  sexp operator()(const Record& record) const {
    return named_list(record, [](const Field& field) { return to_r(field.value); });
  }
  sexp operator()(const Table& table) const { return named_list(table.columns, column_of); }
  sexp operator()(const Callable& function) const {
    return cpp11::package("conjugo")["as_closure"](cpp11::external_pointer<Callable>(new Callable(function)));
  }
};

sexp to_r(const Value& value) { return std::visit(ToR(), value.held); }

// The caller keeps the column until the stream has been read.
void add_column(HeldColumns& frame, const std::string& name, SEXP column) {
  const std::size_t rows = size_of(column);
  if (TYPEOF(column) == REALSXP) return frame.add_numbers<double>(name, {safe[REAL_RO](column), rows}, nullptr);
  const bool is_factor = Rf_isFactor(column) == TRUE;
  const int* const codes = TYPEOF(column) == STRSXP ? nullptr : safe[INTEGER_RO](column);
  if (TYPEOF(column) == LGLSXP) return frame.add_truths<int>(name, {codes, rows}, nullptr, NA_LOGICAL);
  if (codes != nullptr && !is_factor) return frame.add_numbers<int>(name, {codes, rows}, nullptr, NA_INTEGER);
  SEXP texts = is_factor ? Rf_getAttrib(column, R_LevelsSymbol) : column;
  const auto has_level = [levels = Rf_xlength(texts)](int code) {
    return code == NA_INTEGER || (code >= 1 && code <= levels);
  };
  if (is_factor && (TYPEOF(texts) != STRSXP || !std::all_of(codes, codes + rows, has_level)))
    throw InputError("column " + quote(name) + " is a malformed factor: a code of it has no level.");
  frame.add_texts(name, rows, [=](std::size_t first, std::size_t count, TextColumn& gathered) {
    std::vector<const char*> cells(count);
    cpp11::unwind_protect([&] {
      for (std::size_t i = 0; i < count; ++i) {
        const bool missing = is_factor && codes[first + i] == NA_INTEGER;
        cells[i] = missing ? "" : utf8_at(texts, is_factor ? codes[first + i] - 1 : first + i);
      }
    });
    for (const char* const cell : cells) gathered.append(cell);
  });
}

SEXP stream_of(SEXP columns) {
  BEGIN_CPP11
  HeldColumns frame(HeldColumns::kOwnReader);
  for (R_xlen_t j = 0; j < Rf_xlength(columns); ++j)
    add_column(frame, text_at(Rf_getAttrib(columns, R_NamesSymbol), j), VECTOR_ELT(columns, j));
  const sexp stream(cpp11::external_pointer<Owned<ArrowArrayStream>>(new Owned(frame.stream())));
  stream.attr(R_ClassSymbol) = "nanoarrow_array_stream";
  return stream;
  END_CPP11
}

Value result_of(SEXP function, const Value& given) {
  if (TYPEOF(function) == STRSXP)
    return call(text_at(function, 0), given.get<Record>() == nullptr ? Record() : *given.get<Record>(), poll);
  const auto* const callable = static_cast<const Callable*>(R_ExternalPtrAddr(function));
  if (callable == nullptr) throw InputError("a function that conjugo returned does not outlive its R process.");
  return call(*callable, std::get<List>(given.held), poll);
}

template <class Work>
SEXP entered(Work work) {
  BEGIN_CPP11
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw std::runtime_error("out of memory.");
  }
  END_CPP11
}

SEXP call_function(SEXP function, SEXP arguments) {
  return entered([&] { return to_r(result_of(function, to_value(arguments))); });
}

std::int64_t drawn_seed() {
  return cpp11::unwind_protect([] {
    GetRNGstate();
    const auto low = static_cast<std::int64_t>(unif_rand() * 0x1p26);
    const auto high = static_cast<std::int64_t>(unif_rand() * 0x1p26);
    PutRNGstate();
    return high << 26 | low;
  });
}

// `law` holds its name, and whether each of its value and parameters is a vector. The arguments start with those, but
// that draws have their number in the value's place.
SEXP call_law(SEXP law, SEXP method, SEXP arguments) {
  return entered([&]() -> sexp {
    const std::string function = text_at(method, 0);
    const std::size_t first = function == "law.rvs" ? 1 : 0;
    SEXP is_vector = VECTOR_ELT(law, 1);
    std::vector<SEXP> given;
    for (std::size_t j = first; j < size_of(is_vector); ++j)
      given.push_back(VECTOR_ELT(arguments, static_cast<R_xlen_t>(j)));
    std::optional<std::size_t> size;
    if (SEXP count = VECTOR_ELT(arguments, 0); first == 1)
      size = size_of(count) == 1 ? field<std::uint64_t>({{"n", to_value(count)}}, "n") : size_of(count);
    List rows = recycled(given, LOGICAL_RO(is_vector) + first, size);
    if (rows.empty()) return allocate(REALSXP, 0);
    Record request;
    if (size) {
      request = {{"size", static_cast<std::int64_t>(*size)}, {"seed", drawn_seed()}};
    } else {
      request = {{"x", rows.front()}};
      rows.erase(rows.begin());
    }
    request.push_back({"law", Record{{"name", text_at(VECTOR_ELT(law, 0), 0)}, {"parameters", std::move(rows)}}});
    return to_r(call(function, request, poll));
  });
}

template <class Function>
DL_FUNC entry_point(Function* function) {
  return reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function));
}

}  // namespace
}  // namespace conjugo::r

extern "C" attribute_visible void R_init_conjugo(DllInfo* library) {  // NOLINT(readability-identifier-naming)
  using namespace conjugo::r;
  static const std::array<R_CallMethodDef, 4> kEntries{{{"call_function", entry_point(call_function), 2},
                                                        {"call_law", entry_point(call_law), 3},
                                                        {"stream_of", entry_point(stream_of), 1},
                                                        {}}};
  R_registerRoutines(library, nullptr, kEntries.data(), nullptr, nullptr);
  register_vectors(library);
  R_useDynamicSymbols(library, FALSE);
}
