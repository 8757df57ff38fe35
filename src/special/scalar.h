#pragma once

namespace conjugo {

// The point that the standard normal exceeds with probability `tail`.
double normal_upper_quantile(double tail);

}  // namespace conjugo
