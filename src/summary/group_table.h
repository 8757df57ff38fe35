#pragma once

#include <cstdint>
#include <vector>

#include "core/block.h"

namespace conjugo {

// Every group's state and ledger. Where each row is a group, the ledger has at most its first column.
struct GroupTable {
  Blocks states;
  Blocks ledger;
  Blocks carried{0};
  Blocks squares{0};  // the sum of each row's size times its raw estimate squared, for Pearson's chi-square
};

// Every row, where the design keeps them.
struct KeptRows {
  Blocks lifted;  // the log base, then the state
  std::vector<std::size_t> group;
  std::vector<std::int64_t> number;  // among all rows read, from 1
};

}  // namespace conjugo
