#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/block.h"

namespace conjugo {

// A hash of each group's labels. Subsamples are drawn by it, so that they do not depend on the groups' order.
using Lots = std::shared_ptr<const Buffer<std::uint32_t>>;

struct Elsewhere;

// Every group's state and ledger. Where each row is a group, the ledger has at most its first column.
struct GroupTable {
  Blocks states;
  Blocks ledger;
  Blocks carried{0};
  Blocks extra{0};  // see Family::absorb_closely
  Lots lots;        // or null

  std::shared_ptr<const Elsewhere> elsewhere;  // if given, other processes hold the groups, and this has no rows
  std::optional<double> least_residual;        // above 0, in the whole of which this is a shard

  // For other states of the same groups.
  std::shared_ptr<GroupTable> alike() const {
    return std::make_shared<GroupTable>(Blocks(states.width(), states.rows()), Blocks(ledger.width(), states.rows()),
                                        Blocks(), Blocks(), lots);
  }
};

// Every row, where the design keeps them.
struct KeptRows {
  Blocks lifted;  // the log base, then the state
  std::vector<std::size_t> group;
  std::vector<std::int64_t> number;  // among all rows read, from 1
};

}  // namespace conjugo
