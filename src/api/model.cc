#include "conjugo/model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "conjugo/error.h"
#include "core/constants.h"
#include "core/json.h"

namespace conjugo {
namespace {

constexpr int kFormat = 1;

Json point_json(const std::vector<double>& point) { return point.size() == 1 ? json_number(point[0]) : Json(point); }

Json to_json(const Component& component) {
  return {{"weight", component.weight},
          {"centre", point_json(component.centre)},
          {"strength", json_number(component.strength)}};
}

double from_number(const Json& x) {
  return x.is_null() ? kUndefined : x == "inf" ? kInfinity : x == "-inf" ? -kInfinity : x.get<double>();
}

Component read_component(const Json& entry) {
  Component component{entry.value("weight", 1.0), {}, from_number(entry.at("strength"))};
  const Json& centre = entry.at("centre");
  std::ranges::transform(centre.is_array() ? centre : Json::array({centre}), std::back_inserter(component.centre),
                         from_number);
  return component;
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
  for (const Json& entry : json.at("components")) model.components.push_back(read_component(entry));
  for (const Json& entry : json.value("nodes", Json::array())) {
    model.nodes.push_back({entry.at("member"), read_component(entry),
                           entry.contains("precision") ? std::optional(from_number(entry["precision"])) : std::nullopt,
                           entry.value("spread", std::vector<double>())});
  }
  if (json.contains("family_definition")) model.family_definition = nlohmann::json(json["family_definition"]).dump();
  if (json.contains("variance_prior"))
    model.variance_prior = {json["variance_prior"].at("shape"), json["variance_prior"].at("scale")};
  if (json.contains("precision") && !json["precision"].is_null()) {
    const double precision = from_number(json["precision"]);
    if (!(precision > 0 && precision < kInfinity))
      throw InputError("the model's precision must be above 0 and finite.");
    model.precision = precision;
  }
  return model;
}

}  // namespace

Model Model::from_json(std::string_view text) { return read_json(text, "model file", read_model); }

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
            {"log_marginal", json_number(log_marginal)},
            {"components", Json::array()},
            {"coefficients", Json::array()},
            {"precision", precision ? json_number(*precision) : Json()},
            {"precision_estimated", precision_estimated},
            {"base", base},
            {"units", units.empty() ? Json() : Json(units)},
            {"level", level},
            {"groups", groups},
            {"rows", rows},
            {"rows_skipped", rows_skipped}};
  for (const Component& component : components) json["components"].push_back(conjugo::to_json(component));
  if (!family_definition.empty()) json["family_definition"] = Json::parse(family_definition);
  if (variance_prior) json["variance_prior"] = {{"shape", variance_prior->shape}, {"scale", variance_prior->scale}};
  if (posterior_means) {
    json["posterior_means"] = {{"centre", point_json(posterior_means->centre)},
                               {"log_strength", posterior_means->log_strength}};
    if (posterior_means->precision) json["posterior_means"]["precision"] = *posterior_means->precision;
  }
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
