#include "conjugo/model.h"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace conjugo {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

// NaN is written as null.
Json number(double x) { return std::isinf(x) ? Json(x > 0 ? "inf" : "-inf") : Json(x); }

Json to_json(const Component& component) {
  return {{"weight", component.weight},
          {"centre", component.centre.size() == 1 ? Json(component.centre[0]) : Json(component.centre)},
          {"strength", number(component.strength)}};
}

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::array kNames{"ok", "complete_pooling", "no_pooling", "boundary", "not_identified", "zero_resultant"};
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
    json["nodes"].push_back(std::move(entry));
  }
  return json.dump(2) + "\n";
}

}  // namespace conjugo
