// Special functions of one number, for work that is not done in bulk. Outside their domains they are NaN.
#pragma once

namespace conjugo {

double log_gamma(double x);
double bessel_i(double order, double x);
double bessel_k(double order, double x);

// log x - digamma x, for x > 0. It is about 1 / (2x), with all its digits.
double digamma_gap(double x);

// log Gamma(x) - x log x + x, for x > 0.
double scaled_log_gamma(double x);

// e^x E1(x), for x > 0.
double scaled_exponential_integral(double x);

}  // namespace conjugo
