#include "core/buffer.h"

#include <new>

#include "core/pages.h"

namespace conjugo {

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  const std::size_t alignment = bytes < kHugePage ? kCacheLine : kHugePage;
  const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  void* memory = std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw std::bad_alloc();
  prefer_huge_pages(memory, rounded);
  return memory;
}

}  // namespace conjugo
