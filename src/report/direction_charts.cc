// A rose for directions on a circle, and an equal-area net for those on a sphere. Zero is up, and angles run clockwise.
#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>

#include "core/constants.h"
#include "report/specification.h"

namespace conjugo {
namespace {

constexpr int kSide = 310;  // pixels, which a phone has room for
constexpr double kRim = 135;

// A field that is in pixels or radians already.
Json unscaled(const std::string& field) { return {{"field", field}, {"type", "quantitative"}, {"scale", nullptr}}; }

// From a point of the unit disc.
Json at(double east, double north) { return {{"x", kSide / 2.0 + kRim * east}, {"y", kSide / 2.0 - kRim * north}}; }

Json placed(Json more = Json::object()) {
  more.update({{"x", unscaled("x")}, {"y", unscaled("y")}});
  return more;
}

std::vector<Json> dial(const std::array<std::string, 4>& marks) {
  Json names = Json::array();
  for (const std::string& mark : marks) {
    const double angle = kTurn / 4 * static_cast<double>(names.size());
    names.emplace_back(at(1.09 * std::sin(angle), 1.07 * std::cos(angle)))["mark"] = mark;
  }
  return {layer({{"type", "arc"}, {"radius", kRim}, {"fill", "#fafbfc"}, {"stroke", "#c5c9d0"}}, Json::object(),
                Json::array({Json::object()})),
          layer({{"type", "text"}, {"color", "#555"}}, placed({{"text", named("mark")}}), names)};
}

std::array<std::string, 4> quarters(double turn) {
  if (turn == kTurn) return {"0", "π/2", "π", "3π/2"};
  return {"0", fmt::to_string(turn / 4), fmt::to_string(turn / 2), fmt::to_string(3 * turn / 4)};
}

Chart rose(const View& view) {
  constexpr std::size_t kMostArcs = 24;
  constexpr int kPetals = 24;
  constexpr double kHub = 0.48 * kRim;
  const double turn = view.diagnostics.turn;
  const double period = view.diagnostics.period;
  const int copies = static_cast<int>(std::lround(turn / period));  // an orientation points both ways

  std::array<double, kPetals> counts{};
  for (const double raw : view["raw"]) {
    for (int copy = 0; copy < copies && !std::isnan(raw); ++copy)
      counts.at(std::lround((raw + copy * period) / turn * kPetals) % kPetals) += 1;
  }
  Json petals = Json::array();
  for (int j = 0; j < kPetals; ++j) {
    petals.push_back({{"from", (j - 0.5) * kTurn / kPetals},
                      {"to", (j + 0.5) * kTurn / kPetals},
                      {"outer", 0.94 * kHub * std::sqrt(counts.at(j) / std::max(std::ranges::max(counts), 1.0))}});
  }

  const std::vector<std::size_t> shown = evenly(view.in_order(view["estimate"]), kMostArcs);
  const double ring = (kRim - 3 - kHub) / static_cast<double>(std::max<std::size_t>(shown.size(), 6));
  Json arcs = Json::array();
  for (std::size_t j = 0; j < shown.size() * copies; ++j) {
    const std::size_t i = shown[j % shown.size()];
    const std::size_t copy = j / shown.size();
    const double shift = static_cast<double>(copy) * period;
    const double lower = view["lower"][i];
    const double upper = view["upper"][i];
    const double radius = kHub + ring * (static_cast<double>(j % shown.size()) + 0.5);
    const double angle = (view["estimate"][i] + shift) / turn * kTurn;
    arcs.emplace_back(at(radius / kRim * std::sin(angle), radius / kRim * std::cos(angle)))
        .update({{"group", view.label(i)},
                 {"estimate", view["estimate"][i]},
                 {"lower", lower},
                 {"upper", upper},
                 {"from", (lower + shift) / turn * kTurn},
                 {"to", (upper + shift + (upper < lower ? period : 0)) / turn * kTurn},
                 {"inner", radius - 0.3 * ring},
                 {"outer", radius + 0.3 * ring}});
  }

  const Json sector{{"theta", unscaled("from")}, {"theta2", {{"field", "to"}}}, {"radius", unscaled("outer")}};
  Json band = sector;
  band.update({{"radius2", {{"field", "inner"}}}, {"tooltip", tooltip({"estimate", "lower", "upper"})}});
  std::vector<Json> layers = dial(quarters(turn));
  layers.insert(
      layers.end(),
      {layer({{"type", "arc"}, {"color", "#b4b9c2"}, {"stroke", "white"}, {"strokeWidth", 0.5}}, sector, petals),
       layer({{"type", "arc"}, {"color", kEstimateColour}, {"opacity", 0.45}}, band),
       layer(
           {{"type", "circle"}, {"color", kEstimateColour}, {"opacity", 1}, {"size", std::min(40.0, 3 * ring * ring)}},
           placed({{"tooltip", band["tooltip"]}}))});
  return {"rose", "Directions",
          fmt::format("The grey petals count the groups' raw directions. Each blue ring is one group{}: a dot at its "
                      "estimate, on an arc that is its {:g}% interval.",
                      view.groups() > kMostArcs ? fmt::format(" of {} that are shown", kMostArcs) : "",
                      100 * view.fit.model.level),
          specification(arcs, layers, kSide, kSide)};
}

using Direction = Eigen::Vector3d;

// To the right, up the page, and out of it.
Direction direction_of(const View& view, const std::string& result, std::size_t i) {
  const auto cell = [&](std::size_t j) { return view[result + view.suffixes()[j]][i]; };
  if (view.fit.model.units.empty()) return {cell(0), cell(1), view.suffixes().size() == 3 ? cell(2) : 0};
  const double longitude = cell(0) / view.diagnostics.turn * kTurn;
  const double latitude = cell(1) / view.diagnostics.turn * kTurn;
  return {std::cos(latitude) * std::sin(longitude), std::cos(latitude) * std::cos(longitude), std::sin(latitude)};
}

// Lambert's projection, with the far half of the sphere folded onto the near one.
Json projected(const Direction& direction) {
  const double scale = 1 / std::sqrt(1 + std::abs(direction.z()));
  return at(scale * direction.x(), scale * direction.y());
}

Chart net(const View& view) {
  constexpr std::size_t kMostCircles = 150;
  constexpr int kSteps = 36;
  const bool has_units = !view.fit.model.units.empty();
  const std::vector<std::size_t> shown = evenly(view.in_order(view["estimate" + view.suffixes()[0]]), 2000);
  const bool is_few = shown.size() <= kMostCircles;
  const std::array<std::string, 2> sides = has_units
                                               ? std::array<std::string, 2>{"latitude above 0", "below 0"}
                                               : std::array<std::string, 2>{"third coordinate above 0", "below 0"};
  Json points = Json::array();
  Json raws = Json::array();
  Json paths = Json::array();
  for (const std::size_t i : shown) {
    const Direction centre = direction_of(view, "estimate", i);
    const std::string& side = sides.at(centre.z() < 0 ? 1 : 0);
    points.emplace_back(projected(centre))
        .update({{"group", view.label(i)}, {"side", side}, {"radius", view["radius"][i]}, {"size", view["size"][i]}});
    if (!is_few) continue;
    if (const Direction raw = direction_of(view, "raw", i); raw.allFinite()) raws.push_back(projected(raw));
    const double radius = view["radius"][i] * (has_units ? kTurn / view.diagnostics.turn : 1);
    for (int step = 0; step <= kSteps; ++step) {
      const Direction edge =
          std::cos(radius) * centre +
          std::sin(radius) * (Eigen::AngleAxisd(step * kTurn / kSteps, centre) * centre.unitOrthogonal());
      paths.emplace_back(projected(edge)).update({{"path", i}, {"step", step}, {"side", side}});
    }
  }
  Json colour = named("side");
  colour["scale"] = {{"domain", sides}, {"range", {kEstimateColour, kPriorColour}}};
  std::vector<Json> layers =
      dial(has_units ? quarters(view.diagnostics.turn) : std::array<std::string, 4>{"+2", "+1", "−2", "−1"});
  for (const double latitude : {kTurn / 12, kTurn / 6})
    layers.push_back(layer({{"type", "arc"},
                            {"radius", kRim * std::sqrt(1 - std::sin(latitude))},
                            {"filled", false},
                            {"stroke", "#e3e6ea"},
                            {"strokeWidth", 1}},
                           Json::object(), Json::array({Json::object()})));
  layers.insert(layers.end(),
                {layer({{"type", "line"}, {"strokeWidth", 1}, {"opacity", 0.4}},
                       placed({{"color", colour}, {"detail", named("path")}, {"order", {{"field", "step"}}}}), paths),
                 layer({{"type", "point"}, {"color", kRawColour}, {"size", 14}, {"strokeWidth", 1}}, placed(), raws),
                 layer({{"type", "circle"}, {"size", is_few ? 26 : 8}, {"opacity", is_few ? 1 : 0.5}},
                       placed({{"color", colour}, {"tooltip", tooltip({"radius", "size"})}}))});
  return {
      "net", "Directions, on an equal-area net",
      "The middle is the pole, and the rim the equator. Each dot is a group's estimate. " +
          (is_few ? fmt::format(
                        "Its outline holds the true direction with {:g}% probability, and grey rings are raw values.",
                        100 * view.fit.model.level)
                  : "Of many groups, 2,000 are shown."),
      specification(points, layers, kSide, kSide)};
}

}  // namespace

void add_direction_charts(const View& view, std::vector<Chart>& charts) {
  if (view.diagnostics.period > 0) charts.push_back(rose(view));
  if (view.diagnostics.on_sphere && view.suffixes().size() <= 3) charts.push_back(net(view));
}

}  // namespace conjugo
