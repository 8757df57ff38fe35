#pragma once

#include "conjugo/arrow.h"

namespace conjugo {

// The same stream, fetched by a thread of its own. DuckDB parses on the thread that asks when it has no batch ready;
// without this, that parsing waits on the grouping and the grouping waits on it.
ArrowArrayStream read_ahead(ArrowArrayStream source);

}  // namespace conjugo
