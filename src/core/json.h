#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "conjugo/error.h"
#include "core/text.h"

namespace conjugo {

using Json = nlohmann::ordered_json;

inline constexpr std::size_t kLargestJson = std::size_t{1}
                                            << 30;  // a model of 1,000 coefficients takes a quarter of it

// NaN is written as null.
inline Json json_number(double x) { return std::isinf(x) ? Json(x > 0 ? "inf" : "-inf") : Json(x); }

// Throws InputError for text that would take long, or much memory, to parse.
void check_json_limits(std::string_view text, const std::string& kind);

// What `read` makes of a user's JSON. Whatever the library finds wrong becomes an InputError about this kind of file.
template <class Read>
auto read_json(std::string_view text, const std::string& kind, Read read) {
  check_json_limits(text, kind);
  try {
    return read(Json::parse(text));
  } catch (const Json::exception& error) {
    throw InputError("the " + kind + " cannot be read: " + printable(std::string_view(error.what()).substr(0, 300)) +
                     ".");
  }
}

}  // namespace conjugo
