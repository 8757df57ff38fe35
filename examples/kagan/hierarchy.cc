// A lognormal prior closed under Poisson sampling, and the tower relation with its counterexample.
#include <conjugo/hierarchy.h>

#include <cstdio>

int main() {
  const conjugo::ClosedPoissonFamily prior(conjugo::log_of_formula("exp(-2 * log(x)^2) / x"), 3);
  std::printf("posterior mean %.4f\n", prior.updated(4).updated(7).mean());

  const auto normal = [](double gap) { return -gap * gap / 2; };
  for (const double c : {0.0, 1.0}) {
    const conjugo::Tower means =
        conjugo::tower({.log_hyperprior = normal,
                        .log_prior = [=](double theta, double eta) { return normal(theta - eta); },
                        .log_likelihood = [=](double theta, double eta) { return normal(1.5 - theta - c * eta); }});
    std::printf("c = %.0f: direct %.3f, iterated %.3f\n", c, means.direct, means.iterated);
  }
}
