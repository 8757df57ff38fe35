// The flags that the verbs on a table of groups share.
#pragma once

#include "verbs/verb.h"

namespace conjugo {

void value_flags(Verb& verb, Flag::Use family, Flag::Use value);
void group_flags(Verb& verb, Flag::Use use = Flag::kUnlessSummary);  // with those of the value
void covariate_flags(Verb& verb);
void baseline_flag(Verb& verb);
void learning_flags(Verb& verb, FitOptions& options);
void level_flags(Verb& verb);
void estimate_flags(Verb& verb);  // with those of the level and the thresholds
void prior_flag(Verb& verb, Flag::Use use = Flag::kRequired);

// From the flags that several verbs have.
void complete(FitOptions& options, const Verb& verb);

template <class Options>
Summary summary_for(const Options& options, const Verb& verb, Input& input) {
  return input.summarize(verb.data, [&](const Summary& empty) { validate(options, empty); }, verb.results.threads);
}

}  // namespace conjugo
