#include "numerics/quadrature.h"

#include <Eigen/Eigenvalues>
#include <boost/math/special_functions/legendre.hpp>
#include <cmath>

namespace conjugo {
namespace {

// Golub and Welsch: the nodes are the eigenvalues of the Jacobi matrix of the law's orthogonal polynomials.
Rule from_jacobi_matrix(const Eigen::VectorXd& diagonal, const Eigen::VectorXd& beside) {
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(diagonal, beside);
  Rule rule;
  for (Eigen::Index i = 0; i < diagonal.size(); ++i) {
    rule.nodes.push_back(solver.eigenvalues()[i]);
    rule.weights.push_back(std::pow(solver.eigenvectors()(0, i), 2));
  }
  return rule;
}

template <class Beside>
Rule symmetric_rule(std::size_t size, double middle, Beside beside) {
  const auto n = static_cast<Eigen::Index>(size);
  return from_jacobi_matrix(Eigen::VectorXd::Constant(n, middle),
                            Eigen::VectorXd::LinSpaced(n - 1, 1, static_cast<double>(n - 1)).unaryExpr(beside));
}

}  // namespace

Rule gauss_hermite(std::size_t size) {
  return symmetric_rule(size, 0, [](double k) { return std::sqrt(k); });
}

Rule gauss_legendre(std::size_t size) {
  return symmetric_rule(size, 0.5, [](double k) { return k / (2 * std::sqrt(4 * k * k - 1)); });
}

// The inner nodes are those of the law with density 6 x (1 - x). The rule's own sums keep the Legendre polynomials
// below its size orthogonal, so a coefficient is a ratio of two sums.
LobattoRule gauss_lobatto(std::size_t size) {
  LobattoRule rule{{symmetric_rule(size - 2, 0.5, [](double k) {
                      return std::sqrt(k * (k + 2) / ((2 * k + 1) * (2 * k + 3))) / 2;
                    }).nodes}};
  rule.nodes.insert(rule.nodes.begin(), 0);
  rule.nodes.push_back(1);
  const auto legendre = [&](std::size_t below_size, std::size_t i) {
    return boost::math::legendre_p(static_cast<int>(size - below_size), 2 * rule.nodes[i] - 1);
  };
  for (std::size_t i = 0; i < size; ++i)
    rule.weights.push_back(1 / (static_cast<double>(size * (size - 1)) * std::pow(legendre(1, i), 2)));
  for (std::size_t k = 0; k < 2; ++k) {
    double norm = 0;
    for (std::size_t i = 0; i < size; ++i) norm += rule.weights[i] * std::pow(legendre(k + 1, i), 2);
    for (std::size_t i = 0; i < size; ++i)
      rule.last_coefficients[k].push_back(rule.weights[i] * legendre(k + 1, i) / norm);
  }
  return rule;
}

// Lanczos iteration on the diagonal matrix of the atoms, with full reorthogonalisation.
Rule gauss_rule_of(const Rule& law, std::size_t size) {
  const auto atoms = static_cast<Eigen::Index>(law.nodes.size());
  const auto n = static_cast<Eigen::Index>(size);
  const Eigen::Map<const Eigen::VectorXd> nodes(law.nodes.data(), atoms);
  Eigen::MatrixXd basis = Eigen::MatrixXd::Zero(atoms, n);
  basis.col(0) = Eigen::Map<const Eigen::VectorXd>(law.weights.data(), atoms).cwiseSqrt().normalized();
  Eigen::VectorXd diagonal(n);
  Eigen::VectorXd beside(n - 1);
  for (Eigen::Index j = 0; j < n; ++j) {
    Eigen::VectorXd next = nodes.cwiseProduct(basis.col(j));
    diagonal[j] = next.dot(basis.col(j));
    if (j + 1 == n) break;
    for (Eigen::Index i = j; i >= 0; --i) next -= next.dot(basis.col(i)) * basis.col(i);
    beside[j] = next.norm();
    basis.col(j + 1) = next / beside[j];
  }
  // The solver's test for a negligible entry is absolute, so give it a matrix of order one.
  const double scale = beside.maxCoeff();
  Rule rule = from_jacobi_matrix((diagonal.array() - diagonal[0]) / scale, beside / scale);
  for (double& node : rule.nodes) node = diagonal[0] + scale * node;
  return rule;
}

}  // namespace conjugo
