#include "special/scalar.h"

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "special/gamma-inl.h"

namespace conjugo {
namespace {

namespace policies = boost::math::policies;
using Quiet =
    policies::policy<policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>, policies::overflow_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>,
                     policies::rounding_error<policies::ignore_error>>;

constexpr double kHighestOrder = 1e5;  // the time grows with the order

}  // namespace

double log_gamma(double x) { return boost::math::lgamma(x, Quiet()); }

double bessel_i(double order, double x) {
  return std::abs(order) <= kHighestOrder && std::isfinite(x) ? boost::math::cyl_bessel_i(order, x, Quiet())
                                                              : kUndefined;
}

double bessel_k(double order, double x) {
  return std::abs(order) <= kHighestOrder && std::isfinite(x) ? boost::math::cyl_bessel_k(order, x, Quiet())
                                                              : kUndefined;
}

HWY_ATTR double digamma_gap(double x) { return -first_lane(HWY_NAMESPACE::scaled_log_gamma(x).first) / x; }

HWY_ATTR double scaled_log_gamma(double x) { return first_lane(HWY_NAMESPACE::scaled_log_gamma(x).value); }

double scaled_exponential_integral(double x) {
  if (x < 600) return std::exp(x) * boost::math::expint(1, x, Quiet());
  double sum = 1;
  for (int k = 8; k > 0; --k) sum = 1 - k * sum / x;
  return sum / x;
}

}  // namespace conjugo
