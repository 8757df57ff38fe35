// Functions that users give, as callables or as formulas.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace conjugo {

using Point = std::vector<double>;
using Function = std::function<double(double)>;

// An open interval.
struct Range {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();

  bool contains(double x) const { return x > lower && x < upper; }
  bool operator==(const Range&) const = default;
};

// The function that a formula in these variables spells; docs/own-family.md gives the syntax. Any thread may call it.
// Throws InputError for a formula that cannot be read, or that is too long or too deeply nested.
std::function<double(std::span<const double>)> formula(const std::string& text,
                                                       const std::vector<std::string>& variables);

// A formula in x.
Function formula(const std::string& text);

// The log of a density that is given as a formula in x. Calling it where the formula is negative throws InputError.
Function log_of_formula(const std::string& text);

}  // namespace conjugo
