#include "values.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "core/column.h"
#include "core/held_columns.h"

namespace nb = nanobind;

namespace conjugo::python {
namespace {

constexpr const char* kStreamCapsule = "arrow_array_stream";
constexpr const char* kHandleCapsule = "conjugo";
constexpr int kDeepest = 32;

// A reference that any thread may drop.
std::shared_ptr<PyObject> shared(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* held) {
            const nb::gil_scoped_acquire lock;
            Py_DECREF(held);
          }};
}

Callable callable_of(nb::handle function) {
  return [held = shared(function)](const List& arguments) {
    const nb::gil_scoped_acquire lock;
    try {
      return to_value(nb::handle(held.get())(*to_python(arguments)));
    } catch (const nb::python_error& error) {
      // The library probes far out in a range, where math.exp raises and arithmetic elsewhere gives no number.
      if (!error.matches(PyExc_OverflowError)) throw;
      return Value(std::nan(""));
    }
  };
}

std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

Value to_value(nb::handle object, int depth) {
  if (depth > kDeepest) throw InputError("an argument is nested too deeply.");
  if (object.is_none()) return {};
  if (PyBool_Check(object.ptr())) return object.ptr() == Py_True;
  if (PyFloat_Check(object.ptr())) return PyFloat_AsDouble(object.ptr());
  if (PyUnicode_Check(object.ptr())) return std::string(utf8_of(object));
  if (std::int64_t whole = 0; PyLong_Check(object.ptr()))
    return nb::try_cast(object, whole) ? Value(whole) : to_value(nb::float_(object), depth);
  if (PyDict_Check(object.ptr())) {
    Record record;
    for (const auto [name, value] : nb::borrow<nb::dict>(object))
      record.push_back({std::string(utf8_of(nb::str(name))), to_value(value, depth + 1)});
    return record;
  }
  if (PyList_Check(object.ptr()) || PyTuple_Check(object.ptr())) {
    List list;
    for (const nb::handle item : object) list.push_back(to_value(item, depth + 1));
    return list;
  }
  if (PyCapsule_IsValid(object.ptr(), kStreamCapsule) != 0)
    return Stream(
        std::exchange(*static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(object.ptr(), kStreamCapsule)), {}));
  if (PyCapsule_IsValid(object.ptr(), kHandleCapsule) != 0)
    return *static_cast<Handle*>(PyCapsule_GetPointer(object.ptr(), kHandleCapsule));
  if (PyBytes_Check(object.ptr()))
    return Bytes{{PyBytes_AS_STRING(object.ptr()), static_cast<std::size_t>(PyBytes_GET_SIZE(object.ptr()))},
                 shared(object)};
  if (PyCallable_Check(object.ptr()) != 0) return callable_of(object);
  using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
  if (Doubles array;
      PyObject_CheckBuffer(object.ptr()) != 0 && nb::try_cast(object, array, false) && array.ndim() <= 2) {
    const Array cells({array.data(), array.size()}, array.ndim() == 2 ? array.shape(1) : 1,
                      std::make_shared<Doubles>(array));
    return array.ndim() == 2 ? Value(Matrix{cells}) : Value(cells);
  }
  return to_value(nb::module_::import_("conjugo._plain").attr("plain")(object), depth + 1);
}

// The library keeps no hold on what it returns, so the array may be written to.
template <class T>
nb::object array_of(const T* cells, std::initializer_list<std::size_t> shape,
                    const std::shared_ptr<const void>& owner) {
  const nb::capsule keeper(new std::shared_ptr<const void>(owner),
                           [](void* held) noexcept { delete static_cast<std::shared_ptr<const void>*>(held); });
  return nb::ndarray<nb::numpy, T>(const_cast<T*>(cells), shape, keeper).cast();
}

nb::object to_python(const Column& column) {
  const auto convert = [&]<class Cells>(const Cells& cells) -> nb::object {
    if constexpr (std::is_same_v<Cells, Texts>) {
      nb::list texts;
      // A few words may fill millions of lines, and one object serves for each.
      std::array<std::pair<std::string_view, nb::object>, 256> recent;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        auto& [text, object] = recent[std::hash<std::string_view>()(cells[i]) % recent.size()];
        if (!object || text != cells[i]) std::tie(text, object) = std::pair(cells[i], nb::cast(cells[i]));
        texts.append(object);
      }
      return texts;
    } else {
      return array_of(cells.data(), {cells.size()}, column.owner);
    }
  };
  return std::visit(convert, column.cells);
}

