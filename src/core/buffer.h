#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace conjugo {

// Cache-line aligned memory. First touch of a page costs more than a fit spends on it, so large amounts come in huge
// pages, and up to 128 MB of those are kept for the next call. The system may take them back.
void* allocate_aligned(std::size_t bytes);
void release_aligned(void* memory, std::size_t bytes);

// A growable array that leaves new elements uninitialised.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { resize(size); }

  void resize(std::size_t size) {
    if (size > capacity()) grow(std::max(size, 4 * capacity()));  // pages cost nothing until they are touched
    size_ = size;
  }

  // Grows by `count` elements, and gives the first of them.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return data() + (size_ - count);
  }

  std::size_t size() const { return size_; }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

 private:
  struct Free {
    std::size_t capacity;
    void operator()(T* memory) const { release_aligned(memory, capacity * sizeof(T)); }
  };
  using Storage = std::unique_ptr<T, Free>;

  std::size_t capacity() const { return data_.get_deleter().capacity; }

  [[gnu::noinline]] void grow(std::size_t capacity) {
    Storage grown(static_cast<T*>(allocate_aligned(capacity * sizeof(T))), Free{capacity});
    std::copy_n(data_.get(), size_, grown.get());
    data_ = std::move(grown);
  }

  Storage data_;
  std::size_t size_ = 0;
};

}  // namespace conjugo
