// Choosing a size trend and a mixture, after one conjugate prior has been learned. docs/method.md has the rules.
#pragma once

#include "fit/problem.h"

namespace conjugo {

// In groups. The joint mode makes a prior too strong by about the ratio of slopes to groups.
inline constexpr std::size_t kChooseFrom = 50;
inline constexpr std::size_t kGroupsToASlope = 20;

inline constexpr std::size_t kMostComponents = 8;

struct Extensions {
  std::optional<std::size_t> components;  // each is left to the data if empty
  std::optional<bool> size_trend;
};

// Throws InputError if what is asked for cannot be fitted.
Learned extend(const Problem& problem, Learned plain, const Extensions& wanted);

// The same for a family of vectors, which has no trend.
Learned extend_vectors(const Problem& problem, Learned plain, std::optional<std::size_t> components);

[[noreturn]] void refuse_components(std::size_t components);

}  // namespace conjugo
