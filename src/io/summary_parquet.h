#pragma once

#include "verbs/summary_file.h"

namespace conjugo {

Parquet duckdb_parquet(int threads);

}  // namespace conjugo
