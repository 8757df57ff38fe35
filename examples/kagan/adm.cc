// The posterior of a Poisson rate under a lognormal prior has no name. ADM finds a Pearson law to stand for it.
#include <conjugo/adm.h>

#include <cstdio>

int main() {
  for (const char* family : {"normal", "gamma", "best"}) {
    const conjugo::Adm law =
        conjugo::adm("x^3 * exp(-2 * x) * exp(-log(x)^2 / 2) / x", {.family = family, .range = {0}});
    std::printf("%s: upper limit %.3f, error %.4f\n", law.family.c_str(), law.distribution().ppf(0.975)[0], law.error);
  }
}
