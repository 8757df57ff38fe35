#include "io/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <filesystem>
#include <vector>

#include "conjugo/error.h"
#include "core/text.h"
#include "io/text_file.h"

namespace conjugo {
namespace {

Descriptor spool(const Descriptor& pipe) {
  Descriptor copy = scratch_file(INT64_MAX);
  for (std::vector<char> buffer(std::size_t{1} << 20);;) {
    const ssize_t count = read(pipe.number(), buffer.data(), buffer.size());
    if (count == 0) return copy;
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot read");
    if (count > 0) write_all(copy.number(), {buffer.data(), static_cast<std::size_t>(count)});
  }
}

Format format_of(std::filesystem::path name, std::string_view start) {
  if (start.starts_with("PAR1")) return Format::kParquet;
  if (start == "PK\x03\x04" || start == "\xd0\xcf\x11\xe0") return Format::kWorkbook;
  const auto is = [&](std::string_view extension) { return same_but_for_case(name.extension().native(), extension); };
  if (is(".gz") || is(".zst")) name = name.stem();
  if (is(".parquet")) return Format::kParquet;
  const bool json =
      is(".jsonl") || is(".ndjson") || is(".json") || start.starts_with("{\"") || start.starts_with("[{\"");
  return json ? Format::kJsonLines : Format::kCsv;
}

}  // namespace

InputFile::InputFile(const std::string& path, const std::string& format_name)
    : name(path == "-" ? "standard input" : path),
      file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY)) {
  struct stat status{};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) throw InputError(prefix(name) + last_error() + ".");
  if (S_ISDIR(status.st_mode)) throw InputError(prefix(name) + "this is a folder. Name the files in it.");
  is_pipe = !S_ISREG(status.st_mode) || lseek(file.number(), 0, SEEK_CUR) != 0;
  if (is_pipe) file = spool(file);
  fstat(file.number(), &status);
  bytes = status.st_size;
  if (bytes == 0) throw InputError(prefix(name) + "it is empty.");

  const std::string start = file.bytes_at(0, 4);
  compression = start.starts_with("\x1f\x8b") ? "gzip" : start == "\x28\xb5\x2f\xfd" ? "zstd" : kUncompressed;
  const std::array<std::string, 4> names{"csv", "parquet", "jsonl", "excel"};
  format = format_name.empty() ? format_of(name, start)
                               : static_cast<Format>(choose(format_name, names, "there is no format"));
}

}  // namespace conjugo
