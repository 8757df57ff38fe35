#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "conjugo/error.h"
#include "core/text.h"

namespace conjugo {

using Json = nlohmann::ordered_json;

// NaN is written as null.
inline Json json_number(double x) { return std::isinf(x) ? Json(x > 0 ? "inf" : "-inf") : Json(x); }

// What `read` makes of a user's JSON. Whatever the library finds wrong becomes an InputError about this kind of file.
template <class Read>
auto read_json(std::string_view text, const std::string& kind, Read read) {
  const auto shallow = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > 16) throw InputError("the " + kind + " is nested too deeply to be one.");
    return true;
  };
  try {
    return read(Json::parse(text, shallow));
  } catch (const Json::exception& error) {
    throw InputError("the " + kind + " cannot be read: " + printable(std::string_view(error.what()).substr(0, 300)) +
                     ".");
  }
}

}  // namespace conjugo
