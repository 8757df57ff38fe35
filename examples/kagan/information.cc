// What two logistic values say about their location, and how much of it their mean, a sign and added noise keep.
#include <conjugo/information.h>

#include <cstdio>

int main() {
  const auto logistic = conjugo::SamplingModel::of_formula("m - x - 2 * log1p(exp(m - x))", {"m"});
  std::printf("both values %.4f, their mean %.4f\n", 2 * conjugo::fisher_information(logistic, {0})[0],
              conjugo::information_of_sum(logistic, {0}, 2)[0]);
  std::printf("one value's sign %.4f\n",
              conjugo::information_of_statistic(logistic, {0}, conjugo::formula("x > 0"))[0]);
  const conjugo::Perturbation noisy = conjugo::perturbation(conjugo::formula("-2 * log(cosh(x / 2))"), 0.01);
  std::printf("with noise %.6f, by the expansion %.6f\n", noisy.exact, noisy.expansion);
}
