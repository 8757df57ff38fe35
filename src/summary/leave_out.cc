#include "summary/leave_out.h"

#include "core/parallel.h"

namespace conjugo {
namespace {

// For each row, the record of its group's rows that come before it, or after it.
Blocks records_beside(const Family& family, const KeptRows& rows, std::size_t groups, bool before) {
  const std::size_t count = rows.group.size();
  const std::size_t width = family.shape().state + kLedgerWidth;
  Blocks records(width, count);
  Buffer<double> running(groups * width);
  std::fill_n(running.data(), running.size(), 0);
  Scratch scratch(rows.lifted.width());
  const Out one = scratch.view(1);
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t row = before ? step : count - 1 - step;
    if (step + 8 < count) __builtin_prefetch(&running[rows.group[before ? row + 8 : row - 8] * width]);
    double* const so_far = &running[rows.group[row] * width];
    for (std::size_t j = 0; j < width; ++j) records.at(row, j) = so_far[j];
    for (std::size_t j = 0; j < rows.lifted.width(); ++j) one[j][0] = rows.lifted.at(row, j);
    family.absorb(one.from(1), one[0], &so_far);
  }
  return records;
}

}  // namespace

std::shared_ptr<GroupTable> without_each_row(const Family& family, const KeptRows& rows, std::size_t groups) {
  Blocks before;
  Blocks after;
  side_by_side([&] { before = records_beside(family, rows, groups, true); },
               [&] { after = records_beside(family, rows, groups, false); });
  const std::size_t state = family.shape().state;
  const std::size_t width = before.width();
  auto table = std::make_shared<GroupTable>(Blocks(state, before.rows()), Blocks(kLedgerWidth, before.rows()));
  for_chunks(before.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    Buffer<double> cells(kBlockRows * width);
    std::array<double*, kBlockRows> records;
    for (std::size_t b = begin; b < end; ++b) {
      const In earlier = before.block(b);
      for (std::size_t i = 0; i < earlier.rows; ++i) {
        records[i] = &cells[i * width];
        for (std::size_t j = 0; j < width; ++j) records[i][j] = earlier[j][i];
      }
      family.merge(after.block(b), records.data());
      for (std::size_t j = 0; j < width; ++j) {
        double* const column = j < state ? table->states.block(b)[j] : table->ledger.block(b)[j - state];
        for (std::size_t i = 0; i < earlier.rows; ++i) column[i] = records[i][j];
      }
    }
  });
  return table;
}

}  // namespace conjugo
