#pragma once

#include <string_view>

namespace conjugo {

enum class Status {
  kOk,
  kCompletePooling,  // the likelihood is greatest at infinite strength
  kNoPooling,        // the likelihood is greatest at zero strength
  kUnboundedCentre,  // at zero strength with an infinite centre, where the prior is proper but has no mean
  kBoundary,         // every count is zero, or every trial a success
  kNotIdentified,    // no group is large enough to say anything about the strength
  kZeroResultant,    // no group has a mean direction
};

std::string_view to_string(Status status);

}  // namespace conjugo
