// A model or a family, between its file's text and a host's values.
#include "core/json.h"

#include "bridge/functions.h"
#include "core/constants.h"

namespace conjugo {
namespace {

Value value_of(const Json& json, bool is_label) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (!is_label && (json == "inf" || json == "-inf")) return json == "inf" ? kInfinity : -kInfinity;
  if (json.is_string()) return json.get<std::string>();
  List items;
  Record fields;
  for (const auto& entry : json.items()) {
    const bool label = is_label || entry.key() == "column" || entry.key() == "level" || entry.key() == "baseline";
    if (json.is_array()) items.push_back(value_of(entry.value(), label));
    if (json.is_object()) fields.push_back({entry.key(), value_of(entry.value(), label)});
  }
  return json.is_array() ? Value(items) : Value(fields);
}

Json json_of(const Value& value) {
  if (value.is_null()) return {};
  if (const auto* truth = value.get<bool>()) return *truth;
  if (const auto* text = value.get<std::string>()) return *text;
  if (const auto* record = value.get<Record>()) {
    Json object = Json::object();
    for (const Field& one : *record) object[one.name] = json_of(one.value);
    return object;
  }
  if (value.get<List>() != nullptr || value.get<Array>() != nullptr || value.get<Matrix>() != nullptr) {
    Json array = Json::array();
    for (const Value& item : elements_of(value)) array.push_back(json_of(item));
    return array;
  }
  if (const auto* whole = value.get<std::int64_t>()) return *whole;
  return json_number(read(value, As<double>()));
}

}  // namespace

Value from_json_text(std::string_view text) {
  return read_json(text, "model file", [](const Json& json) { return value_of(json, false); });
}

std::string to_json_text(const Value& value) { return json_of(value).dump(2) + "\n"; }

}  // namespace conjugo
