// A fit in plain words.
#pragma once

#include <string>
#include <vector>

#include "conjugo/conjugo.h"
#include "fit/whole_fit.h"

namespace conjugo {

inline constexpr const char* kNoConstants =
    "The family has no log_a, so log_marginal leaves out its constants. It compares priors on these rows, and nothing "
    "else.";

inline constexpr const char* kPriorIsMode =
    "The prior is the mode of a fitted model. These intervals take it for the truth, so they are narrower than that "
    "fit's.";

// The first few coordinates of the prior's centre, with its units.
std::string centre_text(const Model& model);

std::vector<std::string> choices_in_words(const Model& model, const WholeFit& fit);
std::string account_of(const Model& model, const WholeFit& fit);
std::vector<std::string> notices_for(const Fit& result, const WholeFit& fit);

std::string plug_in_notice(const std::string& method);

}  // namespace conjugo
