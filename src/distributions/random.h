#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace conjugo {

// Blackman and Vigna's xoshiro256++, and the draws of which all others are made. Each stream of a seed is independent.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed, std::uint64_t stream = 0);

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(static_cast<std::int64_t>((*this)() >> 12)) + 0.5) * 0x1p-52; }

  double normal();
  double exponential();
  double gamma(double shape);
  double odds(double a, double b);  // x / (1 - x), where x is Beta(a, b)
  double beta(double a, double b) { return 1 / (1 + odds(b, a)); }
  double poisson(double mean);
  double binomial(double trials, double p);
  double inverse_gaussian(double mean, double shape);
  double von_mises(double concentration);  // about 0
  double hyperbola(double concentration);  // about 0

 private:
  std::array<std::uint64_t, 4> state_;
};

}  // namespace conjugo
