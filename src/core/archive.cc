#include "core/archive.h"

namespace conjugo {
namespace {

template <class T>
std::span<const T> stored_cells(Archive& archive, std::span<const T> cells, Buffer<T>& store) {
  const std::size_t size = archive.count(cells.size());
  if (archive.is_reading()) cells = {store.extend(size), size};
  archive.cells(const_cast<T*>(cells.data()), size);
  return cells;
}

}  // namespace

void fields(Archive& archive, Blocks& blocks) {
  const std::size_t width = archive.count(blocks.width());
  const std::size_t rows = archive.count(blocks.rows());
  if (archive.is_reading()) blocks = Blocks(width, rows);
  for (std::size_t b = 0; b < blocks.blocks(); ++b) {
    const Out block = blocks.block(b);
    for (std::size_t j = 0; j < width; ++j) archive.cells(block[j], block.rows);
  }
}

void fields(Archive& archive, Column& column) {
  const auto store = std::make_shared<std::pair<Buffer<std::int64_t>, Buffer<char>>>();
  const auto* const texts = std::get_if<Texts>(&column.cells);
  const auto* const integers = std::get_if<Integers>(&column.cells);
  bool is_text = texts != nullptr;
  archive(column.name, is_text);
  const Integers numbers = stored_cells(archive,
                                        texts != nullptr      ? texts->offsets
                                        : integers != nullptr ? *integers
                                                              : Integers(),
                                        store->first);
  const std::span<const char> bytes = stored_cells(
      archive, texts != nullptr ? std::span(texts->bytes, numbers.back()) : std::span<const char>(), store->second);
  if (!archive.is_reading()) return;
  column.owner = store;
  column.cells = numbers;
  if (is_text) column.cells = Texts{numbers, bytes.data()};
}

}  // namespace conjugo