struct ToPython {
  nb::object operator()(std::monostate /*null*/) const { return nb::none(); }
  nb::object operator()(const auto& scalar) const { return nb::cast(scalar); }
  nb::object operator()(const Stream& /*stream*/) const { throw std::logic_error("streams only go in"); }
  nb::object operator()(const Bytes& bytes) const { return nb::bytes(bytes.view.data(), bytes.view.size()); }
  nb::object operator()(const Handle& handle) const {
    return nb::capsule(new Handle(handle), kHandleCapsule,
                       [](void* held) noexcept { delete static_cast<Handle*>(held); });
  }
  nb::object operator()(const Array& array) const {
    return array_of(array.cells().data(), {array.size()}, array.owner());
  }
  nb::object operator()(const Matrix& matrix) const {
    return array_of(matrix.rows.cells().data(), {matrix.rows.rows(), matrix.rows.width()}, matrix.rows.owner());
  }
  nb::object operator()(const List& list) const {
    nb::list items;
    for (const Value& item : list) items.append(python::to_python(item));
    return items;
  }
  nb::object operator()(const Record& record) const {
    nb::dict fields;
    for (const auto& [name, value] : record) fields[nb::cast(name)] = python::to_python(value);
    return fields;
  }
  nb::object operator()(const Table& table) const {
    nb::dict columns;
    for (const Column& column : table.columns) columns[nb::cast(column.name)] = to_python(column);
    return columns;
  }
  nb::object operator()(const Callable& function) const {
    return nb::cpp_function([function](const nb::args& arguments) {
      return python::to_python(call(function, std::get<List>(python::to_value(arguments).held), check_signals));
    });
  }
};

template <class... Types>
void add_numbers(HeldColumns& frame, const std::string& name,
                 const nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig>& array) {
  const auto add_if = [&]<class T>(T /*type*/) {
    if (array.dtype() != nb::dtype<T>()) return false;
    frame.add_numbers(name, std::span(static_cast<const T*>(array.data()), array.size()),
                      std::make_shared<std::decay_t<decltype(array)>>(array));
    return true;
  };
  if (array.dtype() == nb::dtype<bool>())
    return frame.add_truths(name, std::span(static_cast<const std::uint8_t*>(array.data()), array.size()),
                            std::make_shared<std::decay_t<decltype(array)>>(array));
  if (!(add_if(Types()) || ...)) throw std::logic_error("a column is of no type of Arrow's");
}

// False if the list has more than True, False and None.
bool add_truths(HeldColumns& frame, const std::string& name, const nb::list& items) {
  constexpr std::int8_t kMissing = -1;
  const auto cells = std::make_shared<std::vector<std::int8_t>>();
  for (const nb::handle item : items) {
    if (!item.is_none() && !PyBool_Check(item.ptr())) return false;
    cells->push_back(item.is_none() ? kMissing : static_cast<std::int8_t>(item.ptr() == Py_True));
  }
  frame.add_truths<std::int8_t>(name, *cells, cells, kMissing);
  return true;
}

void add_list(HeldColumns& frame, const std::string& name, const nb::list& items) {
  if (add_truths(frame, name, items)) return;
  frame.add_texts(name, items.size(), [held = shared(items)](std::size_t first, std::size_t count, TextColumn& texts) {
    const nb::gil_scoped_acquire lock;
    for (std::size_t row = first; row < first + count; ++row) {
      const nb::handle item = PyList_GET_ITEM(held.get(), static_cast<Py_ssize_t>(row));
      const bool missing = item.is_none() || (PyFloat_Check(item.ptr()) && std::isnan(PyFloat_AsDouble(item.ptr())));
      texts.append(missing ? "" : utf8_of(nb::str(item)));
    }
  });
}

}  // namespace

Value to_value(nb::handle object) { return to_value(object, 0); }
nb::object to_python(const Value& value) { return std::visit(ToPython(), value.held); }

nb::capsule stream_of(const nb::dict& columns, bool exported) {
  HeldColumns frame(exported ? HeldColumns::kAnyReader : HeldColumns::kOwnReader);
  for (const auto [key, cells] : columns) {
    const std::string name(utf8_of(key));
    if (nb::isinstance<nb::list>(cells)) {
      add_list(frame, name, nb::borrow<nb::list>(cells));
    } else {
      add_numbers<double, float, std::int64_t, std::int32_t, std::int16_t, std::int8_t, std::uint64_t, std::uint32_t,
                  std::uint16_t, std::uint8_t>(frame, name,
                                               nb::cast<nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig>>(cells));
    }
  }
  return {static_cast<ArrowArrayStream*>(new Owned(frame.stream())), kStreamCapsule, [](void* held) noexcept {
            delete static_cast<Owned<ArrowArrayStream>*>(static_cast<ArrowArrayStream*>(held));
          }};
}

void check_signals() {
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace conjugo::python
