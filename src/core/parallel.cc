#include "core/parallel.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <vector>

namespace conjugo {

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 0 || threads >= tbb::info::default_concurrency()) return work();
  tbb::task_arena(threads).execute(work);
}

void side_by_side(const std::function<void()>& first, const std::function<void()>& second) {
  tbb::parallel_invoke(first, second);
}

void for_chunks(std::size_t count, std::size_t chunk, const std::function<void(std::size_t, std::size_t)>& work) {
  if (count == 0) return;
  if (count <= chunk) return work(0, count);
  std::mutex guard;
  std::exception_ptr failure;
  std::size_t failed_at = count;
  tbb::parallel_for(std::size_t{0}, count, chunk, [&](std::size_t begin) {
    try {
      work(begin, std::min(begin + chunk, count));
    } catch (...) {
      const std::scoped_lock lock(guard);
      if (begin < failed_at) {
        failed_at = begin;
        failure = std::current_exception();
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void add_chunks(std::size_t count, std::size_t chunk, std::span<double> sums,
                const std::function<void(std::size_t, std::size_t, std::span<double>)>& work) {
  if (count <= chunk) return work(0, count, sums);
  std::vector<std::vector<double>> parts((count + chunk - 1) / chunk);
  for_chunks(count, chunk, [&](std::size_t begin, std::size_t end) {
    std::vector<double> part(sums.size());
    work(begin, end, part);
    parts[begin / chunk] = std::move(part);
  });
  for (const auto& part : parts) {
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += part[j];
  }
}

}  // namespace conjugo
