// A hundred-year flood from 30 annual maxima, by the Pearson law of their logs.
#include <conjugo/pearson.h>

#include <cmath>
#include <cstdio>

int main() {
  conjugo::Point logs{212, 305, 188, 460, 251, 274, 198, 339, 612, 230, 287, 171, 395, 262, 244,
                      318, 205, 529, 226, 280, 356, 193, 268, 301, 238, 417, 219, 257, 182, 333};
  for (double& flow : logs) flow = std::log(flow);
  const conjugo::PearsonFit fit = conjugo::fit_pearson(logs, {.method = "ml", .type = "III"});
  std::printf("type %s, flood %.0f\n", fit.type.c_str(), std::exp(fit.distribution().isf(0.01)[0]));
}
