#include "numerics/quadrature.h"

#include <Eigen/Eigenvalues>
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
