// The groups as the fit sees them: their totals, and the terms of a likelihood.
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

  using Cells = std::array<double, 8>;
};

Survey survey(const GroupTable& table);
std::size_t groups_in(const GroupTable& table);

// The state of all groups added together.
std::vector<double> pool(const Family& family, const Blocks& states);
std::vector<double> pool(const Family& family, const GroupTable& table);

// The spread within groups that a user's own family keeps in its states.
double own_residual(const Family& family, const GroupTable& table);

struct Covariate;

// A search treats a table with at most this many distinct states as a table of those.
inline constexpr std::size_t kFewStates = 4096;

// The terms of a log likelihood: states, each counted once or by its copies, and the residual within them.
struct Groups {
  std::shared_ptr<const Blocks> states;
  std::shared_ptr<const Blocks> copies;  // or null
  double total_size = 0;
  double residual = 0;
  std::shared_ptr<const Blocks> design;  // their covariates, or null
  Lots lots;
  std::shared_ptr<const Elsewhere> elsewhere;
  std::shared_ptr<const Groups> one_by_one;   // where `states` are only the distinct ones
  std::shared_ptr<const Groups> stand_in;     // far fewer states, whose sums of smooth terms are the same; or null
  std::shared_ptr<const Covariate> log_size;  // where the design ends with it

  double count() const;  // with their copies
  const double* copies_in(std::size_t block) const { return copies ? copies->block(block)[0] : nullptr; }
  std::size_t rows() const { return states->rows(); }

  // The size of the table, for a search's choices. It does not depend on the groups' order, nor on who holds them.
  std::size_t terms() const;
};

Groups groups_of(const std::shared_ptr<const GroupTable>& table);

bool any_has_estimate(const Family& family, const Groups& groups);

}  // namespace conjugo
