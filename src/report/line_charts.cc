// The charts of a parameter that lies along a line. An angle's circle is cut opposite the prior's centre.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "report/specification.h"

namespace conjugo {
namespace {

constexpr std::size_t kMostNamed = 60;
constexpr std::size_t kMostMarks = 400;
constexpr std::size_t kMostPoints = 1500;
constexpr std::size_t kMostCoordinatesShown = 4;

// One coordinate of every group.
class Coordinate {
 public:
  Coordinate(const View& view, std::string suffix)
      : view_(view),
        suffix_(std::move(suffix)),
        estimates_(unwrapped("estimate")),
        raws_(unwrapped("raw")),
        order_(view.in_order(estimates_)) {}

  bool is_empty() const { return order_.empty(); }

  Chart intervals() const {
    const bool is_named = order_.size() <= kMostNamed;
    Json rows = Json::array();
    std::vector<std::size_t> places(order_.size());
    std::iota(places.begin(), places.end(), 0);
    for (const std::size_t place : evenly(places, kMostMarks)) {
      const std::size_t i = order_[order_.size() - 1 - place];
      Json& row = rows.emplace_back(row_of(i));
      row["place"] = place + 1;
      const auto [lower, upper] = interval_of(i);
      row.update({{"lower", lower}, {"upper", upper}});
    }
    Json y = is_named ? named("group") : measured("place", "Place, from the highest estimate");
    y.update(is_named ? Json{{"title", nullptr}, {"sort", nullptr}, {"axis", {{"labelLimit", 110}}}}
                      : Json{{"scale", {{"reverse", true}, {"zero", false}, {"nice", false}, {"padding", 6}}}});
    const Json tips = tooltip({"raw", "estimate", "lower", "upper", "size"});
    const int size = is_named ? 50 : 10;
    const std::vector<Json> layers{
        layer({{"type", "rule"},
               {"color", kEstimateColour},
               {"opacity", is_named ? 0.6 : 0.35},
               {"strokeWidth", is_named ? 2 : 1}},
              {{"y", y}, {"x", axis("lower")}, {"x2", {{"field", "upper"}}}, {"tooltip", tips}}),
        layer({{"type", "point"}, {"color", kRawColour}, {"size", size}, {"strokeWidth", 1}},
              {{"y", y}, {"x", axis("raw")}, {"tooltip", tips}}),
        layer({{"type", "circle"}, {"color", kEstimateColour}, {"size", size}, {"opacity", 1}},
              {{"y", y}, {"x", axis("estimate")}, {"tooltip", tips}})};
    return chart("intervals", "Estimates in order",
                 fmt::format("A blue dot is a group's estimate, and its line the {:g}% interval. A grey ring is the "
                             "raw value. Where lines overlap, the order is uncertain.{}",
                             100 * view_.fit.model.level, sample_note(kMostMarks)),
                 specification(rows, layers, is_named ? 20 + 18 * static_cast<int>(order_.size()) : 380));
  }

  Chart shrinkage() const {
    constexpr std::size_t kMostLines = 150;
    Json rows = Json::array();
    // Of very many, the few wildest would set the scale.
    const std::vector<std::size_t> order = view_.in_order(raws_);
    const auto wild = std::ssize(order) / 1000;
    for (const std::size_t i : evenly({order.begin() + wild, order.end() - wild}, kMostLines)) {
      for (const auto& [stage, value] : {std::pair("Raw", raws_[i]), std::pair("Estimate", estimates_[i])})
        rows.emplace_back(row_of(i)).update({{"line", i}, {"stage", stage}, {"value", value}});
    }
    Json y = named("stage");
    y.update({{"title", nullptr}, {"sort", nullptr}, {"scale", {{"padding", 0.08}}}});
    const Json where{
        {"x", axis("value")}, {"y", y}, {"detail", named("line")}, {"tooltip", tooltip({"raw", "estimate", "size"})}};
    const double opacity = order_.size() > kMostNamed ? 0.3 : 0.6;
    return chart(
        "shrinkage", "From raw value to estimate",
        "Each line runs from a group's raw value to its estimate. The less data a group has, the further it moves "
        "towards the rest." +
            sample_note(kMostLines),
        specification(
            rows,
            {layer({{"type", "line"}, {"color", kEstimateColour}, {"opacity", opacity}, {"strokeWidth", 1}}, where),
             layer({{"type", "circle"}, {"color", kEstimateColour}, {"opacity", opacity}}, where)},
            220));
  }

