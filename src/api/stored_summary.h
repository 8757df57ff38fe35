// A summary's metadata, and its packed form.
#pragma once

#include "conjugo/summary.h"

namespace conjugo {

inline constexpr int kSummaryFormat = 1;

struct SummaryHead {
  DataOptions options;
  std::vector<std::string> parts;
};

// Throws InputError if it is damaged or of a newer format.
SummaryHead head_of(std::string_view metadata);
std::string metadata_of(const Summary& summary);

// For a host that keeps a summary as a plain value.
std::string packed(const Summary& summary);
Summary unpacked(std::string_view bytes);

}  // namespace conjugo
