#pragma once

#include <mutex>

#include "conjugo/conjugo.h"
#include "summary/accumulator.h"

namespace conjugo {

struct Summary::State {
  DataOptions options;
  Accumulator accumulator;

  // An id for each lot of rows that has gone in. Rows read since the last are given theirs now.
  const std::vector<std::string>& parts() const;

  mutable std::vector<std::string> known_parts;
  mutable bool has_new_rows = false;
  mutable std::mutex naming;
};

// Each throws InputError for a number that makes no sense.
void validate_threads(int threads);
void validate_decay(double factor, const Summary& summary);

}  // namespace conjugo
