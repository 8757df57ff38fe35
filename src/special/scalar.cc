#include "special/scalar.h"

#include <boost/math/special_functions/erf.hpp>
#include <numbers>

namespace conjugo {

double normal_upper_quantile(double tail) {
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * tail, Policy());
}

}  // namespace conjugo
