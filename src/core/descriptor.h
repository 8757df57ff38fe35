#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace conjugo {

// An open file.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }

  // Fewer at the end of the file.
  std::string bytes_at(off_t offset, std::size_t count) const {
    std::string bytes(count, '\0');
    const ssize_t found = pread(number_, bytes.data(), count, offset);
    if (found < 0) throw std::system_error(errno, std::generic_category(), "cannot read");
    bytes.resize(found);
    return bytes;
  }

  // DuckDB takes a path as a pattern, an address or a set of partitions. This name is none of those.
  std::string path() const { return fmt::format("/dev/fd/{}", number_); }

 private:
  int number_;
};

inline void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

inline std::string last_error() { return std::generic_category().message(errno); }

}  // namespace conjugo
