#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "conjugo/table.h"
#include "core/buffer.h"

namespace conjugo {

// Builds a column of text.
class TextColumn {
 public:
  TextColumn() { *store_->offsets.extend(1) = 0; }

  void append(std::string_view text) {
    std::ranges::copy(text, store_->bytes.extend(text.size()));
    *store_->offsets.extend(1) = static_cast<std::int64_t>(store_->bytes.size());
  }

  Column finish(std::string name) const {
    return {std::move(name), Texts{{store_->offsets.data(), store_->offsets.size()}, store_->bytes.data()}, store_};
  }

 private:
  struct Store {
    Buffer<std::int64_t> offsets;
    Buffer<char> bytes;
  };
  std::shared_ptr<Store> store_ = std::make_shared<Store>();
};

}  // namespace conjugo
