// The groups as the fit sees them: totals, distinct states and subsamples.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "families/family.h"
#include "summary/design.h"
#include "summary/group_table.h"

namespace conjugo {

// Totals over all groups.
struct Survey {
  double total_size = 0;
  double log_base = 0;
  double residual = 0;
  double sum_log_size = 0;  // this and the rest are over the groups of positive size
  double groups = 0;
  double rows = 0;
  double least_size = kInfinity;
  double greatest_size = 0;
};

Survey survey(const GroupTable& table);

// The state of all groups added together.
std::vector<double> pool(const Family& family, const Blocks& states);

// The terms of a log likelihood: states, each counted once or by its copies, and the residual within them.
struct Groups {
  std::shared_ptr<const Blocks> states;
  std::shared_ptr<const Blocks> copies;  // or null
  double total_size = 0;
  double residual = 0;
  std::shared_ptr<const Blocks> design;  // their covariates, or null

  double count() const;  // with their copies
  const double* copies_in(std::size_t block) const { return copies ? copies->block(block)[0] : nullptr; }
  std::size_t rows() const { return states->rows(); }
};

// `size` of these rows, one at random from each stretch.
std::vector<std::size_t> spread_rows(std::size_t rows, std::size_t size, std::uint64_t seed);

// These rows, with their copies multiplied by any `factors`, and with a fair share of the residual.
Groups selected(const Groups& groups, std::span<const std::size_t> rows, std::span<const double> factors = {});

inline Groups subsample(const Groups& groups, std::size_t size, std::uint64_t seed) {
  return selected(groups, spread_rows(groups.rows(), size, seed));
}

struct Distinct {
  std::shared_ptr<Blocks> states;
  std::shared_ptr<Blocks> copies;
  Buffer<std::uint32_t> of_group;
};

// The distinct states, where there are few enough to repay finding them.
std::optional<Distinct> find_distinct(const Blocks& states);

}  // namespace conjugo
