#include "conjugo/model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "conjugo/error.h"
#include "core/constants.h"
#include "core/text.h"

namespace conjugo {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

// NaN is written as null.
Json number(double x) { return std::isinf(x) ? Json(x > 0 ? "inf" : "-inf") : Json(x); }

Json to_json(const Component& component) {
  return {{"weight", component.weight},
          {"centre", component.centre.size() == 1 ? number(component.centre[0]) : Json(component.centre)},
          {"strength", number(component.strength)}};
}

double from_number(const Json& x) {
  return x.is_null() ? kUndefined : x == "inf" ? kInfinity : x == "-inf" ? -kInfinity : x.get<double>();
}

Model read_model(const Json& json) {
  if (json.at("format") != kFormat) {
    throw InputError("the model file has format " + std::to_string(json.at("format").get<int>()) +
                     ", which this version cannot read.");
  }
  const auto text = [&](const char* key) {
    return json.contains(key) && !json[key].is_null() ? json[key].get<std::string>() : "";
  };
  Model model{.family = json.at("family"), .method = text("method"), .base = text("base"), .units = text("units")};
  for (const Json& entry : json.at("components")) {
    Component& component = model.components.emplace_back(entry.value("weight", 1.0));
    component.strength = from_number(entry.at("strength"));
    const Json& centre = entry.at("centre");
    if (!centre.is_array()) component.centre = {from_number(centre)};
    if (centre.is_array()) std::ranges::transform(centre, std::back_inserter(component.centre), from_number);
  }
  if (json.contains("precision") && !json["precision"].is_null()) {
    const double precision = from_number(json["precision"]);
    if (!(precision > 0 && precision < kInfinity))
      throw InputError("the model's precision must be above 0 and finite.");
    model.precision = precision;
  }
  return model;
}

}  // namespace

Model Model::from_json(std::string_view text) {
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > 16) throw InputError("the model file is nested too deeply to be one.");
    return true;
  };
  try {
    return read_model(Json::parse(text, shallow));
  } catch (const Json::exception& error) {
    throw InputError("the model file cannot be read: " + printable(error.what()) + ".");
  }
}

std::string_view to_string(Status status) {
  constexpr std::array kNames{"ok",       "complete_pooling", "no_pooling",    "unbounded_centre",
                              "boundary", "not_identified",   "zero_resultant"};
  return kNames[static_cast<std::size_t>(status)];
}

std::string Model::to_json() const {
  Json json{{"format", kFormat},
            {"family", family},
            {"method", method},
            {"status", to_string(status)},
            {"log_marginal", number(log_marginal)},
            {"components", Json::array()},
            {"coefficients", Json::array()},
            {"precision", precision ? number(*precision) : Json()},
            {"precision_estimated", precision_estimated},
            {"base", base},
            {"units", units.empty() ? Json() : Json(units)},
            {"level", level},
            {"groups", groups},
            {"rows", rows},
            {"rows_skipped", rows_skipped}};
  for (const Component& component : components) json["components"].push_back(conjugo::to_json(component));
  if (adm_information) json["adm_information"] = *adm_information;
  for (const IntegrationNode& node : nodes) {
    Json entry{{"member", node.member}};
    entry.update(conjugo::to_json(node.prior));
    if (node.precision) entry["precision"] = *node.precision;
    if (!node.spread.empty()) entry["spread"] = node.spread;
    json["nodes"].push_back(std::move(entry));
  }
  return json.dump(2) + "\n";
}

}  // namespace conjugo
