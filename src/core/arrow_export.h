// Handing tables out through the Arrow C interfaces.
#pragma once

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string>
#include <vector>

#include "conjugo/arrow.h"

namespace conjugo {

using Bits = std::vector<std::uint8_t>;

// Arrow's bitmap of is_set(0), is_set(1) and so on.
template <class IsSet>
Bits bits_of(std::size_t count, IsSet is_set) {
  Bits bits((count + 7) / 8);
  for (std::size_t byte = 0; byte < bits.size(); ++byte) {
    unsigned packed = 0;
    for (std::size_t i = 8 * byte; i < std::min(8 * byte + 8, count); ++i) packed |= unsigned{is_set(i)} << (i % 8);
    bits[byte] = static_cast<std::uint8_t>(packed);
  }
  return bits;
}

// What an exported schema or array keeps alive. A consumer may move a child out of its parent, so each child holds its
// own share of what it points to.
template <class Struct>
struct Exported {
  std::string name;
  std::shared_ptr<const void> owner;
  Bits validity;
  std::vector<std::int64_t> sizes;
  std::vector<const void*> buffers;
  std::vector<Struct> children;
  std::vector<Struct*> child_pointers;

  Exported() = default;
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() {
    for (Struct& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  static Struct adopt(Struct out, std::unique_ptr<Exported> data) {
    if constexpr (std::is_same_v<Struct, ArrowArray>) {
      out.n_buffers = std::ssize(data->buffers);
      out.buffers = data->buffers.data();
    } else {
      out.name = data->name.c_str();
    }
    for (Struct& child : data->children) data->child_pointers.push_back(&child);
    out.n_children = std::ssize(data->children);
    out.children = data->child_pointers.data();
    out.private_data = data.release();
    out.release = [](Struct* self) {
      delete static_cast<Exported*>(self->private_data);
      self->release = nullptr;
    };
    return out;
  }
};

// field(j) gives a column's name and format.
template <class Field>
ArrowSchema export_schema(std::size_t columns, Field field) {
  auto parent = std::make_unique<Exported<ArrowSchema>>();
  for (std::size_t j = 0; j < columns; ++j) {
    auto data = std::make_unique<Exported<ArrowSchema>>();
    const auto [name, format] = field(j);
    data->name = name;
    parent->children.push_back(
        Exported<ArrowSchema>::adopt({.format = format, .flags = ARROW_FLAG_NULLABLE}, std::move(data)));
  }
  return Exported<ArrowSchema>::adopt({.format = "+s"}, std::move(parent));
}

// fill(j, data) sets a column's buffers and their owner, and gives its count of nulls, or -1 if that is not known.
template <class Fill>
ArrowArray export_batch(std::size_t columns, std::size_t rows, Fill fill) {
  const auto length = static_cast<std::int64_t>(rows);
  auto parent = std::make_unique<Exported<ArrowArray>>();
  parent->buffers = {nullptr};
  for (std::size_t j = 0; j < columns; ++j) {
    auto data = std::make_unique<Exported<ArrowArray>>();
    const std::int64_t nulls = fill(j, *data);
    parent->children.push_back(Exported<ArrowArray>::adopt({.length = length, .null_count = nulls}, std::move(data)));
  }
  return Exported<ArrowArray>::adopt({.length = length}, std::move(parent));
}

// A stream of what a source's schema() and next_batch() give. No exception may cross the C interface.
template <class Source>
class ExportedStream {
 public:
  static ArrowArrayStream of(std::unique_ptr<Source> source) {
    return {
        .get_schema = [](ArrowArrayStream* self, ArrowSchema* out) { return held(self).give(out, &Source::schema); },
        .get_next = [](ArrowArrayStream* self, ArrowArray* out) { return held(self).give(out, &Source::next_batch); },
        .get_last_error = [](ArrowArrayStream* self) { return held(self).error_.c_str(); },
        .release =
            [](ArrowArrayStream* self) {
              delete &held(self);
              self->release = nullptr;
            },
        .private_data = new ExportedStream(std::move(source))};
  }

 private:
  explicit ExportedStream(std::unique_ptr<Source> source) : source_(std::move(source)) {}
  static ExportedStream& held(ArrowArrayStream* self) { return *static_cast<ExportedStream*>(self->private_data); }

  template <class Struct, class Make>
  int give(Struct* out, Make make) {
    try {
      *out = (*source_.*make)();
      return 0;
    } catch (const std::bad_alloc&) {
      return ENOMEM;
    } catch (const std::exception& error) {
      error_ = error.what();
      return EIO;
    }
  }

  std::unique_ptr<Source> source_;
  std::string error_;
};

}  // namespace conjugo
