// The table of estimates and the model, as every verb returns them: in the user's units, under the user's names.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "conjugo/conjugo.h"
#include "fit/whole_fit.h"

namespace conjugo {

enum Result : std::size_t {
  kRows,
  kSize,
  kRaw,
  kEstimate,
  kSd,
  kLower,
  kUpper,
  kRadius,
  kShrinkage,
  kStrength,
  kLogMarginal,
  kResults
};

// Throws InputError for a level, a result column or a number of threads that makes no sense.
void validate_results(const ResultOptions& options);

IntervalOptions interval_options(const ResultOptions& options);

// Throws InputError if there is nothing to estimate.
void require_rows(const Accumulator& data);

// The results of these names; or, with none, all that there are: those up to the shrinkage, and `more`. Throws
// InputError for a name that is not among them.
std::vector<Result> offered_results(const std::vector<std::string>& wanted, const std::vector<Result>& more,
                                    const Design& design);

class Results {
 public:
  Results(const std::vector<std::string>& wanted, const std::vector<Result>& more, const Design& design,
          const GroupTable& table);

  double* cells(Result result) const { return numbers_[result] ? numbers_[result]->data() : nullptr; }
  EstimateColumns estimate_columns() const;

  // Fills the estimates from those of the distinct states, which `estimate` writes.
  void through_distinct(const Blocks& distinct, const Buffer<std::uint32_t>& state_of_group,
                        const std::function<void(EstimateColumns)>& estimate);

  // Adds the groups' own data, and converts angles.
  Table finish(double precision) const;

 private:
  std::size_t width_of(Result result) const;
  void describe_data(std::size_t block, double precision, Scratch& scratch) const;
  void convert_angles(std::size_t first, std::size_t count) const;

  std::vector<Result> wanted_;
  const Design& design_;
  const GroupTable& table_;
  std::size_t stride_;
  std::shared_ptr<Buffer<std::int64_t>> rows_;
  std::array<std::shared_ptr<Buffer<double>>, kResults> numbers_;
};

// The results that the options ask for, but for those of decision_columns.h.
Table estimates_of(const WholeFit& fit, const ResultOptions& options);

// Says which rows were left out.
void add_row_notices(const Accumulator& data, Fit& result);

// Runs `analyse`, which fills in all of a fit but its group columns and the notices about its rows, and adds those.
// If its table has not one row for each group, it fills in `group_of_row` too.
Fit with_labels(const Accumulator& data, int threads, const std::function<Fit()>& analyse,
                const std::vector<std::size_t>& group_of_row = {});

Model to_model(const Accumulator& data, const GroupTable& table, const Learned& learned, double level);

}  // namespace conjugo
