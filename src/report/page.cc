// The page: its words, and its table. page.js lays them out, as text and never as markup.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "report/specification.h"

namespace conjugo {
namespace {

// clang-format off
constexpr std::string_view kLayout =
#include "report/page.html.inc"
    ;
constexpr auto kParts = std::to_array<std::pair<const char*, const char*>>({
    {"/* style */",
#include "report/page.css.inc"
    },
    {"/* licence */",
#include "report/vega/LICENSE.inc"
    },
    {"/* vega */",
#include "report/vega/vega-embed.js.inc"
    },
    {"/* script */",
#include "report/page.js.inc"
    }});
// clang-format on

constexpr std::size_t kMostRows = 5000;
constexpr std::size_t kMostColumns = 20;

using Sentences = std::vector<std::string>;

Sentences what_was_fitted(const View& view) {
  const Model& model = view.fit.model;
  Sentences text{fmt::format("The table has {} in {}. They were read as {} (the {} family).",
                             count_of(model.rows, "row"), count_of(model.groups, "group"), view.diagnostics.data,
                             model.family)};
  text.emplace_back(
      model.method == "given"
          ? "Each estimate blends a group's own data with a prior that was given: what was known of such groups "
            "beforehand."
          : "A small group's raw value is much affected by chance. So each estimate blends a group's own data with "
            "what all the groups have in common, and leans on its own data as far as there is enough.");
  if (const std::vector<std::size_t> order = view.in_order(view["shrinkage"]); !order.empty()) {
    const auto percent = [&](std::size_t place) { return 100 * view["shrinkage"][order[place]]; };
    text.back() += fmt::format(
        " A typical group moved {:.0f}% of the way from its raw value to the common one, and none more than {:.0f}%.",
        percent(order.size() / 2), percent(order.size() - 1));
  }
  return text;
}

Sentences what_was_chosen(const Model& model) {
  if (model.method == "given") return {"Nothing: the prior was given."};
  if (!model.choices.empty()) return model.choices;
  return {"Only how much the groups differ. The model needed nothing more, or was told to use nothing more."};
}

Sentences how_far_to_trust(const View& view) {
  const Model& model = view.fit.model;
  const double percent = 100 * model.level;
  Sentences text;
  if (model.method == "given") {
    text.push_back(fmt::format(
        "If the prior suits these groups, each interval holds the true value with {:g}% probability.", percent));
  } else if (model.method == "ml" || model.method == "reml") {
    text.emplace_back(
        "The intervals take what was learned about the groups for certain. They are too narrow unless groups are "
        "many.");
  } else {
    text.push_back(
        fmt::format("About {:g} of every 100 intervals should hold their group's true value. They allow for the doubt "
                    "about what the groups have in common.",
                    percent));
  }
  if (const auto count = std::ssize(view.diagnostics.least_levels); count > 0) {
    const double share = share_inside(view.diagnostics, model.level);
    const bool is_short =
        model.level - share > 2.5 * std::sqrt(model.level * (1 - model.level) / static_cast<double>(count));
    text.push_back(fmt::format(
        "As a test, the data of {} were set against the model's {:g}% prediction for a group like each. {:.0f}% lay "
        "inside, which {}.",
        count_of(count, "group"), percent, 100 * share,
        is_short ? "is too few: the model misses something, so trust it less" : "gives no cause for doubt"));
  }
  text.emplace_back(
      "A group that differs from the rest for a reason that the table does not record will be pulled too far. And a "
      "difference between groups does not show its cause.");
  return text;
}

Json table_of(const View& view) {
  const std::vector<std::size_t> order = view.in_order(view["estimate" + view.suffixes().at(0)]);
  std::vector<std::size_t> rows(std::min(view.groups(), kMostRows));
  std::iota(rows.begin(), rows.end(), 0);
  std::string note;
  if (view.groups() > kMostRows && order.size() > kMostRows) {
    constexpr std::ptrdiff_t kEach = kMostRows / 3;
    const std::vector<std::size_t> by_size = view.in_order(view["size"]);
    std::set<std::size_t> kept(by_size.end() - kEach, by_size.end());
    kept.insert(order.begin(), order.begin() + kEach);
    kept.insert(order.end() - kEach, order.end());
    rows.assign(kept.begin(), kept.end());
    note = "those with the highest and the lowest estimates, and the largest";
  }
  if (rows.size() < view.groups())
    note = fmt::format("The page holds {} of the {}: {}. The file of estimates has them all.",
                       fmt::group_digits(rows.size()), count_of(static_cast<std::int64_t>(view.groups()), "group"),
                       note.empty() ? "the first" : note);

  std::string heading;
  for (const Column& column : view.labels()) heading += (heading.empty() ? "" : ", ") + column.name;
  Json columns = Json::array({{{"name", heading.empty() ? "group" : heading}, {"cells", Json::array()}}});
  for (const std::size_t i : rows) columns[0]["cells"].push_back(view.label(i));
  const std::span<const Column> results = std::span(view.fit.groups.columns).subspan(view.labels().size());
  for (const Column& column : results) {
    if (columns.size() >= kMostColumns && &column < &results.back() - 1) continue;  // a long vector keeps its radius
    Json cells = Json::array();
    const auto add = [&]<class Cells>(const Cells& all) {
      for (const std::size_t i : rows)
        cells.push_back(std::is_same_v<Cells, Numbers> && std::isinf(std::get<Numbers>(column.cells)[i])
                            ? json_number(std::get<Numbers>(column.cells)[i])
                            : Json(all[i]));
    };
    std::visit(add, column.cells);
    columns.push_back({{"name", column.name}, {"cells", std::move(cells)}});
  }
  return {{"note", note}, {"columns", std::move(columns)}};
}

Json json_of(const std::vector<Chart>& charts) {
  Json list = Json::array();
  for (const Chart& chart : charts)
    list.push_back({{"name", chart.name},
                    {"title", chart.title},
                    {"caption", chart.caption},
                    {"specification", Json::parse(chart.specification)}});
  return list;
}

// The content goes in last, so that nothing in it is taken for a place to fill.
std::string page_of(const Json& content) {
  std::string page(kLayout);
  const auto fill = [&](std::string_view place, std::string_view text) {
    page.replace(page.find(place), place.size(), text);
  };
  for (const auto& [place, text] : kParts) fill(place, text);
  fill("/* content */", dump_for_page(content));
  return page;
}

}  // namespace

std::vector<Chart> charts(const Fit& fit) {
  const View view(fit);
  std::vector<Chart> all;
  add_direction_charts(view, all);
  add_line_charts(view, all);
  return all;
}

std::string charts_page(const std::vector<Chart>& charts) { return page_of({{"charts", json_of(charts)}}); }

std::string report_page(const Fit& fit) {
  const View view(fit);
  const Sentences skipped = fit.notices.empty() ? Sentences{"Nothing: every row was used."} : fit.notices;
  const Json sections = Json::array({{{"title", "What was fitted"}, {"text", what_was_fitted(view)}},
                                     {{"title", "How far to trust it"}, {"text", how_far_to_trust(view)}},
                                     {{"title", "What was chosen automatically"}, {"text", what_was_chosen(fit.model)}},
                                     {{"title", "What was skipped, and other notes"}, {"text", skipped}}});
  return page_of(
      {{"title", fmt::format("Estimates of {} for {}", view.diagnostics.value, count_of(fit.model.groups, "group"))},
       {"sections", sections},
       {"charts", json_of(charts(fit))},
       {"table", table_of(view)},
       {"account", fit.account}});
}

}  // namespace conjugo
