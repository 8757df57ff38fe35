// What must hold for every family in the registry, on every target.
#include <algorithm>
#include <numeric>
#include <random>

#include "families/registry.h"
#include "fit/likelihood.h"
#include "support.h"

namespace conjugo {
namespace {

constexpr std::size_t kRows = 21;

class EveryFamily : public testing::TestWithParam<std::string> {
 protected:
  static std::shared_ptr<const Family> make() { return make_family(GetParam(), {}, {.value_columns = 3}); }

  // Small whole numbers, with no value above its precision, are valid in every family.
  static Blocks lifted_rows(const Family& family) {
    std::mt19937_64 random(7);
    Blocks rows(kValueColumn + family.shape().value, kRows);
    for (std::size_t i = 0; i < kRows; ++i) {
      rows.at(i, kPrecisionColumn) = family.info().link == Link::kSimplex ? 1 : static_cast<double>(3 + random() % 20);
      rows.at(i, kWeightColumn) = std::uniform_real_distribution<>(0.2, 2)(random);
      for (std::size_t j = kValueColumn; j < rows.width(); ++j) rows.at(i, j) = static_cast<double>(1 + random() % 3);
    }
    EXPECT_FALSE(family.first_invalid(rows.block(0)));
    Blocks lifted(1 + family.shape().state, kRows);
    family.lift(rows.block(0), false, lifted.block(0).from(1), lifted.block(0)[0]);
    return lifted;
  }

  // The rows, taken in this order, as one group's record.
  static Row record_of(const Family& family, const Blocks& lifted, const std::vector<std::size_t>& order) {
    Blocks shuffled(lifted.width(), order.size());
    for (std::size_t i = 0; i < order.size(); ++i) shuffled.copy_row(i, lifted, order[i]);
    Row record(family.shape().state + kLedgerWidth);
    const std::vector<double*> records(order.size(), record.data());
    family.absorb(shuffled.block(0).from(1), shuffled.block(0)[0], records.data());
    return record;
  }
};

TEST_P(EveryFamily, OrderOfRowsDoesNotMatter) {
  on_each_target([] {
    const auto family = make();
    const Blocks lifted = lifted_rows(*family);
    std::vector<std::size_t> order(kRows);
    std::iota(order.begin(), order.end(), 0);
    const Row forward = record_of(*family, lifted, order);
    std::ranges::shuffle(order, std::mt19937_64(1));
    const Row shuffled = record_of(*family, lifted, order);
    for (std::size_t j = 0; j < forward.size(); ++j) EXPECT_TRUE(is_close(shuffled[j], forward[j], 1e-13)) << j;
    EXPECT_GT(forward[family->shape().state + kResidualColumn], 0);
  });
}

TEST_P(EveryFamily, DerivativesMatchDifferences) {
  on_each_target([] {
    const auto family = make();
    const Blocks lifted = lifted_rows(*family);
    const auto states = std::make_shared<Blocks>(family->shape().state, kRows);
    states->write(0, lifted.block(0).from(1));
    const bool estimated = family->can_estimate_precision();
    const Frame frame{family.get(), 10, estimated, estimated ? std::nullopt : std::optional(1.0),
                      family->pooled(pool(*family, *states)).centre};
    const double tolerance = family->scalar() != nullptr ? 1e-7 : 1e-5;  // else the Hessian is itself a difference
    const Objective likelihood = marginal_likelihood(frame, {states, nullptr, 100, 3});
    const Objective hyperprior = [&](const Vector& x) {
      return frame.expand(x, [&](const Prior& prior, Sums sums) {
        if (family->scalar() != nullptr) family->scalar()->add_centre_prior(prior, sums);
      });
    };
    for (const Objective& objective : {likelihood, hyperprior}) {
      for (const double alpha : {-12.0, -2.0, 0.3, 5.0}) {
        Vector x = Vector::Constant(frame.size(), -0.4);
        x[0] = alpha;
        const Expansion at = objective(x);
        for (Index i = 0; i < x.size(); ++i) {
          constexpr double kStep = 1e-5;
          const Expansion ahead = objective(x + kStep * Vector::Unit(x.size(), i));
          const Expansion behind = objective(x - kStep * Vector::Unit(x.size(), i));
          EXPECT_TRUE(is_close(at.gradient[i], (ahead.value - behind.value) / (2 * kStep), 1e-7, 1e-7))
              << alpha << ' ' << i;
          for (Index j = 0; j < x.size(); ++j) {
            const double difference = (ahead.gradient[j] - behind.gradient[j]) / (2 * kStep);
            EXPECT_TRUE(is_close(at.hessian(i, j), difference, tolerance, tolerance)) << alpha << ' ' << i << ' ' << j;
          }
        }
      }
    }
  });
}

// With an infinitely strong prior, rows are independent. So a group's likelihood must be that of its rows as groups.
TEST_P(EveryFamily, ResidualCompletesTheLikelihood) {
  on_each_target([] {
    const auto family = make();
    const std::size_t width = family->shape().state;
    const Blocks lifted = lifted_rows(*family);
    std::vector<std::size_t> order(kRows);
    std::iota(order.begin(), order.end(), 0);
    const Row record = record_of(*family, lifted, order);
    const auto apart = std::make_shared<Blocks>(width, kRows);
    apart->write(0, lifted.block(0).from(1));
    const auto together = std::make_shared<Blocks>(width, 1);
    for (std::size_t j = 0; j < width; ++j) together->at(0, j) = record[j];
    const Frame frame{family.get(), 1, false, 1.0, family->pooled(pool(*family, *apart)).centre};
    Vector x = Vector::Constant(frame.size(), 0.3);
    x[0] = -50;
    EXPECT_TRUE(is_close(marginal_likelihood(frame, {together, nullptr, 0, record[width + kResidualColumn]})(x).value,
                         marginal_likelihood(frame, {apart})(x).value, 1e-12));
  });
}

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const FamilyInfo& info : list_families()) names.push_back(info.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryFamily, testing::ValuesIn(family_names()));

}  // namespace
}  // namespace conjugo
