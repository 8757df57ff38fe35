// The `geometry`, `glm-identity` and `conformance` verbs.
#include <fmt/format.h>

#include <cmath>

#include "analysis/conjugate_state.h"
#include "api/columns.h"
#include "conjugo/queries.h"
#include "core/text.h"
#include "core/text_column.h"

namespace conjugo {

Answer query(const GeometryOptions& options) {
  std::vector<Point> points;
  for (const std::string& text : options.at) {
    const std::optional<Point> point = parse_point(text);
    if (!point) throw InputError(fmt::format("--at takes numbers, or points such as 0.6:0:0.8, not {}.", quote(text)));
    points.push_back(*point);
  }
  if (points.empty()) throw InputError("give the points with --at.");
  FamilyOptions family = options.family;
  family.coordinates = points[0].size();
  const Conjugate laws(family);
  Answer answer{.account = "Each point's coordinates, and how the first point stands to it.\n"};
  const auto add = [&](const std::string& name, const std::function<Point(const Point&)>& values_at) {
    Point cells;
    for (const Point& point : points) std::ranges::copy(values_at(point), std::back_inserter(cells));
    const std::size_t width = cells.size() / points.size();
    add_columns(answer.table, name, {std::move(cells), width});
  };
  add("mu", [&](const Point& mu) { return laws.state().checked(mu); });
  if (laws.has_dual()) {
    add("eta", [&](const Point& mu) { return laws.dual(mu).eta; });
    add("theta", [&](const Point& mu) { return laws.dual(mu).theta; });
    add("psi", [&](const Point& mu) { return Point{laws.dual(mu).psi}; });
    add("phi", [&](const Point& mu) { return Point{laws.dual(mu).phi}; });
    if (family.coordinates <= 8) add("psi_hessian", [&](const Point& mu) { return laws.psi_hessian(mu); });
    add("mean_h_last",
        [&](const Point& mu) { return Point{laws.mean_length(mu, options.precision) * laws.h(mu).back()}; });
    add("L", [&](const Point& mu) { return Point{laws.loss(points[0], mu)}; });
    add("L_back", [&](const Point& mu) { return Point{laws.loss(mu, points[0])}; });
    if (points.size() > 2)
      add("three_point", [&](const Point& mu) { return Point{laws.three_point(points[0], points[1], mu) + 0}; });
  } else {
    answer.notices.emplace_back(
        "This family meets condition C.4' and not C.4, so it has no dual coordinates and no loss L.");
  }
  add("d", [&](const Point& mu) { return Point{laws.deviance(points[0], mu)}; });
  add("KL", [&](const Point& mu) { return Point{laws.divergence(points[0], mu, options.precision)}; });
  return answer;
}

std::vector<std::string> columns_for(const GlmOptions& options) {
  std::vector<std::string> columns{options.value, options.fitted, options.other};
  if (!options.precision.empty()) columns.push_back(options.precision);
  return columns;
}

Answer query(const GlmOptions& options, const Rows& rows) {
  const Conjugate laws(options.family);
  const Array cells = rows.numbers(columns_for(options));
  std::vector<Term> data;
  std::array<std::vector<Point>, 2> means;
  data.reserve(cells.rows());
  for (auto& points : means) points.reserve(cells.rows());
  for (std::size_t i = 0; i < cells.rows(); ++i) {
    const std::span<const double> row = cells.row(i);
    if (std::ranges::any_of(row, [](double x) { return std::isnan(x); }))
      throw InputError(fmt::format("row {} has an empty number.", i + 1));
    const double precision = row.size() > 3 ? row[3] : 1;
    const double unit = laws.state().family->info().counts ? precision : 1;
    data.push_back({{row[0] / unit}, precision});
    for (std::size_t j = 0; j < 2; ++j) means[j].push_back({row[1 + j] / unit});
  }
  const auto [total, to_fitted, between, remainder] = laws.glm_identity(data, means[0], means[1]);
  Answer answer{.account =
                    "D(y, other) = D(y, fitted) + D(fitted, other) + remainder. A likeliest fit with the canonical "
                    "link leaves none.\n"};
  for (const auto& [name, value] : {std::pair("D_y_other", total),
                                    {"D_y_fitted", to_fitted},
                                    {"D_fitted_other", between},
                                    {"remainder", remainder}})
    add_columns(answer.table, name, value);
  return answer;
}

Answer conformance_table(const FamilyOptions& options, std::uint64_t seed) {
  std::array<TextColumn, 5> texts;
  Point errors;
  std::int64_t failures = 0;
  for (const Check& check : conformance(options, seed)) {
    texts[0].append(check.family);
    texts[1].append(check.base);
    texts[2].append(check.claim);
    texts[3].append(check.should_hold ? "holds" : "fails");
    texts[4].append(check.passed() ? "ok" : "WRONG");
    errors.push_back(check.error);
    failures += check.passed() ? 0 : 1;
  }
  Answer answer{.account = fmt::format("{}, of which {} did not come out as the theory says.\n",
                                       count_of(std::ssize(errors), "check"), failures),
                .passed = failures == 0};
  answer.table = {{texts[0].finish("family"), texts[1].finish("base"), texts[2].finish("claim"),
                   texts[3].finish("theory"), column_of("error", std::move(errors)), texts[4].finish("verdict")}};
  if (failures > 0)
    answer.notices.push_back(fmt::format("{} did not come out as the theory says.", count_of(failures, "check")));
  return answer;
}

}  // namespace conjugo
