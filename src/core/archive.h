// Values as bytes, to pass between processes. A type takes part through fields(Archive&, T&), which lists its members
// once for both directions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conjugo/error.h"
#include "conjugo/table.h"
#include "core/block.h"

namespace conjugo {

class Archive {
 public:
  template <class... Types>
  static std::string write(const Types&... values) {
    Archive archive;
    archive(const_cast<Types&>(values)...);
    return std::move(archive.written_);
  }

  template <class T>
  static T read(std::string_view bytes) {
    Archive archive;
    archive.is_reading_ = true;
    archive.unread_ = bytes;
    T value{};
    archive(value);
    return value;
  }

  bool is_reading() const { return is_reading_; }

  template <class... Types>
  void operator()(Types&... values) {
    (item(values), ...);
  }

  template <class T>
  void cells(T* first, std::size_t count) {
    const std::size_t size = count * sizeof(T);
    if (size == 0) return;
    if (!is_reading_) {
      written_.append(reinterpret_cast<const char*>(first), size);
      return;
    }
    if (size > unread_.size()) throw InputError("the packed bytes are cut off.");
    unread_.copy(reinterpret_cast<char*>(first), size);
    unread_.remove_prefix(size);
  }

  // Gives the count that was written.
  std::size_t count(std::size_t own) {
    item(own);
    return own;
  }

 private:
  template <class T>
  void item(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      cells(&value, 1);
    } else if constexpr (requires { value.has_value(); }) {
      if (count(value.has_value() ? 1 : 0) > 0) item(value ? *value : value.emplace());
    } else if constexpr (requires { value.resize(0), value.data(), value.size(); } && !requires { value.cols(); }) {
      const std::size_t size = count(value.size());
      if (is_reading_) value.resize(size);
      if constexpr (std::is_arithmetic_v<std::remove_pointer_t<decltype(value.data())>>) {
        cells(value.data(), size);
      } else {
        for (auto& one : value) item(one);
      }
    } else {
      fields(*this, value);
    }
  }

  bool is_reading_ = false;
  std::string written_;
  std::string_view unread_;
};

template <class T>
void fields(Archive& archive, std::shared_ptr<const T>& pointer) {
  if (archive.count(pointer ? 1 : 0) == 0) return;
  if (archive.is_reading()) pointer = std::make_shared<T>();
  archive(const_cast<T&>(*pointer));
}

void fields(Archive& archive, Blocks& blocks);
void fields(Archive& archive, Column& column);  // of text, or of integers

}  // namespace conjugo
