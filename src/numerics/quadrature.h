#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace conjugo {

// Weights sum to one.
struct Rule {
  std::vector<double> nodes;
  std::vector<double> weights;
};

Rule gauss_hermite(std::size_t size);   // for the standard normal
Rule gauss_legendre(std::size_t size);  // for the uniform law on (0, 1)

// For the uniform law on [0, 1], with a node at each end.
struct LobattoRule : Rule {
  // Weights that give the last two Legendre coefficients of the polynomial through the values.
  std::array<std::vector<double>, 2> last_coefficients;
};
LobattoRule gauss_lobatto(std::size_t size);

// The Gauss rule of a discrete law that has more than `size` atoms: it shares the law's first 2 size - 1 moments.
Rule gauss_rule_of(const Rule& law, std::size_t size);

}  // namespace conjugo
