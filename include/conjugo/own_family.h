// A user's own family of sampling laws, a(x; tau) exp(-tau h(x).(f(mu) - f(x))). See docs/own-family.md.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "conjugo/function.h"

namespace conjugo {

// Any thread may call the functions.
struct OwnFamily {
  using Map = std::function<void(std::span<const double> x, std::span<double> values)>;

  std::string name = "own";
  std::vector<Range> domain;  // one range per coordinate
  Map h;                      // one value more than there are coordinates
  Map f;
  Function log_base;  // of the base measure's density, in one coordinate; if empty, the base is flat
  std::function<double(std::span<const double> x, double tau)> log_a;  // may be empty
  bool counts = false;                                                 // a row holds tau x, a whole number
  std::string json;                                                    // what a model file records of it

  // Throws InputError for a text that is no such definition. The conditions on h and f are checked on use.
  static OwnFamily from_json(std::string_view text);

  // From a type with `domain()`, `h(x)` and `f(x)` that return containers, and perhaps `log_base` and `log_a`.
  template <class T>
  static OwnFamily of(const T& type) {
    const auto ranges = type.domain();
    OwnFamily family{.domain = {ranges.begin(), ranges.end()},
                     .h = [type](auto x, auto values) { std::ranges::copy(type.h(x), values.begin()); },
                     .f = [type](auto x, auto values) { std::ranges::copy(type.f(x), values.begin()); }};
    if constexpr (requires { &T::log_base; }) family.log_base = [type](double x) { return type.log_base(x); };
    if constexpr (requires { &T::log_a; }) family.log_a = [type](auto x, double tau) { return type.log_a(x, tau); };
    return family;
  }
};

}  // namespace conjugo
