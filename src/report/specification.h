// The pieces of which each Vega-Lite specification is made. Users' text goes only into data, never into a title or a
// field's name, since Vega-Lite splices those into expressions.
#pragma once

#include "report/view.h"

namespace conjugo {

inline constexpr const char* kEstimateColour = "#1f6fb2";
inline constexpr const char* kRawColour = "#6b717c";
inline constexpr const char* kPriorColour = "#d9730d";

// A field of numbers, whose axis need not reach zero.
inline Json measured(const std::string& field, const Json& title = nullptr) {
  return {{"field", field}, {"type", "quantitative"}, {"title", title}, {"scale", {{"zero", false}}}};
}

inline Json named(const std::string& field) { return {{"field", field}, {"type", "nominal"}}; }

// The group, and these numbers.
inline Json tooltip(const std::vector<std::string>& fields) {
  Json lines = Json::array({named("group")});
  for (const std::string& field : fields)
    lines.push_back({{"field", field}, {"type", "quantitative"}, {"format", ".4~g"}});
  return lines;
}

// With no data of its own, it has those of the chart.
inline Json layer(Json mark, Json encoding, Json data = nullptr) {
  Json result{{"mark", std::move(mark)}, {"encoding", std::move(encoding)}};
  if (!data.is_null()) result["data"] = {{"values", std::move(data)}};
  return result;
}

// With no width, it is as wide as its place.
inline std::string specification(Json data, const std::vector<Json>& layers, int height,
                                 std::optional<int> width = std::nullopt) {
  const Json config = Json::parse(R"({
    "view": {"stroke": null},
    "axis": {"gridColor": "#eceef1", "domainColor": "#c5c9d0", "tickColor": "#c5c9d0", "labelColor": "#444",
             "labelFontSize": 11, "labelSeparation": 6, "titleFontSize": 12, "titleFontWeight": "normal"},
    "legend": {"orient": "top", "title": null}})");
  return dump_for_page({{"$schema", "https://vega.github.io/schema/vega-lite/v6.json"},
                        {"width", width ? Json(*width) : Json("container")},
                        {"height", height},
                        {"data", {{"values", std::move(data)}}},
                        {"layer", layers},
                        {"config", config}});
}

// Each adds those that suit the fit.
void add_direction_charts(const View& view, std::vector<Chart>& charts);
void add_line_charts(const View& view, std::vector<Chart>& charts);

}  // namespace conjugo
