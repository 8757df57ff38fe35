#pragma once

#include "families/measure.h"

namespace conjugo {

// The conjugate laws of a family of one coordinate under any base, by quadrature. Their parameters are the centre and
// the strength. The family and the base must outlive the result.
std::unique_ptr<Law> integrated_law(const Family& family, const Measure& base, const IntervalOptions& options);

}  // namespace conjugo
