#include "core/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <csignal>

#include "conjugo/error.h"
#include "core/text.h"

namespace conjugo {
namespace {

namespace fs = std::filesystem;

// The temporary files that a signal must not leave behind.
std::array<std::atomic<const char*>, 4> unfinished;

extern "C" void remove_unfinished(int signal_number) {
  for (const auto& path : unfinished) {
    if (const char* const name = path.load()) unlink(name);
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void replace_unfinished(const char* from, const char* to) {
  for (auto& path : unfinished) {
    if (const char* expected = from; path.compare_exchange_strong(expected, to)) return;
  }
}

bool same_file(const fs::path& a, const std::string& b) {
  std::error_code absent;
  const fs::path other = b == "-" ? "/dev/stdin" : b;
  return fs::equivalent(a, other, absent) || a == fs::weakly_canonical(fs::absolute(other), absent);
}

}  // namespace

void OutputFile::clean_up_on_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal_number, remove_unfinished) == SIG_IGN) std::signal(signal_number, SIG_IGN);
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

  temporary_ = target_.parent_path() / ".conjugo-XXXXXX";
  file_ = Descriptor(mkstemp(temporary_.data()));
  if (file_.number() < 0) refuse(last_error());
  replace_unfinished(nullptr, temporary_.c_str());
  const mode_t mask = umask(0);
  umask(mask);
  fchmod(file_.number(), exists ? existing.st_mode & 0777 : 0666 & ~mask);
}

OutputFile::~OutputFile() {
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  replace_unfinished(temporary_.c_str(), nullptr);
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  fs::rename(temporary_, target_);
  replace_unfinished(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void OutputFile::commit_durably() {
  if (temporary_.empty()) return;
  if (fsync(file_.number()) != 0) throw std::system_error(errno, std::generic_category(), "cannot write");
  commit();
  fsync(Descriptor(open(target_.parent_path().c_str(), O_RDONLY)).number());
}

}  // namespace conjugo
