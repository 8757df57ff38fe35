// Groups that other processes hold, in shards. The fit needs only sums over them and small samples of them. Each
// function that forms one asks the shards, if its groups are elsewhere, and they call that same function on theirs.
#pragma once

#include "conjugo/model.h"
#include "fit/sphere_regression.h"

namespace conjugo {

// The steps, in order, from a shard's table to the groups that are meant.
struct Preparation {
  bool variances = false;
  double dispersion = 1;
  std::optional<Component> spreads;
  std::optional<SphereRegression> sphere;
  std::optional<Prior> studentised;
  Covariates covariates;
  std::optional<Covariate> log_size;
  std::vector<PriorNode> mixture;  // if given, each group counts by its probability of this part
  std::size_t part = 0;
};

struct Question {
  enum Kind {
    kSurvey,
    kPool,
    kOwnResidual,
    kHasEstimate,
    kDispersion,
    kDistinct,
    kSample,
    kLeastLikely,
    kGram,
    kSphereStep,
    kLikelihood,
    kCentre,
    kMixture,
  };

  Kind kind = kSurvey;
  Preparation preparation;
  std::optional<Prior> prior;
  Structure structure;
  bool known_precision = false;
  std::vector<PriorNode> mixture;
  std::optional<SphereRegression> sphere;
  std::size_t count = 0;
  std::uint64_t seed = 0;
};

struct Elsewhere {
  std::function<std::vector<Point>(const Question&)> shards;  // each one's answer, in order
  std::size_t groups = 0;
  double count = 0;            // with their copies
  std::vector<Tally> tallies;  // of the covariates
  Preparation preparation;

  std::vector<Point> ask(Question question) const {
    question.preparation = preparation;
    return shards(question);
  }

  Point sum(const Question& question) const {
    const std::vector<Point> parts = ask(question);
    Point total(parts.at(0).size());
    for (const Point& part : parts) std::ranges::transform(total, part, total.begin(), std::plus());
    return total;
  }
};

// The same groups after one more step; or null, if they are here.
template <class Step>
std::shared_ptr<Elsewhere> prepared(const std::shared_ptr<const Elsewhere>& elsewhere, Step step) {
  if (!elsewhere) return nullptr;
  auto next = std::make_shared<Elsewhere>(*elsewhere);
  step(next->preparation);
  return next;
}

}  // namespace conjugo
