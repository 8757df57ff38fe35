#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace conjugo {

inline constexpr std::size_t kHugePage = std::size_t{1} << 21;

// For memory that has not been touched yet: its whole huge pages, if it has any.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace conjugo
