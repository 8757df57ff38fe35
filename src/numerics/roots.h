#pragma once

#include "conjugo/function.h"

namespace conjugo {

// The root of an increasing function, sought from `start` in steps that begin at `step` and double. It is an end of
// `within` if the function does not cross zero inside.
double solve_increasing(const Function& function, double start, double step, Range within);

// Where a function with one minimum between the two ends has it, to half the digits.
double least_between(const Function& function, Range within);

}  // namespace conjugo
