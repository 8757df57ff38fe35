// Two estimating equations: a ready-made regression, and a gamma shape from the statistics x and x^2.
#include <conjugo/information.h>

#include <cstdio>

int main() {
  using conjugo::Point;
  const conjugo::ScoreFit line =
      conjugo::quasi_likelihood({1, 0, 4, 5, 11}, {0, 1, 2, 3, 4}, {.link = "log", .variance = "poisson"});
  std::printf("slope %.4f, sandwich error %.4f\n", line.estimate[1], line.sandwich_errors()[1]);

  const conjugo::MomentModel moments{
      .mean = [](const Point& a, std::size_t /*row*/) { return Point{a[0], a[0] * (a[0] + 1)}; },
      .covariance =
          [](const Point& a, std::size_t /*row*/) {
            const double square = a[0] * (a[0] + 1);
            return Point{a[0], 2 * square, 2 * square, square * (4 * a[0] + 6)};
          }};
  Point statistics;
  for (const double x : {1.2, 3.4, 2.2, 5.1, 0.9, 2.8}) statistics.insert(statistics.end(), {x, x * x});
  const Point shape = conjugo::solve_projected_score(moments, {statistics, 2}, {1}).estimate;
  const conjugo::Array full =
      conjugo::fisher_information(conjugo::SamplingModel::of_law("Gamma", {{"rate", 1}}), shape);
  std::printf("shape %.4f, efficiency %.3f\n", shape[0],
              conjugo::efficiency(conjugo::projected_score(moments, shape).information, full)[0]);
}
