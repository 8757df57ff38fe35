// Cases and years of exposure at five sites.
#include <conjugo/conjugo.h>

#include <cstdio>

int main() {
  const std::vector<double> cases{3, 0, 11, 5, 2};
  const std::vector<double> years{2.0, 1.5, 3.0, 4.0, 0.5};
  const conjugo::Table table{{{"cases", cases}, {"years", years}}};
  const conjugo::Fit fit = conjugo::fit(table.stream(), {.family = "poisson", .value = {"cases"}, .exposure = "years"});
  for (const double estimate : fit.groups.numbers("estimate")) std::printf("%.6f\n", estimate);
}
