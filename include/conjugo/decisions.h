// From estimates to decisions. Thresholds and ranks are among the `ResultOptions` of a fit; docs/decisions.md has both.
// Every function throws InputError when the table or the options break a rule.
#pragma once

#include "conjugo/conjugo.h"

namespace conjugo {

// A prior in words, or the text of a model file. A model of the default method keeps its uncertainty.
struct PriorOptions {
  std::string prior;
  std::string prior_model;

  bool is_given() const { return !prior.empty() || !prior_model.empty(); }
};

// A group is named by its labels with colons between, or by its row.
struct CompareOptions {
  FitOptions fit;
  PriorOptions prior;               // left out, it is learned from all the groups
  std::vector<std::string> groups;  // with none, all
  std::string control;              // left out, the second of two groups
  bool lowest_is_best = false;
};

// One line for each group: how it stands to the control, its chance of being best, and the loss in choosing it.
Fit compare(const Summary& summary, const CompareOptions& options);

struct PredictOptions {
  PriorOptions prior;
  std::optional<double> next_precision;  // or each group has its own, in the one column of DataOptions::estimates
  int draws = 0;
  ResultOptions results;
};

// Fills in what a model knows of its data: the family, the units and the covariates.
DataOptions data_for(const PriorOptions& prior, DataOptions data);

// Each group's posterior, the law of its next row, and draws of its parameter. With DataOptions::unobserved, the groups
// are new, and a row's precision is that of the row to come.
Fit predict(const Summary& summary, const PredictOptions& options);

struct BorrowOptions {
  int components = 4;  // at most
  double robust = 0;   // the weight of a vague component
  std::string vague;   // that component, as a prior in words
  int threads = 0;
};

// The prior for a new group, from earlier ones. The table has a line for each component.
Fit borrow(const Summary& summary, const BorrowOptions& options = {});

// A trial succeeds if the parameter lies above, or below, a threshold with this posterior probability. With a treated
// arm, the prior is the control arm's, and the rule is about the treated arm's parameter less the control arm's.
struct PowerOptions {
  std::string family;
  PriorOptions prior;
  double size = 0;           // subjects, or exposure
  std::optional<double> sd;  // of one normal value
  std::optional<double> above;
  std::optional<double> below;
  double confidence = 0.95;
  Point truths;  // with none, a range about the prior
  std::optional<double> treated_size;
  std::string treated_prior;  // left out, a vague one
  Point effects;              // with none, the threshold
};

// The chance of success at each true value: the type I error where the claim is false, and the power where it is true.
Answer power(const PowerOptions& options);

// These throw what the verb would throw for the options, and need no rows.
void validate(const CompareOptions& options, const Summary& summary);
void validate(const PredictOptions& options, const Summary& summary);
void validate(const BorrowOptions& options, const Summary& summary);

}  // namespace conjugo
