// Summary files. One may be a user's only copy of a history, so it is replaced whole, by one writer at a time.
#pragma once

#include "conjugo/summary.h"
#include "core/output_file.h"

namespace conjugo {

// Whoever can read and write Parquet: DuckDB, or a package of the host's.
struct Parquet {
  std::function<std::optional<std::string>(const Descriptor&)> metadata;
  std::function<ArrowArrayStream(const Descriptor&)> read;
  std::function<void(const StoredSummary&, const Descriptor&)> write;
};

// Nothing if the file is not a summary. Throws InputError if it is Parquet that is cut off or damaged.
std::optional<std::string> summary_metadata(const Descriptor& file, const Parquet& parquet);

// Throws InputError, with `name`, if it is no sound summary.
Summary load_summary(const Descriptor& file, const std::string& name, const Parquet& parquet);

class SummaryOutput {
 public:
  // Waits for any other writer of this path to finish, so make it before reading what is there.
  SummaryOutput(const std::string& path, std::span<const std::string> keep, Parquet parquet);

  // Throws InputError rather than lose a history, or what another writer has put there.
  void write(const Summary& summary);

 private:
  void require_nothing_lost(const Summary& summary) const;

  std::string path_;
  Parquet parquet_;
  Descriptor existing_;       // locked
  bool is_newcomer_ = false;  // it was written while this waited
  std::optional<OutputFile> output_;
};

}  // namespace conjugo