  Chart funnel() const {
    const Numbers sizes = view_["size"];
    std::vector<std::size_t> shown = order_;
    std::erase_if(shown, [&](std::size_t i) { return !(sizes[i] > 0); });
    const bool is_binned = shown.size() > kMostPoints;
    Json x = measured("size", "Size: how much data the group has");
    x["scale"] = {{"type", "log"}, {"nice", false}, {"padding", 10}};
    x["axis"] = {{"tickCount", 5}, {"grid", false}};
    const Json tips = tooltip({"raw", "estimate", "size"});
    std::vector<Json> layers{layer({{"type", "point"}, {"color", kRawColour}, {"strokeWidth", 1}, {"opacity", 0.6}},
                                   {{"x", x}, {"y", axis("raw")}, {"tooltip", tips}}),
                             layer({{"type", "circle"}, {"color", kEstimateColour}, {"size", 36}},
                                   {{"x", x}, {"y", axis("estimate")}, {"tooltip", tips}})};
    if (is_binned) {
      const Json shade{{"field", "groups"},
                       {"type", "quantitative"},
                       {"legend", nullptr},
                       {"scale", {{"type", "log"}, {"range", {"#dfe3e8", "#39424e"}}}}};
      layers[0] = layer("rect",
                        {{"x", x},
                         {"x2", {{"field", "size2"}}},
                         {"y", axis("estimate")},
                         {"y2", {{"field", "estimate2"}}},
                         {"color", shade},
                         {"tooltip", measured("groups", "groups")}},
                        cells_of(shown, sizes));
      shown.erase(shown.begin() + 25, shown.end() - 25);
    }
    Json rows = Json::array();
    for (const std::size_t i : shown) rows.push_back(row_of(i));
    return chart("funnel", "Estimate against size",
                 is_binned ? "Darker cells hold more groups, and the dots are the 25 highest and the 25 lowest "
                             "estimates. It takes data for a group to stand out."
                           : "Raw values (grey rings) scatter widely where groups are small, mostly by chance. "
                             "Estimates (blue dots) do not.",
                 specification(rows, layers, 280));
  }

  std::optional<Chart> prior() const {
    const std::vector<std::size_t> order = view_.in_order(raws_);
    if (!view_.diagnostics.prior_density || order.empty()) return std::nullopt;
    const std::size_t outside = order.size() / 200;
    const double low = raws_[order[outside]];
    const double span = raws_[order[order.size() - 1 - outside]] - low;
    if (!(span > 0)) return std::nullopt;
    const auto bins = static_cast<std::size_t>(std::clamp(2 * std::cbrt(static_cast<double>(order.size())), 6.0, 40.0));
    const double width = span / static_cast<double>(bins);
    Point heights(bins);
    for (const std::size_t i : std::span(order).subspan(outside, order.size() - 2 * outside))
      heights[std::min(static_cast<std::size_t>((raws_[i] - low) / width), bins - 1)] +=
          1 / width / static_cast<double>(order.size());
    Json bars = Json::array();
    for (const double height : heights) {
      const double from = low + width * static_cast<double>(bars.size());
      bars.push_back({{"x", from}, {"x2", from + width}, {"density", height}});
    }

    // A narrow prior lies where the estimates do, and a pole is cut off.
    Point x(200);
    for (std::size_t j = 0; j < x.size(); ++j)
      x[j] = low + span * (static_cast<double>(j) + 0.5) / static_cast<double>(x.size());
    for (const std::size_t i : evenly(order_, 40)) x.push_back(std::clamp(estimates_[i], x[0], x[199]));
    const Point density = view_.diagnostics.prior_density(x);
    const double top =
        1.05 * std::clamp(std::ranges::max(density), std::ranges::max(heights), 4 * std::ranges::max(heights));
    Json curve = Json::array();
    for (std::size_t j = 0; j < x.size(); ++j)
      curve.push_back({{"x", x[j]}, {"density", std::min(density[j], 2 * top)}});
    Json y = measured("density", "How common");
    y.update({{"scale", {{"domain", {0, top}}}}, {"axis", {{"labels", false}, {"ticks", false}, {"grid", false}}}});
    return chart("prior", "How the groups truly differ",
                 "The bars count the raw values, which mix real differences with chance. The curve is the prior: how "
                 "the true values are spread, with chance taken out.",
                 specification(bars,
                               {layer({{"type", "rect"}, {"color", "#c9cdd4"}, {"stroke", "white"}},
                                      {{"x", axis("x")}, {"x2", {{"field", "x2"}}}, {"y", y}, {"y2", {{"datum", 0}}}}),
                                layer({{"type", "line"}, {"color", kPriorColour}, {"strokeWidth", 2.5}, {"clip", true}},
                                      {{"x", axis("x")}, {"y", y}}, curve)},
                               240));
  }

