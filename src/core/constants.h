#pragma once

#include <limits>
#include <numbers>

namespace conjugo {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kPi = std::numbers::pi;
inline constexpr double kTurn = 2 * kPi;
inline constexpr double kLogTurn = 1.8378770664093454836;

// A floor for divisors that may be zero: small enough to change no other result, large enough to invert.
inline constexpr double kTiny = 1e-300;

}  // namespace conjugo
