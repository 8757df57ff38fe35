// conjugo._core: the bridge, and the command line.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "cli/main.h"
#include "io/duckdb.h"
#include "io/summary_parquet.h"
#include "values.h"

namespace nb = nanobind;

namespace conjugo::python {
namespace {

nb::object call_by_name(std::string_view function, const nb::dict& arguments) {
  const Value given = to_value(arguments);
  Value result;
  {
    const nb::gil_scoped_release unlocked;
    result = call(function, std::get<Record>(given.held), check_signals);
  }
  return to_python(result);
}

// The arguments are bytes, since a path need not be UTF-8.
int command(const nb::list& arguments, const nb::bytes& duckdb, const nb::bytes& python) {
  std::vector<std::string> texts;
  for (const nb::handle argument : arguments) texts.emplace_back(nb::cast<nb::bytes>(argument).c_str());
  const nb::gil_scoped_release unlocked;
  return run_command(texts, duckdb.c_str(), python.c_str());
}

nb::object parquet(const nb::bytes& duckdb) {
  use_duckdb(duckdb.c_str());
  return to_python(Handle{duckdb_parquet(1)});  // its other threads would crash the host if memory ran out
}

// A message may quote a damaged file, whose bytes need not be UTF-8.
nb::object decoded(const std::string& message) {
  return nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "backslashreplace"));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, decoded(error.what()).ptr());
  } catch (const std::system_error& error) {
    // With its number it becomes FileNotFoundError and the like.
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), decoded(error.what())).ptr());
  }
}

}  // namespace
}  // namespace conjugo::python

NB_MODULE(_core, module) {
  nb::set_leak_warnings(false);  // a daemon thread may hold a function when Python exits
  nb::register_exception_translator(conjugo::python::translate);
  module.attr("version") = CONJUGO_VERSION;
  module.def("call", conjugo::python::call_by_name);
  module.def("stream_of", conjugo::python::stream_of);
  module.def("parquet", conjugo::python::parquet);
  module.def("command", conjugo::python::command);
}
