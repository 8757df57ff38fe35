#include "verbs/summary_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <thread>
#include <unordered_set>

#include "api/state.h"
#include "api/stored_summary.h"
#include "core/parallel.h"
#include "core/text.h"

namespace conjugo {
namespace {

// By polling, so that Ctrl-C in a host ends the wait.
void lock(const Descriptor& file) {
  while (flock(file.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot lock the summary");
    check_interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

bool is_at(const Descriptor& file, const std::string& path) {
  std::error_code absent;
  return std::filesystem::equivalent(file.path(), path, absent);
}

// Network file systems lock only what is open for writing.
Descriptor open_regular(const std::string& path) {
  std::error_code absent;
  return Descriptor(std::filesystem::is_regular_file(path, absent) ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1);
}

void check_size(std::string_view metadata) {
  constexpr std::size_t kLargestMetadata = std::size_t{1} << 26;
  if (metadata.size() > kLargestMetadata)
    throw InputError("the summary's metadata is larger than the limit of 64 MB, which holds three million parts.");
}

}  // namespace

// Parquet ends with its footer, the footer's length and PAR1. Looking there spares other tables a query.
std::optional<std::string> summary_metadata(const Descriptor& file, const Parquet& parquet) {
  struct stat status{};
  if (fstat(file.number(), &status) != 0 || status.st_size < 4) return std::nullopt;
  const bool starts = file.bytes_at(0, 4) == "PAR1";
  const std::string end = status.st_size < 12 ? "" : file.bytes_at(status.st_size - 8, 8);
  if (!starts && !end.ends_with("PAR1")) return std::nullopt;
  const auto length = end.empty() ? 0 : Archive::read<std::uint32_t>(end);
  if (!starts && length > status.st_size - 12) return std::nullopt;  // text that happens to end so
  if (!starts || !end.ends_with("PAR1") || length > status.st_size - 12)
    throw InputError("this Parquet file is cut off or damaged.");
  if (file.bytes_at(status.st_size - 8 - length, length).find("conjugo") == std::string::npos) return std::nullopt;
  std::optional<std::string> metadata;
  try {
    metadata = parquet.metadata(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("this Parquet file is damaged: {}", printable(error.what())));
  }
  if (metadata) check_size(*metadata);
  return metadata;
}

Summary load_summary(const Descriptor& file, const std::string& name, const Parquet& parquet) {
  try {
    const std::optional<std::string> metadata = summary_metadata(file, parquet);
    if (!metadata) throw InputError("this is not a summary, or is a damaged one.");
    head_of(*metadata);
    return Summary::from_stored(*metadata, parquet.read(file));
  } catch (const InputError& error) {
    throw InputError(prefix(name) + printable(error.what()));
  }
}

SummaryOutput::SummaryOutput(const std::string& path, std::span<const std::string> keep, Parquet parquet)
    : path_(path), parquet_(std::move(parquet)) {
  for (; (existing_ = open_regular(path)).number() >= 0; is_newcomer_ = true) {
    lock(existing_);
    if (is_at(existing_, path)) break;
  }
  output_.emplace(path, keep);
}

void SummaryOutput::require_nothing_lost(const Summary& summary) const {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("will not replace {}: {}", quote(path_), reason));
  };
  std::vector<std::string> old;
  try {
    if (const auto metadata = summary_metadata(existing_, parquet_)) old = head_of(*metadata).parts;
  } catch (const InputError& error) {
    refuse(fmt::format("{} Delete it first, if it is not wanted.", error.what()));
  }
  const std::vector<std::string>& parts = summary.state().parts();
  const std::unordered_set<std::string> kept(parts.begin(), parts.end());
  const auto lost = std::ranges::count_if(old, [&](const std::string& part) { return !kept.contains(part); });
  if (lost > 0 && (old.size() > 1 || is_newcomer_))
    refuse(fmt::format("{} rows that the new summary lacks. Merge it in, or delete it first.",
                       is_newcomer_ ? "another writer has just given it" : "it is a history, with"));
}

void SummaryOutput::write(const Summary& summary) {
  if (!output_) throw std::logic_error("a summary's file is written once");
  if (existing_.number() >= 0) require_nothing_lost(summary);
  const StoredSummary stored = summary.stored();
  check_size(stored.metadata);
  try {
    parquet_.write(stored, output_->file());
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), fmt::format("cannot write {}, which is left as it was", quote(path_)));
  }
  // Where there was no file to lock, the first writers take turns by the folder.
  Descriptor folder;
  if (existing_.number() < 0) {
    folder = Descriptor(open(std::filesystem::weakly_canonical(std::filesystem::absolute(path_)).parent_path().c_str(),
                             O_RDONLY | O_CLOEXEC));
    flock(folder.number(), LOCK_EX);
    existing_ = open_regular(path_);
    is_newcomer_ = true;
    if (existing_.number() >= 0) lock(existing_);
    if (existing_.number() >= 0 && !is_at(existing_, path_))
      throw InputError(fmt::format("will not replace {}: another writer is at work on it.", quote(path_)));
    if (existing_.number() >= 0) require_nothing_lost(summary);
  }
  output_->commit_durably();
}

}  // namespace conjugo
