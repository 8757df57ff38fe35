// The driver's side of a fit whose groups are spread over many processes: the one fit, on a table that is elsewhere.
#pragma once

#include "conjugo/conjugo.h"

namespace conjugo {

// One pass: it gives the request to `answer_request` on every shard, and returns their answers in order.
using AskShards = std::function<std::vector<std::string>(const std::string& request)>;

struct SpreadFit {
  Fit fit;                 // with no table
  std::string conclusion;  // for `shard_estimates`
};

SpreadFit fit_shards(Summary empty, const FitOptions& options, const AskShards& ask);

}  // namespace conjugo
