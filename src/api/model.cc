#include "conjugo/model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "conjugo/error.h"
#include "core/constants.h"
#include "core/json.h"
#include "families/family.h"

namespace conjugo {
namespace {

using Point = std::vector<double>;

constexpr int kFormat = 1;

Json point_json(const std::vector<double>& point) { return point.size() == 1 ? json_number(point[0]) : Json(point); }

Json to_json(const Component& component) {
  Json json{{"weight", component.weight},
            {"centre", point_json(component.centre)},
            {"strength", json_number(component.strength)}};
  if (!component.spread.empty()) json["spread"] = component.spread;
  return json;
}

double from_number(const Json& x) {
  return x.is_null() ? kUndefined : x == "inf" ? kInfinity : x == "-inf" ? -kInfinity : x.get<double>();
}

bool is_moderate(double x) { return x >= 1 / kLargestNumber && x <= kLargestNumber; }

Point read_point(const Json& point) {
  Point cells;
  std::ranges::transform(point.is_array() ? point : Json::array({point}), std::back_inserter(cells), from_number);
  return cells;
}

Json to_json(const Coefficient& one) {
  Json json{{"column", one.column.empty() ? Json() : Json(one.column)}};
  if (!one.level.empty()) json.update({{"level", one.level}, {"baseline", one.baseline}, {"share", one.share}});
  if (one.level.empty() && !one.column.empty()) json.update({{"at", one.at}, {"scale", one.scale}});
  json.update({{"estimate", point_json(one.estimate)},
               {"sd", point_json(one.sd)},
               {"lower", point_json(one.lower)},
               {"upper", point_json(one.upper)}});
  return json;
}

Component read_component(const Json& entry) {
  return {entry.value("weight", 1.0), read_point(entry.at("centre")), from_number(entry.at("strength")),
          entry.value("spread", Point())};
}

void read_extensions(const Json& json, Model& model) {
  for (const Json& one : json.value("coefficients", Json::array())) {
    model.coefficients.push_back({one.at("column").is_null() ? "" : one["column"].get<std::string>(),
                                  one.value("level", ""), one.value("baseline", ""), one.value("at", 0.0),
                                  one.value("scale", 1.0), read_point(one.at("estimate")), read_point(one.at("sd")),
                                  read_point(one.at("lower")), read_point(one.at("upper")), one.value("share", 0.0)});
  }
  if (json.contains("size_trend")) {
    const Json& trend = json["size_trend"];
    model.size_trend = {trend.at("centre"), trend.at("strength"), trend.at("at"),
                        trend.at("scale"),  trend.at("lowest"),   trend.at("highest")};
  }
  if (json.contains("spreads")) model.spreads = read_component(json["spreads"]);
  model.dispersion = json.value("dispersion", 1.0);
  model.choices = json.value("choices", std::vector<std::string>());
  const auto positive = [](double x) { return x > 0 && x < kInfinity; };
  if (!is_moderate(model.dispersion) ||
      (model.size_trend && (model.size_trend->lowest > model.size_trend->highest || model.size_trend->scale <= 0)) ||
      (model.spreads &&
       !(model.spreads->centre.size() == 1 && positive(model.spreads->centre[0]) && positive(model.spreads->strength))))
    throw InputError("the model's dispersion, spreads or size trend are not those of a fit.");
}

Model read_model(const Json& json) {
  if (json.at("format") != kFormat) {
    throw InputError("the model file has format " + json["format"].dump(-1, ' ', true).substr(0, 20) +
                     ", which this version cannot read.");
  }
  const auto text = [&](const char* key) {
    return json.contains(key) && !json[key].is_null() ? json[key].get<std::string>() : "";
  };
  Model model{.family = json.at("family"), .method = text("method"), .base = text("base"), .units = text("units")};
  for (const Json& entry : json.at("components")) model.components.push_back(read_component(entry));
  for (const Json& entry : json.value("nodes", Json::array())) {
    const double member = entry.at("member");
    if (member < 0 || member > static_cast<double>(model.nodes.size()) || member != std::floor(member))
      throw InputError("the members of the model's nodes must be numbered in order, from 0.");
    model.nodes.push_back({static_cast<std::size_t>(member), read_component(entry),
                           entry.contains("precision") ? std::optional(from_number(entry["precision"])) : std::nullopt,
                           entry.value("spread", std::vector<double>()), entry.value("terms", std::vector<double>())});
  }
  read_extensions(json, model);
  if (json.contains("family_definition")) model.family_definition = nlohmann::json(json["family_definition"]).dump();
  if (json.contains("variance_prior"))
    model.variance_prior = {json["variance_prior"].at("shape"), json["variance_prior"].at("scale")};
  if (json.contains("precision") && !json["precision"].is_null()) {
    const double precision = from_number(json["precision"]);
    if (!is_moderate(precision)) throw InputError("the model's precision must be above 0, from 1e-100 to 1e100.");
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
            {"hyperparameters", hyperparameters},
            {"components", Json::array()},
            {"coefficients", Json::array()},
            {"choices", choices},
            {"precision", precision ? json_number(*precision) : Json()},
            {"precision_estimated", precision_estimated},
            {"base", base},
            {"units", units.empty() ? Json() : Json(units)},
            {"level", level},
            {"groups", groups},
            {"rows", rows},
            {"rows_skipped", rows_skipped}};
  for (const Component& component : components) json["components"].push_back(conjugo::to_json(component));
  for (const Coefficient& coefficient : coefficients) json["coefficients"].push_back(conjugo::to_json(coefficient));
  if (size_trend) {
    json["size_trend"] = {{"centre", size_trend->centre}, {"strength", size_trend->strength},
                          {"at", size_trend->at},         {"scale", size_trend->scale},
                          {"lowest", size_trend->lowest}, {"highest", size_trend->highest}};
  }
  if (dispersion != 1) json["dispersion"] = dispersion;
  if (spreads) json["spreads"] = conjugo::to_json(*spreads);
  if (!family_definition.empty()) json["family_definition"] = Json::parse(family_definition);
  if (variance_prior) json["variance_prior"] = {{"shape", variance_prior->shape}, {"scale", variance_prior->scale}};
  if (posterior_means) {
    json["posterior_means"] = {{"centre", point_json(posterior_means->centre)},
                               {"log_strength", posterior_means->log_strength}};
    if (posterior_means->precision) json["posterior_means"]["precision"] = *posterior_means->precision;
  }
  if (effective_sample_size) json["effective_sample_size"] = *effective_sample_size;
  if (adm_information) json["adm_information"] = *adm_information;
  for (const IntegrationNode& node : nodes) {
    Json entry{{"member", node.member}};
    entry.update(conjugo::to_json(node.prior));
    if (node.precision) entry["precision"] = *node.precision;
    if (!node.terms.empty()) entry["terms"] = node.terms;
    if (!node.spread.empty()) entry["spread"] = node.spread;
    json["nodes"].push_back(std::move(entry));
  }
  return json.dump(2) + "\n";
}

}  // namespace conjugo
