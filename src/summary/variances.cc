#include "summary/variances.h"

#include "conjugo/error.h"
#include "core/parallel.h"

namespace conjugo {

double least_residual_in(const GroupTable& groups) {
  double least = kInfinity;
  for (std::size_t i = 0; groups.ledger.width() == kLedgerWidth && i < groups.ledger.rows(); ++i) {
    if (const double residual = groups.ledger.at(i, kResidualColumn); residual > 0) least = std::min(least, residual);
  }
  return least;
}

GroupTable variances_within(const Family& variance, const GroupTable& groups, double dimension) {
  const std::size_t count = groups.states.rows();
  // Equal replicates are rounded ones. The least residual that two rows can leave is step^2 / 4, and rounding has the
  // variance step^2 / 12.
  const double least = groups.least_residual ? *groups.least_residual : least_residual_in(groups);
  if ((count > 0 || groups.elsewhere) && std::isinf(least))
    throw InputError("the values do not vary within any group, so there is no variance.");

  GroupTable table{.states = Blocks(variance.shape().state, count),
                   .ledger = Blocks(kLedgerWidth, count),
                   .lots = groups.lots,
                   .elsewhere = groups.elsewhere};
  for_chunks(groups.states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    for (std::size_t b = begin; b < end; ++b) {
      const In ledger = groups.ledger.block(b);
      const Out own = table.ledger.block(b);
      BlockColumn values;
      BlockColumn shapes;
      for (std::size_t i = 0; i < ledger.rows; ++i) {
        shapes[i] = dimension * (ledger[kRowsColumn][i] - 1) / 2;
        values[i] = std::max(ledger[kResidualColumn][i] > 0 ? ledger[kResidualColumn][i] / shapes[i] : least / 3,
                             1 / kLargestNumber);
        own[kResidualColumn][i] = 0;
        own[kRowsColumn][i] = ledger[kRowsColumn][i];
      }
      variance.lift_points({values.data(), ledger.rows}, shapes.data(), table.states.block(b), own[kLogBaseColumn]);
    }
  });
  return table;
}

}  // namespace conjugo
