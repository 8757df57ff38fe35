#pragma once

#include "families/measure.h"

namespace conjugo {

// A family of one coordinate under any base. It keeps the family's states, and gets its marginal likelihood and its
// posterior laws by quadrature.
std::shared_ptr<const Family> integrated_family(std::shared_ptr<const Family> family, Measure base);

}  // namespace conjugo
