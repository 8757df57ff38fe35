// Kernels work on blocks: a few hundred rows of a few columns, small enough to stay in the first-level cache.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/buffer.h"

namespace conjugo {

// A multiple of every vector width, so a kernel may touch a whole vector at the end of a column; and no power of two,
// so that columns do not compete for the same cache sets.
inline constexpr std::size_t kBlockRows = 248;

using BlockColumn = std::array<double, kBlockRows>;

// Columns that lie kBlockRows apart. The width is the caller's to know, so it may be set at run time.
template <class T>
struct BlockView {
  T* data = nullptr;
  std::size_t rows = 0;

  T* operator[](std::size_t column) const { return data + column * kBlockRows; }
  BlockView from(std::size_t column) const { return {(*this)[column], rows}; }
  operator BlockView<const T>() const { return {data, rows}; }
};
using In = BlockView<const double>;
using Out = BlockView<double>;

// Asks for the cell a whole number of blocks on, in a table of up to three columns. It need not exist.
inline void prefetch_ahead(const double* cell) {
  __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(cell) + 6 * sizeof(BlockColumn)));
}

inline constexpr std::size_t blocks_for(std::size_t rows) { return (rows + kBlockRows - 1) / kBlockRows; }

// A table of numbers stored block by block.
class Blocks {
 public:
  explicit Blocks(std::size_t width = 0, std::size_t rows = 0) : width_(width) { resize(rows); }

  void resize(std::size_t rows) {
    cells_.resize(blocks_for(rows) * kBlockRows * width_);
    rows_ = rows;
  }

  std::size_t width() const { return width_; }
  std::size_t rows() const { return rows_; }
  std::size_t blocks() const { return blocks_for(rows_); }

  Out block(std::size_t index) { return {cells_.data() + index * kBlockRows * width_, rows_in(index)}; }
  In block(std::size_t index) const { return {cells_.data() + index * kBlockRows * width_, rows_in(index)}; }

  double& at(std::size_t row, std::size_t column) { return block(row / kBlockRows)[column][row % kBlockRows]; }
  double at(std::size_t row, std::size_t column) const { return block(row / kBlockRows)[column][row % kBlockRows]; }

  // Overwrites the rows from `first_row` on, which need not start a block.
  void write(std::size_t first_row, In source) {
    for (std::size_t done = 0; done < source.rows;) {
      const std::size_t count = std::min(source.rows - done, kBlockRows - (first_row + done) % kBlockRows);
      for (std::size_t j = 0; j < width_; ++j) std::copy_n(source[j] + done, count, &at(first_row + done, j));
      done += count;
    }
  }

  // The source may be wider.
  void append(const Blocks& source) {
    const std::size_t first = rows_;
    resize(first + source.rows());
    for (std::size_t b = 0; b < source.blocks(); ++b) write(first + b * kBlockRows, source.block(b));
  }

  void copy_row(std::size_t row, const Blocks& source, std::size_t source_row) {
    for (std::size_t j = 0; j < width_; ++j) at(row, j) = source.at(source_row, j);
  }

  Blocks gathered(std::span<const std::size_t> rows) const {
    Blocks result(width_, rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) result.copy_row(i, *this, rows[i]);
    return result;
  }

 private:
  std::size_t rows_in(std::size_t index) const { return std::min(kBlockRows, rows_ - index * kBlockRows); }

  std::size_t width_;
  std::size_t rows_ = 0;
  Buffer<double> cells_;
};

// One block of working space.
class Scratch {
 public:
  explicit Scratch(std::size_t width) : cells_(width * kBlockRows) {}
  Out view(std::size_t rows) { return {cells_.data(), rows}; }

 private:
  Buffer<double> cells_;
};

}  // namespace conjugo
