#include "fit/sphere_regression.h"

#include <cmath>

#include "core/parallel.h"
#include "fit/elsewhere.h"
#include "numerics/factors.h"

namespace conjugo {
namespace {

// A sphere's state is a size, a length and a unit vector.
constexpr std::size_t kLength = 1;
constexpr std::size_t kDirection = 2;

using Strided = Eigen::OuterStride<kBlockRows>;

Eigen::Map<const Matrix, 0, Strided> directions_in(In states, Index coordinates) {
  return {states[kDirection], static_cast<Index>(states.rows), coordinates};
}

// Each group's centre, and the length of the vector that points to it.
std::pair<Matrix, Cells> centres_of(const SphereRegression& model, In design) {
  Matrix centres(design.rows, model.coefficients.cols());
  for (Index j = 0; j < centres.cols(); ++j)
    centres.col(j) = model.coefficients(0, j) + model.regressors.covariates.times(design, &model.coefficients(1, j));
  const Cells lengths = centres.rowwise().norm().array().max(1e-9);
  centres.array().colwise() /= lengths;
  return {centres, lengths};
}

// The information that a group holds on its centre, per radian squared. A posterior's mean has a length of about
// total / sqrt(total^2 + coordinates^2).
Cells information_in(const Prior& prior, In states, Index coordinates, const Cells& cosines) {
  const Cells own = prior.precision * cells_of(states, kLength);
  const Cells squared_total = (prior.strength - own).square() + 2 * prior.strength * own * (1 + cosines);
  return prior.strength * own / (squared_total + static_cast<double>(coordinates * coordinates)).sqrt();
}

// The variance of each centre along any one direction, beyond the part that a fit of one centre allows for.
Cells added_variances(const SphereRegression& model, In design) {
  const Covariates& covariates = model.regressors.covariates;
  const Matrix& covariance = model.covariance;
  const Cells whole = (covariance(0, 0) + 2 * covariates.times(design, &covariance(1, 0)) +
                       covariates.form(design, &covariance(1, 1), covariance.rows())) /
                      centres_of(model, design).second.square();
  return whole * (1 - 1 / static_cast<double>(covariance.rows()));
}

// Two reflections, which take a to b; or back.
Vector turn(Vector x, const Vector& a, const Vector& b, bool back) {
  const Vector between = (a + b).normalized();
  for (const Vector* mirror : {back ? &between : &a, back ? &a : &between}) x -= 2 * mirror->dot(x) * *mirror;
  return x;
}

// Gives the step's squared length in standard errors.
double improve(SphereRegression& model, const GroupTable& table, const Prior* prior) {
  const Covariates& covariates = model.regressors.covariates;
  const Index size = model.coefficients.rows();
  const Matrix sums = model.step_sums(table, prior);
  const Matrix gram = sums.leftCols(size);
  const Matrix pull = sums.rightCols(model.coefficients.cols());
  model.covariance = symmetric_inverse(gram);
  const Matrix before = model.coefficients;
  model.coefficients += model.covariance * pull;
  model.coefficients /= std::max(model.coefficients.row(0).norm(), kTiny);
  // A number moves the centre along a great circle. A level may lie anywhere.
  for (Index j = 1; j < size; ++j) {
    if (!covariates.of_slope(j - 1).is_factor())
      model.coefficients.row(j) -= model.coefficients.row(j).dot(model.coefficients.row(0)) * model.coefficients.row(0);
  }
  const Matrix step = model.coefficients - before;
  return step.cwiseProduct(gram.selfadjointView<Eigen::Lower>() * step).sum();
}

}  // namespace

Matrix SphereRegression::step_sums(const GroupTable& table, const Prior* prior) const {
  const auto& [covariates, design] = regressors;
  const Blocks& states = table.states;
  const Index size = coefficients.rows();
  const Index coordinates = coefficients.cols();
  Matrix gram = Matrix::Zero(size, size);
  Matrix pull = Matrix::Zero(size, coordinates);
  for (std::size_t b = 0; b < states.blocks(); ++b) {
    Matrix residuals = directions_in(states.block(b), coordinates);
    Cells weights = (cells_of(states.block(b), kLength) > 0).cast<double>();
    if (prior != nullptr) {
      const auto [centres, lengths] = centres_of(*this, design->block(b));
      const Cells cosines = residuals.cwiseProduct(centres).rowwise().sum();
      weights = information_in(*prior, states.block(b), coordinates, cosines) / lengths.square();
      residuals = (residuals.array() - centres.array().colwise() * cosines).colwise() * lengths;
    }
    covariates.add_gram(design->block(b), weights, gram);
    for (Index j = 0; j < coordinates; ++j) {
      const Cells weighted = weights * residuals.col(j).array();
      pull(0, j) += weighted.sum();
      covariates.add_sums(design->block(b), weighted, &pull(1, j), 1);
    }
  }
  Matrix sums(size, size + coordinates);
  sums << gram, pull;
  if (table.elsewhere) {
    const Question question{.kind = Question::kSphereStep,
                            .prior = prior == nullptr ? std::nullopt : std::optional(*prior),
                            .sphere = *this};
    std::ranges::copy(table.elsewhere->sum(question), sums.data());
  }
  return sums;
}

std::shared_ptr<const GroupTable> SphereRegression::turned(const GroupTable& table, const Prior* studentised) const {
  const Index coordinates = coefficients.cols();
  const Vector middle = coefficients.row(0);
  auto result = table.alike();
  result->elsewhere = prepared(table.elsewhere, [&](Preparation& steps) {
    steps.sphere = *this;
    if (studentised != nullptr) steps.studentised = *studentised;
  });
  for_chunks(table.states.blocks(), 1, [&](std::size_t b, std::size_t /*end*/) {
    const In states = table.states.block(b);
    const Out own = result->states.block(b);
    for (std::size_t j = 0; j < table.ledger.width(); ++j)
      place_in(result->ledger.block(b), j) = cells_of(table.ledger.block(b), j);
    for (std::size_t j = 0; j < kDirection; ++j) place_in(own, j) = cells_of(states, j);
    const Matrix centres = centres_of(*this, regressors.design->block(b)).first;
    Cells leverages = Cells::Zero(centres.rows());
    if (studentised != nullptr)
      leverages = (information_in(*studentised, states, coordinates, leverages + 1) *
                   added_variances(*this, regressors.design->block(b)))
                      .min(0.75);
    for (Index i = 0; i < centres.rows(); ++i) {
      Vector x = turn(directions_in(states, coordinates).row(i), centres.row(i), middle, false);
      const Vector across = x - x.dot(middle) * middle;
      const double angle = std::min(std::atan2(across.norm(), x.dot(middle)) / std::sqrt(1 - leverages[i]), kPi);
      if (leverages[i] > 0) x = std::cos(angle) * middle + std::sin(angle) * across.normalized();
      for (Index j = 0; j < coordinates; ++j) own[kDirection + j][i] = x[j];
    }
  });
  return result;
}

void SphereRegression::restore(const Design& design, const Prior& prior, const Blocks& states,
                               EstimateColumns out) const {
  const Family& family = *design.family;
  const double half_turn = design.units.empty() ? kPi : design.turn / 2;
  for_chunks(states.blocks(), 1, [&](std::size_t b, std::size_t /*end*/) {
    const EstimateColumns columns = out.from_row(b * kBlockRows);
    const In own = regressors.design->block(b);
    const Matrix centres = centres_of(*this, own).first;
    Point values(design.value.size());
    for (Index i = 0; columns.estimate != nullptr && i < centres.rows(); ++i) {
      for (std::size_t j = 0; j < values.size(); ++j) values[j] = columns.estimate[j * out.stride + i];
      const Point point = family.link(values);
      const Vector x =
          turn(Eigen::Map<const Vector>(point.data(), centres.cols()), centres.row(i), coefficients.row(0), true);
      values = family.unlink({x.data(), point.size()});
      for (std::size_t j = 0; j < values.size(); ++j) columns.estimate[j * out.stride + i] = values[j];
    }
    if (columns.radius == nullptr || !widens) return;
    // The variance 1 / total gains shrinkage^2 times the centre's.
    const Cells totals = prior.strength + prior.precision * cells_of(states.block(b), kLength);
    auto radii = place_in({columns.radius, own.rows}, 0);
    radii =
        (radii * (1 + prior.strength * prior.strength / totals * added_variances(*this, own)).sqrt()).min(half_turn);
  });
}

std::pair<SphereRegression, Prior> regress_on_sphere(const Design& design, const GroupTable& table,
                                                     const Regressors& regressors, Method method, std::uint64_t seed) {
  SphereRegression model{regressors, Matrix::Zero(static_cast<Index>(1 + regressors.covariates.slopes()),
                                                  static_cast<Index>(table.states.width() - kDirection))};
  improve(model, table, nullptr);
  Prior prior;
  for (int round = 0; round < 4; ++round) {
    const Problem problem(design, model.turned(table, round > 0 && method != Method::kMl ? &prior : nullptr),
                          method != Method::kMl, seed);
    prior = learn(problem, method).mode;
    prior.strength = std::clamp(prior.strength, 1e-6, 1e9 * prior.precision * problem.survey.total_size);
    int steps = 0;
    while (steps < 100 && improve(model, table, &prior) > 1e-6) ++steps;
    if (steps == 0) break;
  }
  return {model, prior};
}

}  // namespace conjugo