 private:
  Point unwrapped(const std::string& result) const {
    const Numbers cells = view_[result + suffix_];
    Point values(cells.size());
    std::ranges::transform(cells, values.begin(), [&](double x) { return view_.unwrapped(x); });
    return values;
  }

  std::pair<double, double> interval_of(std::size_t i) const {
    const double lower = view_["lower" + suffix_][i];
    const double upper = view_["upper" + suffix_][i];
    const double period = view_.diagnostics.period;
    if (period == 0) return {lower, upper};
    const double start = view_.unwrapped(lower, estimates_[i] - period / 2);
    return {start, start + upper - lower + (upper < lower ? period : 0)};
  }

  Json row_of(std::size_t i) const {
    return {{"group", view_.label(i)}, {"raw", raws_[i]}, {"estimate", estimates_[i]}, {"size", view_["size"][i]}};
  }

  Json axis(const std::string& field) const {
    const std::string& units = view_.fit.model.units;
    Json result = measured(field, units.empty() ? "Value" : "Direction, in " + units);
    result["axis"] = {{"tickCount", 6}};
    if (const double period = view_.diagnostics.period; period > 0) {
      result["axis"]["labelExpr"] = fmt::format("format((datum.value % {0} + {0}) % {0}, '.4~g')", period);
      // Round ticks stay round past a whole turn only if they divide it.
      const bool is_wide = estimates_[order_.back()] - estimates_[order_.front()] > period / 6;
      for (int tick = -8; is_wide && tick <= 16; ++tick) result["axis"]["values"].push_back(tick * period / 8);
      if (is_wide) result["axis"].erase("tickCount");
    }
    return result;
  }

  Json cells_of(const std::vector<std::size_t>& ordered, Numbers sizes) const {
    constexpr int kCells = 48;
    const auto [smallest, largest] = std::ranges::minmax(ordered, {}, [&](std::size_t i) { return sizes[i]; });
    const double left = std::log(sizes[smallest]);
    const double across = std::max(std::log(sizes[largest]) - left, 0.1) / kCells;
    const double bottom = estimates_[ordered.front()];
    const double up = std::max(estimates_[ordered.back()] - bottom, 1e-9 * std::abs(bottom) + 1e-300) / kCells;
    const auto cell = [](double place) { return std::min(static_cast<int>(place), kCells - 1); };
    std::map<std::pair<int, int>, std::int64_t> counts;
    for (const std::size_t i : ordered)
      ++counts[{cell((std::log(sizes[i]) - left) / across), cell((estimates_[i] - bottom) / up)}];
    Json cells = Json::array();
    for (const auto& [place, count] : counts) {
      const auto [column, row] = place;
      cells.push_back({{"size", std::exp(left + column * across)},
                       {"size2", std::exp(left + (column + 1) * across)},
                       {"estimate", bottom + row * up},
                       {"estimate2", bottom + (row + 1) * up},
                       {"groups", count}});
    }
    return cells;
  }

