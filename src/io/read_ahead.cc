#include "io/read_ahead.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/column.h"

namespace conjugo {
namespace {

class ReadAhead {
 public:
  explicit ReadAhead(ArrowArrayStream source) : source_(source) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() {
    fetcher_ = {};
    for (; taken_ < fetched_; ++taken_) const Owned unread(queue_[taken_ % kMostQueued].batch);
  }

  static ReadAhead& of(ArrowArrayStream* stream) { return *static_cast<ReadAhead*>(stream->private_data); }

  // The source is the fetcher's from the first batch until the last, or an error.
  int get_schema(ArrowSchema* out) { return source_.get_schema(&source_, out); }
  const char* get_last_error() { return source_.get_last_error(&source_); }

  int get_next(ArrowArray* out) {
    try {
      if (!fetcher_.joinable()) fetcher_ = std::jthread([this](const std::stop_token& stop) { fetch(stop); });
    } catch (const std::system_error&) {
      return ENOMEM;  // for the thread's stack
    }
    std::unique_lock lock(guard_);
    changed_.wait(lock, [&] { return queued() > 0; });
    const Fetched fetched = queue_[taken_ % kMostQueued];
    if (!fetched.is_last()) ++taken_;
    if (queued() == room_ / 2) changed_.notify_all();
    *out = fetched.batch;
    return fetched.status;
  }

 private:
  // DuckDB starts reading again only once its own buffer is empty, so this one has room for all of that.
  static constexpr std::size_t kMostQueued = 512;
  static constexpr std::size_t kMostColumns = 1536;  // in all the batches, at 16 or 32 KB each
  // Each side is woken for many batches at once, since a batch takes little longer than a wake-up.
  static constexpr std::size_t kWakeAt = 16;

  struct Fetched {
    ArrowArray batch{};
    int status = 0;

    bool is_last() const { return status != 0 || batch.release == nullptr; }
  };

  std::size_t queued() const { return fetched_ - taken_; }

  void fetch(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      Fetched fetched;
      fetched.status = source_.get_next(&source_, &fetched.batch);
      std::unique_lock lock(guard_);
      room_ =
          std::clamp<std::size_t>(kMostColumns / std::max<std::int64_t>(fetched.batch.n_children, 1), 2, kMostQueued);
      queue_[fetched_++ % kMostQueued] = fetched;
      if (fetched.is_last() || queued() == std::min(kWakeAt, room_)) changed_.notify_all();
      if (fetched.is_last()) return;
      changed_.wait(lock, stop, [&] { return queued() < room_; });
    }
  }

  Owned<ArrowArrayStream> source_;
  std::mutex guard_;
  std::condition_variable_any changed_;
  std::array<Fetched, kMostQueued> queue_;  // a ring, since a failure to allocate on that thread would end the process
  std::size_t room_ = kMostQueued;
  std::size_t fetched_ = 0;
  std::size_t taken_ = 0;
  std::jthread fetcher_;
};

}  // namespace

ArrowArrayStream read_ahead(ArrowArrayStream source) {
  return {.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) { return ReadAhead::of(self).get_schema(out); },
          .get_next = [](ArrowArrayStream* self, ArrowArray* out) { return ReadAhead::of(self).get_next(out); },
          .get_last_error = [](ArrowArrayStream* self) { return ReadAhead::of(self).get_last_error(); },
          .release =
              [](ArrowArrayStream* self) {
                delete &ReadAhead::of(self);
                self->release = nullptr;
              },
          .private_data = new ReadAhead(source)};
}

}  // namespace conjugo
