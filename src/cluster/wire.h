// What passes between the driver of a fit and the shards of its groups.
#pragma once

#include "fit/elsewhere.h"
#include "fit/whole_fit.h"
#include "summary/snapshot.h"

namespace conjugo {

// A shard's answer to the first request.
struct Census {
  std::size_t groups = 0;
  RowCounts rows;
  double least_residual = kInfinity;
  std::vector<std::vector<std::string>> levels;
  std::vector<Tally> tallies;
  std::vector<std::string> notices;
};

// What every shard must know of the whole.
struct Layout {
  std::vector<std::size_t> first_groups;  // of each shard, and then their number
  std::vector<std::int64_t> first_rows;
  double least_residual = kInfinity;
};

// All that a shard needs to estimate its groups.
struct Conclusion {
  Layout layout;
  double dispersion = 1;
  std::optional<Component> spreads;
  std::optional<SphereRegression> sphere;
  Covariates covariates;
  Learned learned;
  Survey survey;

  // A group is flagged if its chance of error is below the cut. So are the first few of each shard that are at it.
  double cut = 0;
  std::vector<std::int64_t> ties;
};

// Chances of error are counted and summed in this many bins of their bits, which order them as their values do.
inline constexpr std::size_t kBins = 2048;
struct Histogram {
  Conclusion conclusion;
  std::uint64_t first = 0;
  std::uint64_t width = 0;
};

// With neither a question nor a histogram, it asks for the census.
struct Request {
  Layout layout;
  std::optional<Question> question;
  std::optional<Histogram> histogram;
};

// A shard's groups, without their labels.
struct ShardNumbers {
  Snapshot snapshot;
  std::vector<std::string> notices;
};

void fields(Archive& archive, Census& census);
void fields(Archive& archive, Conclusion& conclusion);
void fields(Archive& archive, Request& request);
void fields(Archive& archive, ShardNumbers& numbers);

}  // namespace conjugo