  std::string sample_note(std::size_t most) const {
    return order_.size() <= most ? "" : fmt::format(" {} of the groups are shown, evenly spaced in order.", most);
  }

  Chart chart(const std::string& name, const std::string& title, std::string caption, std::string specification) const {
    return {name + suffix_, suffix_.empty() ? title : title + ": " + suffix_.substr(1), std::move(caption),
            std::move(specification)};
  }

  const View& view_;
  std::string suffix_;
  Point estimates_;
  Point raws_;
  std::vector<std::size_t> order_;
};

Chart radii(const View& view) {
  Json rows = Json::array();
  for (const std::size_t i : evenly(view.in_order(view["size"]), kMostPoints)) {
    if (view["size"][i] > 0)
      rows.push_back({{"group", view.label(i)}, {"size", view["size"][i]}, {"radius", view["radius"][i]}});
  }
  Json x = measured("size", "Size: how much data the group has");
  x["scale"] = {{"type", "log"}, {"nice", false}, {"padding", 10}};
  return {
      "funnel", "Uncertainty against size",
      fmt::format("With {:g}% probability, a group's true value lies within this distance of its estimate.",
                  100 * view.fit.model.level),
      specification(rows,
                    {layer({{"type", "circle"}, {"color", kEstimateColour}},
                           {{"x", x}, {"y", measured("radius", "Radius")}, {"tooltip", tooltip({"size", "radius"})}})},
                    260)};
}

Chart calibration(const Diagnostics& diagnostics) {
  Json rows = Json::array();
  for (int percent = 0; percent <= 100; percent += 5) {
    const double level = percent / 100.0;
    const double chance = 1.96 * std::sqrt(level * (1 - level) / static_cast<double>(diagnostics.least_levels.size()));
    rows.push_back({{"promised", level},
                    {"held", percent == 0 ? 0 : share_inside(diagnostics, level)},
                    {"low", std::max(level - chance, 0.0)},
                    {"high", std::min(level + chance, 1.0)}});
  }
  const auto share = [](const std::string& field, const std::string& title) {
    Json result = measured(field, title);
    result["axis"] = {{"format", "%"}, {"tickCount", 5}};
    return result;
  };
  const Json x = share("promised", "Share that the predictions should hold");
  return {"calibration", "Do its predictions hold?",
          "Each group's data are set against what the model predicts for a group like it. The line should stay in the "
          "grey band, or leave it only briefly.",
          specification(rows,
                        {layer({{"type", "area"}, {"color", "#dfe2e7"}},
                               {{"x", x}, {"y", share("low", "Share that they held")}, {"y2", {{"field", "high"}}}}),
                         layer({{"type", "line"}, {"color", kEstimateColour}, {"strokeWidth", 2.5}},
                               {{"x", x}, {"y", share("held", "Share that they held")}})},
                        260)};
}

}  // namespace

void add_line_charts(const View& view, std::vector<Chart>& charts) {
  const std::span<const std::string> suffixes = view.suffixes();
  for (const std::string& suffix :
       suffixes.first(view.has("radius") ? 0 : std::min(suffixes.size(), kMostCoordinatesShown))) {
    const Coordinate coordinate(view, suffix);
    if (coordinate.is_empty()) continue;
    if (view.has("lower" + suffix)) charts.push_back(coordinate.intervals());
    if (&suffix != suffixes.data()) continue;
    charts.insert(charts.end(), {coordinate.shrinkage(), coordinate.funnel()});
    if (std::optional<Chart> prior = coordinate.prior()) charts.push_back(std::move(*prior));
  }
  if (view.has("radius")) charts.push_back(radii(view));
  if (!view.diagnostics.least_levels.empty()) charts.push_back(calibration(view.diagnostics));
}

}  // namespace conjugo
