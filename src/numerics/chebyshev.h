#pragma once

#include <array>
#include <cmath>

#include "core/constants.h"

namespace conjugo {

// cosines[n][j] = T_n at the j-th of N Chebyshev points, and powers[n][i] = the coefficient of u^i in T_n.
template <std::size_t N>
struct Chebyshev {
  std::array<std::array<double, N>, N> cosines{};
  std::array<std::array<double, N>, N> powers{};

  Chebyshev() {
    powers[0][0] = powers[1][1] = 1;
    for (std::size_t n = 0; n < N; ++n) {
      for (std::size_t j = 0; j < N; ++j) {
        cosines[n][j] = std::cos(kPi * static_cast<double>(n * (2 * j + 1)) / (2 * N));
        if (n >= 2) powers[n][j] = (j > 0 ? 2 * powers[n - 1][j - 1] : 0) - powers[n - 2][j];
      }
    }
  }

  static const Chebyshev& get() {
    static const Chebyshev instance;
    return instance;
  }

  struct Polynomial {
    std::array<double, N> powers{};
    double last = 0;  // the size of its last Chebyshev term
  };

  // The polynomial that is value_at(j) at the j-th point.
  template <class Values>
  Polynomial interpolate(Values value_at) const {
    Polynomial result;
    for (std::size_t n = 0; n < N; ++n) {
      double term = 0;
      for (std::size_t j = 0; j < N; ++j) term += value_at(j) * cosines[n][j] * (n > 0 ? 2 : 1) / N;
      for (std::size_t i = 0; i < N; ++i) result.powers[i] += term * powers[n][i];
      result.last = std::abs(term);
    }
    return result;
  }
};

}  // namespace conjugo
