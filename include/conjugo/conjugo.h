// conjugo's verbs: rows --Summary::add--> summary --fit--> model and estimates.
// Every function throws InputError when the table or the options break a rule.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "conjugo/model.h"
#include "conjugo/summary.h"
#include "conjugo/table.h"

namespace conjugo {

struct ResultOptions {
  double level = 0.95;
  std::string interval = "equal-tailed";  // or "highest-density"
  std::vector<std::string> columns;       // with none, all
  int threads = 0;                        // 0 is every core

  // Each of these adds columns, which docs/decisions.md describes.
  std::optional<double> above;
  std::optional<double> below;
  std::string arc;  // FROM:TO
  std::string cap;  // the centre's coordinates and then the radius, with colons between
  std::optional<double> fdr;
  bool ranks = false;
  int top = 1;
  bool conflict = false;
  std::uint64_t seed = 1;  // of any draws behind them

  bool diagnostics = false;  // for a report
};

struct FitOptions {
  std::string method = "bayes";
  std::string base;  // if given, it must be the family's default
  // The automatic extensions of the default method. `plain` turns off those that are left at "auto".
  bool plain = false;
  std::string components = "auto";  // or a number
  std::string size_trend = "auto";  // on or off
  std::string dispersion = "auto";  // or off
  std::string spreads = "auto";     // common or unequal
  std::uint64_t seed = 1;           // picks the subsample that starts the search on a large table
  ResultOptions results;
};

struct UpdateOptions {
  std::string prior;                     // "centre=M,strength=D", or the family's usual parameters
  std::string prior_model;               // or the text of a model file
  std::string base;                      // a name, or a density in x; empty for the family's default
  bool leave_one_out = false;            // one line for each row: its group without it
  bool information = false;              // add what the prior contributed
  bool predictive = false;               // add the mean and interval of a new row
  std::optional<double> next_precision;  // of that row, which implies it
  ResultOptions results;
};

struct CheckOptions {
  FitOptions fit;
  int replicates = 0;  // simulated tables; 0 is enough for about 10,000 intervals
};

struct ProjectOptions {
  std::string base;  // empty for the family's default
  int threads = 0;
};

// What a report shows of a fit, beyond its table and its model.
struct Diagnostics {
  std::string value;  // what was estimated, by its columns' names
  std::string data;   // what the family suits
  double turn = 0;    // a full circle, in the units
  double period = 0;  // of an angle; 0 if the value is none
  bool on_sphere = false;
  std::function<Point(const Point& x)> prior_density;  // or empty
  Point least_levels;  // for some groups left out of the fit, the least level whose prediction holds each
};

struct Fit {
  Model model;
  Table groups;                          // one row per group, in order of first appearance
  std::string account;                   // the fit in plain words
  std::vector<std::string> notices;      // what the reader of the estimates must know
  std::vector<std::int64_t> first_rows;  // for each line, the row at which its group first appeared, if that was kept
  std::optional<Diagnostics> diagnostics;
};

// What a verb gives that learns no prior.
struct Answer {
  Table table;
  std::string account;
  std::vector<std::string> notices;
  std::string model;  // as JSON, where there is one
  bool passed = true;
  std::vector<std::int64_t> first_rows;  // as in a `Fit`
};

// Learns the prior from the groups, and gives each an estimate and an interval.
Fit fit(const Summary& summary, const FitOptions& options = {});
Fit fit(ArrowArrayStream rows, const DataOptions& data, const FitOptions& options = {});

// Fits, and then tests the fit: coverage in tables simulated from it, the calibration of groups left out, and the
// groups that it explains worst.
Answer check(const Summary& summary, const CheckOptions& options = {});

// Gives each group its posterior under a given prior. Without group columns, a stream's rows are all one group.
Fit update(const Summary& summary, const UpdateOptions& options);
Fit update(ArrowArrayStream rows, DataOptions data, const UpdateOptions& options);

// The conjugate prior nearest to the draws, in the sense of KL(draws || prior). The table is its centre and strength.
Fit project(const Summary& draws, const ProjectOptions& options = {});

// The same for a density of one coordinate, which need not be normalised. The table gains the divergence.
Fit project(const Function& log_density, DataOptions data, const ProjectOptions& options = {});

// The posterior risk of each group's mode, raw estimate, posterior mean and DataOptions::estimates, under each loss
// that the base supports. Only the prior, the base and the threads of the options apply.
Answer risk(const Summary& summary, const UpdateOptions& options);

// These throw what the verb would throw for the options, and need no rows.
void validate(const FitOptions& options, const Summary& summary);
void validate(const CheckOptions& options, const Summary& summary);
void validate(const UpdateOptions& options, const Summary& summary);
void validate_risk(const UpdateOptions& options, const Summary& summary);

// One row per family: its name, the data it suits, the flags that give its precision, and its prior.
Table families();

}  // namespace conjugo
