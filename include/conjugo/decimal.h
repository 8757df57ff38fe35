#pragma once

namespace conjugo {

// The decimal mark of numbers that come as text.
enum class Decimal {
  kPoint,
  kComma,
  kLikelyPoint,  // 1.250 has a decimal point, and 1,250 is refused
  kUnknown,      // both are refused
};

}  // namespace conjugo
