#include "core/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <csignal>
#include <random>

#include "conjugo/error.h"
#include "core/text.h"

namespace conjugo {
namespace {

namespace fs = std::filesystem;

// The temporary files that a signal must not leave behind.
std::array<std::atomic<const char*>, 4> unfinished;

extern "C" void end_by_signal(int signal_number) {
  OutputFile::remove_unfinished();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void replace_unfinished(const char* from, const char* to) {
  for (auto& path : unfinished) {
    if (const char* expected = from; path.compare_exchange_strong(expected, to)) return;
  }
}

std::string name_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".conjugo-{:08x}{:08x}", random(), random());
}

bool same_file(const fs::path& a, const std::string& b) {
  std::error_code absent;
  const fs::path other = b == "-" ? "/dev/stdin" : b;
  return fs::equivalent(a, other, absent) || a == fs::weakly_canonical(fs::absolute(other), absent);
}

}  // namespace

void OutputFile::remove_unfinished() {
  for (const auto& path : unfinished) {
    if (const char* const name = path.load()) unlink(name);
  }
}

void OutputFile::clean_up_on_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal_number, end_by_signal) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
}

OutputFile::OutputFile(const std::string& path, std::span<const std::string> keep) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("cannot write {}: {}.", quote(path), reason));
  };
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  // Standard output may be a file that is being appended to, which a rename would wipe.
  struct stat standard{};
  if (exists && fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == existing.st_dev &&
      standard.st_ino == existing.st_ino) {
    file_ = Descriptor(dup(STDOUT_FILENO));
    return;
  }
  if (exists && !S_ISREG(existing.st_mode)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY));
    if (file_.number() < 0) refuse(last_error());
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) refuse(last_error());
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path), error);
  if (error) refuse(error.message());
  for (const std::string& other : keep) {
    if (same_file(target_, other)) refuse("it is an input or another output of this command");
  }

  // A file with no name is gone however the process ends, as when the kernel kills it for memory. NFS has no such
  // files.
  file_ = Descriptor(open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
  if (file_.number() < 0) {
    temporary_ = name_beside(target_);
    file_ = Descriptor(open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666));
    if (file_.number() < 0) refuse(last_error());
    replace_unfinished(nullptr, temporary_.c_str());
  }
  if (exists) fchmod(file_.number(), existing.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  replace_unfinished(temporary_.c_str(), nullptr);
}

void OutputFile::commit() {
  if (target_.empty()) return;
  if (temporary_.empty()) {
    temporary_ = name_beside(target_);
    replace_unfinished(nullptr, temporary_.c_str());
    if (linkat(AT_FDCWD, file_.path().c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write");
  }
  fs::rename(temporary_, target_);
  replace_unfinished(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void OutputFile::commit_durably() {
  if (target_.empty()) return;
  if (fsync(file_.number()) != 0) throw std::system_error(errno, std::generic_category(), "cannot write");
  commit();
  fsync(Descriptor(open(target_.parent_path().c_str(), O_RDONLY)).number());
}

}  // namespace conjugo
