#include "summary/leave_out.h"

namespace conjugo {

std::shared_ptr<GroupTable> without_each_row(const Family& family, const KeptRows& rows, std::size_t groups) {
  const std::size_t state = family.shape().state;
  const std::size_t width = state + kLedgerWidth;
  const std::size_t count = rows.group.size();
  std::vector<double> others(count * width);
  Scratch scratch(width);
  const Out one = scratch.view(1);
  for (const bool forwards : {true, false}) {
    std::vector<double> running(groups * width);
    for (std::size_t step = 0; step < count; ++step) {
      const std::size_t row = forwards ? step : count - 1 - step;
      double* const so_far = &running[rows.group[row] * width];
      double* const without = &others[row * width];
      for (std::size_t j = 0; j < width; ++j) one[j][0] = so_far[j];
      if (so_far[state + kRowsColumn] > 0) family.merge(one, &without);
      for (std::size_t j = 0; j <= state; ++j) one[j][0] = rows.lifted.at(row, j);
      family.absorb(one.from(1), one[0], &so_far);
    }
  }
  auto table = std::make_shared<GroupTable>(Blocks(state, count), Blocks(kLedgerWidth, count));
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t j = 0; j < width; ++j)
      (j < state ? table->states.at(row, j) : table->ledger.at(row, j - state)) = others[row * width + j];
  }
  return table;
}

}  // namespace conjugo
