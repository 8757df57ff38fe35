#pragma once

#include "conjugo/arrow.h"

namespace conjugo {

// The same stream, fetched by a thread of its own. DuckDB converts each batch, and parses when it has none, on the
// thread that asks; without this, all that waits on the grouping and the grouping waits on it.
ArrowArrayStream read_ahead(ArrowArrayStream source);

}  // namespace conjugo
