#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <type_traits>
#include <utility>

namespace conjugo {

// Cache-line aligned memory, in huge pages where it is large: first touch of small pages costs more than a whole fit.
// Release it with std::free.
void* allocate_aligned(std::size_t bytes);

// A growable array that leaves new elements uninitialised.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { resize(size); }

  void resize(std::size_t size) {
    if (size > capacity_) {
      const std::size_t capacity = std::max(size, 4 * capacity_);  // pages cost nothing until they are touched
      Storage grown(static_cast<T*>(allocate_aligned(capacity * sizeof(T))));
      std::copy_n(data_.get(), size_, grown.get());
      data_ = std::move(grown);
      capacity_ = capacity;
    }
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
    void operator()(T* memory) const { std::free(memory); }
  };
  using Storage = std::unique_ptr<T, Free>;

  Storage data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace conjugo
