// Between Python's objects and the bridge's values. Each needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include "bridge/bridge.h"

namespace conjugo::python {

Value to_value(nanobind::handle object);
nanobind::object to_python(const Value& value);

// A capsule of Arrow's PyCapsule interface. Each column is a NumPy array of numbers, or a list that is read as text.
// Only a stream that is `exported` suits another library.
nanobind::capsule stream_of(const nanobind::dict& columns, bool exported);

// Raises KeyboardInterrupt if there has been one. It takes the GIL itself.
void check_signals();

}  // namespace conjugo::python
