#include "core/parallel.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace conjugo {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollEvery(50);

// Only the thread that called polls. The threads that help it share the watch, to learn that they must stop.
struct Watch {
  const std::function<void()>& poll;
  std::thread::id poller = std::this_thread::get_id();
  Clock::time_point next = Clock::now() + kPollEvery;
  std::exception_ptr reason;
  std::atomic<bool> stopped = false;
};

thread_local Watch* current_watch = nullptr;

void under(Watch* watch, const std::function<void()>& work) {
  struct Restore {
    Watch* before;
    ~Restore() { current_watch = before; }
  } const restore{std::exchange(current_watch, watch)};
  work();
}

#if __has_feature(thread_sanitizer)
// The sanitizer cannot see how TBB orders its tasks, and would take each join for a race. It does see plain threads.
void run_both(const std::function<void()>& here, const std::function<void()>& beside) {
  std::future<void> other = std::async(std::launch::async, beside);
  here();
  other.get();
}

void run_each(std::size_t count, std::size_t step, const std::function<void(std::size_t)>& work) {
  const auto alternate_from = [&](std::size_t first) {
    for (std::size_t i = first; i < count; i += 2 * step) work(i);
  };
  run_both([&] { alternate_from(0); }, [&] { alternate_from(step); });
}
#else
void run_both(const auto& here, const auto& beside) {
  tbb::parallel_invoke(beside, here);  // this thread takes the last
}

void run_each(std::size_t count, std::size_t step, const auto& work) {
  tbb::parallel_for(std::size_t{0}, count, step, work);
}
#endif

}  // namespace

void interruptibly(const std::function<void()>& poll, const std::function<void()>& work) {
  Watch watch{poll};
  under(&watch, work);
}

void check_interrupt() {
  Watch* const watch = current_watch;
  if (watch == nullptr) return;
  if (watch->stopped) std::rethrow_exception(watch->reason);
  if (watch->poller != std::this_thread::get_id() || Clock::now() < watch->next) return;
  try {
    watch->poll();
  } catch (...) {
    watch->reason = std::current_exception();
    watch->stopped = true;
    throw;
  }
  watch->next = Clock::now() + kPollEvery;
}

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 0 || threads >= tbb::info::default_concurrency()) return work();
  tbb::task_arena(threads).execute(work);
}

void side_by_side(const std::function<void()>& first, const std::function<void()>& second) {
  Watch* const watch = current_watch;
  run_both([&] { under(watch, first); }, [&] { under(watch, second); });
}

void for_chunks(std::size_t count, std::size_t chunk, const std::function<void(std::size_t, std::size_t)>& work) {
  if (count == 0) return;
  check_interrupt();
  if (count <= chunk) return work(0, count);
  Watch* const watch = current_watch;
  std::mutex guard;
  std::exception_ptr failure;
  std::size_t failed_at = count;
  run_each(count, chunk, [&](std::size_t begin) {
    try {
      if (watch != nullptr && watch->stopped) return;
      under(watch, [&] {
        check_interrupt();
        work(begin, std::min(begin + chunk, count));
      });
    } catch (...) {
      const std::scoped_lock lock(guard);
      if (begin < failed_at) {
        failed_at = begin;
        failure = std::current_exception();
      }
    }
  });
  check_interrupt();
  if (failure) std::rethrow_exception(failure);
}

void add_chunks(std::size_t count, std::size_t chunk, std::span<double> sums,
                const std::function<void(std::size_t, std::size_t, std::span<double>)>& work) {
  check_interrupt();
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
