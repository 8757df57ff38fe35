#include "verbs/json_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <vector>

#include "core/descriptor.h"
#include "core/json.h"
#include "core/parallel.h"

namespace conjugo {

std::optional<std::string> json_file_text(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) return std::nullopt;
  const auto check_size = [&](std::size_t bytes) {
    if (bytes > kLargestJson)
      throw InputError(fmt::format("{} is larger than any model or family file: the limit is 1 GB.", quote(path)));
  };
  if (struct stat status{}; fstat(file.number(), &status) == 0) check_size(status.st_size);
  std::string text;
  for (std::vector<char> piece(std::size_t{1} << 16);; check_interrupt()) {
    const ssize_t count = read(file.number(), piece.data(), piece.size());
    if (count == 0 && text.empty()) throw InputError(prefix(path) + "it is empty.");
    if (count == 0) return text;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return std::nullopt;
    check_size(text.size() + count);  // a pipe tells no size
    text.append(piece.data(), count);
  }
}

}  // namespace conjugo
