#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/descriptor.h"

namespace conjugo {

// A file that appears whole or not at all: it is written aside in the same folder, and `commit` renames it.
// Standard output, a device or a pipe is written directly.
class OutputFile {
 public:
  // Throws InputError if the path cannot be written, or is one of `keep`.
  OutputFile(const std::string& path, std::span<const std::string> keep);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // For a program that owns its process: a signal that ends it first removes the temporary files.
  static void clean_up_on_signals();
  static void remove_unfinished();

  const Descriptor& file() const { return file_; }
  void commit();

  // The same, and it is on the disk before and after the rename, so that it outlasts a power cut.
  void commit_durably();

 private:
  std::filesystem::path target_;
  std::string temporary_;
  Descriptor file_;
};

}  // namespace conjugo
