#pragma once

#include <bit>
#include <limits>
#include <numbers>

namespace conjugo {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The quiet NaN that R reads as NA, so that results reach R without a pass over them.
inline constexpr double kUndefined = std::bit_cast<double>(0x7ff8'0000'0000'07a2);
inline constexpr double kPi = std::numbers::pi;
inline constexpr double kTurn = 2 * kPi;
inline constexpr double kLogTurn = 1.8378770664093454836;

// A floor for divisors that may be zero: small enough to change no other result, large enough to invert.
inline constexpr double kTiny = 1e-300;

}  // namespace conjugo
