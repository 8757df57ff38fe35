#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conjugo/status.h"

namespace conjugo {

// A conjugate prior. The centre is in the units of the data, and the strength in those of the precision.
// NaN marks what the data leave undefined.
struct Component {
  double weight = 1;
  std::vector<double> centre;
  double strength = 0;
  std::vector<double> spread;  // of the centre, in a fitted mixture of vectors
};

// An inverse gamma prior on each group's own variance. The strength then counts rows.
struct VariancePrior {
  double shape = 0;
  double scale = 0;
};

// One point of the integration over the hyperparameters. The nodes of a member are merged by their moments into one
// conjugate law, and a group's posterior is the mixture of the members.
struct IntegrationNode {
  std::size_t member = 0;
  Component prior;
  std::optional<double> precision;
  std::vector<double> spread;  // of a centre of many coordinates, or the covariance of the centre and the terms
  std::vector<double> terms;   // the hyperparameters that follow the centre, as docs/reference.md lists them
};

// The effect of a covariate on the centre's link scale: per unit of a number, or from a factor's baseline to a level.
struct Coefficient {
  std::string column;  // empty for the intercept
  std::string level;
  std::string baseline;
  double at = 0;                 // the components are the priors at this value of a number
  double scale = 1;              // its standard deviation
  std::vector<double> estimate;  // one number, but on a sphere
  std::vector<double> sd;
  std::vector<double> lower;
  std::vector<double> upper;
  double share = 0;  // of the groups, that have the level
};

// The slopes of the centre, on its link scale, and of the log strength, in the log of a group's size.
struct SizeTrend {
  double centre = 0;
  double strength = 0;
  double at = 0;  // the log size at which the components hold
  double scale = 1;
  double lowest = 0;  // log sizes beyond these count as these
  double highest = 0;
};

// Under the default method. The strength's own mean is infinite, since no data rule out complete pooling.
struct PosteriorMeans {
  std::vector<double> centre;  // for a direction, the mean direction
  double log_strength = 0;
  std::optional<double> precision;  // where it is estimated
};

// What a fit learned. docs/reference.md describes its file.
struct Model {
  std::string family;
  std::string family_definition;  // of a user's own, as JSON
  std::string method;
  std::string base;
  std::string units;  // of angles; else empty
  Status status = Status::kOk;
  double log_marginal = 0;           // NaN if it was not asked for
  std::int64_t hyperparameters = 0;  // how many numbers were learned
  std::vector<Component> components;
  std::vector<Coefficient> coefficients;
  std::optional<SizeTrend> size_trend;
  double dispersion = 1;             // every size is divided by it
  std::optional<Component> spreads;  // the prior on each group's own variance, where they are unequal
  std::vector<std::string> choices;  // what was chosen automatically and why, in plain words
  std::optional<VariancePrior> variance_prior;
  std::optional<double> precision;  // empty where a column gives it
  bool precision_estimated = false;
  double level = 0;
  std::int64_t groups = 0;
  std::int64_t rows = 0;
  std::int64_t rows_skipped = 0;
  std::vector<IntegrationNode> nodes;
  std::optional<PosteriorMeans> posterior_means;
  std::optional<double> effective_sample_size;  // of a borrowed prior
  std::optional<double> adm_information;        // under `adm`, each group weighs the nodes by this

  // One conjugate prior for all groups, and the rows' precision as it is given.
  bool is_plain() const {
    return components.size() == 1 && coefficients.empty() && !size_trend && dispersion == 1 && !spreads;
  }

  std::string to_json() const;

  // Reads what a prior needs: the family, method, base, units, components, extensions and precision. And the nodes.
  static Model from_json(std::string_view text);
};

}  // namespace conjugo
