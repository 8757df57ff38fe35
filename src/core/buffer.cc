#include "core/buffer.h"

#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>
#include <span>
#include <utility>

namespace conjugo {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{1} << 21;
constexpr std::size_t kMostSparePages = 64;

using Pages = std::span<std::byte>;

std::size_t rounded_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

void unmap(Pages pages) {
  if (!pages.empty()) munmap(pages.data(), pages.size());
}

Pages fresh_pages(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  const Pages all(static_cast<std::byte*>(start), bytes + kHugePage);
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  unmap(all.first(skipped));
  unmap(all.subspan(skipped + bytes));
#ifdef MADV_HUGEPAGE
  madvise(&all[skipped], bytes, MADV_HUGEPAGE);
#endif
  return all.subspan(skipped, bytes);
}

// Nobody waits for its lock, which a forked process may have inherited from a thread that it does not have.
class SparePages {
 public:
  // The start of the shortest run that is long enough; or nothing.
  Pages take(std::size_t bytes) {
    const std::unique_lock lock(guard_, std::try_to_lock);
    if (!lock) return {};
    Pages& best =
        *std::ranges::min_element(runs_, {}, [bytes](Pages run) { return run.size() < bytes ? SIZE_MAX : run.size(); });
    return best.size() < bytes ? Pages() : std::exchange(best, best.subspan(bytes)).first(bytes);
  }

  // The oldest runs make way.
  void keep(Pages pages) {
    const std::unique_lock lock(guard_, std::try_to_lock);
    if (!lock || pages.size() > kMostSparePages * kHugePage) return unmap(pages);
    madvise(pages.data(), pages.size(), MADV_FREE);
    std::size_t room = kMostSparePages * kHugePage - pages.size();
    const std::array older = std::exchange(runs_, {pages});
    for (std::size_t count = 1; const Pages run : older) {
      if (run.empty() || run.size() > room) {
        unmap(run);
      } else {
        room -= run.size();
        runs_[count++] = run;
      }
    }
  }

 private:
  std::mutex guard_;
  std::array<Pages, kMostSparePages> runs_;  // the newest first
};

constinit SparePages spare_pages;

// The address sanitizer sees only what malloc gives.
bool is_in_pages(std::size_t bytes) { return bytes >= kHugePage && !__has_feature(address_sanitizer); }

}  // namespace

void* allocate_aligned(std::size_t bytes) {
  if (is_in_pages(bytes)) {
    const Pages spare = spare_pages.take(rounded_up(bytes, kHugePage));
    return (spare.empty() ? fresh_pages(rounded_up(bytes, kHugePage)) : spare).data();
  }
  void* const memory = std::aligned_alloc(kCacheLine, rounded_up(bytes, kCacheLine));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void release_aligned(void* memory, std::size_t bytes) {
  if (!is_in_pages(bytes)) return std::free(memory);
  spare_pages.keep({static_cast<std::byte*>(memory), rounded_up(bytes, kHugePage)});
}

}  // namespace conjugo
