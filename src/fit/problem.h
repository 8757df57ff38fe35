// What every method of learning the prior is given, and what it gives back.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "conjugo/error.h"
#include "conjugo/status.h"
#include "fit/likelihood.h"
#include "fit/samples.h"
#include "summary/design.h"

namespace conjugo {

// Up to this many states, a search tries every strength on all of them.
inline constexpr std::size_t kSmallTable = 2048;

struct Problem {
  // Throws InputError if the groups cannot support a fit.
  Problem(const Design& design, const std::shared_ptr<const GroupTable>& table, bool integrates_centre,
          std::uint64_t seed, const Regressors& regressors = {});

  Frame frame;
  Survey survey;
  Groups groups;
  bool has_one_peak = false;                                    // at most, so a subsample that shows one has found it
  std::shared_ptr<const Buffer<std::uint32_t>> state_of_group;  // where `groups` holds only the distinct states
  double constant = 0;  // what the objectives leave out of the log marginal likelihood
  Pooled pooled;
  Vector start;             // with alpha where even the smallest group is hardly shrunk
  double pooled_alpha = 0;  // below it even all groups together are nearly pooled, and the likelihood is linear in xi
  std::uint64_t seed;
};

struct Learned {
  Status status = Status::kOk;
  Prior mode;
  double log_marginal = 0;  // at the mode; a method leaves out Problem::constant, and `learn` adds it
  std::vector<MemberNodes> members;
  bool plug_in = false;  // the intervals take the mode for the truth
  std::optional<double> adm_information;

  Structure structure;
  std::vector<PriorNode> mixture;                // the components at the mode; or empty, if that is the only one
  std::vector<std::size_t> component_of_member;  // in a mixture of vectors
  double trend_gain = 0;                         // in log likelihood
  double mixture_gain = 0;
};

// A first estimate of a common precision. Throws InputError if the rows hold none.
double precision_from_replicates(const Design& design, const GroupTable& table, Survey survey);

// Throws InputError unless `peak` is a maximum that the kernels can represent.
void require_maximum(const Frame& frame, const Expansion& peak);

}  // namespace conjugo
