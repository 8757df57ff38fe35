#pragma once

#include "conjugo/conjugo.h"
#include "summary/accumulator.h"

namespace conjugo {

struct Summary::State {
  Accumulator accumulator;
};

// Throws InputError for a number of threads that makes no sense.
void validate_threads(int threads);

}  // namespace conjugo
