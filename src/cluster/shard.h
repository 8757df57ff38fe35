// The executors' side of a fit whose groups are spread over many processes. Everything passes as bytes.
#pragma once

#include "conjugo/conjugo.h"

namespace conjugo {

// A summary's groups, dealt by their labels into so many parts.
std::vector<std::string> split_summary(const Summary& summary, std::size_t parts);

struct ShardBytes {
  std::string numbers;
  std::string labels;
};

// Each of these fills `empty`, a summary with the fit's options.
ShardBytes join_parts(Summary empty, std::span<const std::string_view> parts);

std::string answer_request(Summary empty, const FitOptions& options, std::string_view request, std::string_view numbers,
                           std::size_t index);

Table shard_estimates(Summary empty, const FitOptions& options, std::string_view conclusion, std::string_view numbers,
                      std::string_view labels, std::size_t index);

}  // namespace conjugo
