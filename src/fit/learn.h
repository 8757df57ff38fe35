// Learning the prior. docs/method.md describes each method.
#pragma once

#include "fit/extend.h"
#include "fit/problem.h"

namespace conjugo {

enum class Method { kBayes, kAdm, kMl, kReml };

// Settles the cases in which the data leave a hyperparameter undefined, and hands the rest to the method.
Learned learn(const Problem& problem, Method method, const Extensions& extensions = {1, false});

Learned learn_bayes(const Problem& problem);
Learned learn_adm(const Problem& problem);
Learned learn_maximum_likelihood(const Problem& problem, bool restricted);

// Where the sd of alpha is below this, its uncertainty moves no interval by 1e-3 of a posterior sd.
inline constexpr double kPlugInSd = 0.01;

// Below this, one law with the mixture's two moments is as good as the mixture.
inline constexpr double kOneMemberSd = 0.05;

}  // namespace conjugo
