// Learning the prior. docs/method.md describes each method.
#pragma once

#include "fit/problem.h"

namespace conjugo {

enum class Method { kBayes, kAdm, kMl, kReml };

// Settles the cases in which the data leave a hyperparameter undefined, and hands the rest to the method.
Learned learn(const Problem& problem, Method method);

Learned learn_bayes(const Problem& problem);
Learned learn_adm(const Problem& problem);
Learned learn_maximum_likelihood(const Problem& problem, bool restricted);

// The default hyperprior, in the log of the precision. One with units is flat in that log. A pure number has the
// density 1 / (1 + precision).
LogDensity log_precision_prior(const FamilyInfo& info, double precision);

// Where the sd of alpha is below this, its uncertainty moves no interval by 1e-3 of a posterior sd.
inline constexpr double kPlugInSd = 0.01;

// Below this, one law with the mixture's two moments is as good as the mixture.
inline constexpr double kOneMemberSd = 0.05;

}  // namespace conjugo
