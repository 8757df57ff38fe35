// Work is cut into chunks whose size does not depend on the number of threads, and sums are merged in chunk order, so
// every thread count gives the same bits.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace conjugo {

// Runs `work` with at most this many threads; 0 is every core.
void with_threads(int threads, const std::function<void()>& work);

// Runs `work`, and about twenty times a second calls `poll` on this thread. What that throws ends the work.
void interruptibly(const std::function<void()>& poll, const std::function<void()>& work);

// For a loop that may run long and is not cut into chunks.
void check_interrupt();

// Runs both, at once if there is a thread to spare.
void side_by_side(const std::function<void()>& first, const std::function<void()>& second);

// Calls work(begin, end) on [0, count) in chunks of `chunk`. If several chunks throw, the first one's exception wins.
void for_chunks(std::size_t count, std::size_t chunk, const std::function<void(std::size_t, std::size_t)>& work);

// Each call of work(begin, end, part) adds its chunk's terms to `part`, and the parts are added to `sums`.
void add_chunks(std::size_t count, std::size_t chunk, std::span<double> sums,
                const std::function<void(std::size_t, std::size_t, std::span<double>)>& work);

// Blocks per chunk for work of a few nanoseconds a row.
inline constexpr std::size_t kChunkBlocks = 16;

}  // namespace conjugo
