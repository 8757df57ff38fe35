// From rows to each group's sufficient statistics.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "conjugo/arrow.h"
#include "conjugo/decimal.h"
#include "conjugo/error.h"
#include "conjugo/own_family.h"
#include "conjugo/table.h"

namespace conjugo {

// What the rows mean. An empty string leaves an option out.
struct DataOptions {
  std::string family;
  std::optional<OwnFamily> own;  // in the place of a name
  std::vector<std::string> value;
  std::vector<std::string> by;  // with none, each row is a group
  bool one_group = false;       // or all rows are one

  // At most one of these six gives the precision. Each names a column; the last two may be a number.
  std::string exposure;
  std::string trials;
  std::string se;
  std::string variance;
  std::string precision;
  std::string df;

  std::string weight;  // a column's name or a number
  std::string units;   // of angles: degrees, radians or hours

  std::vector<std::string> covariates;  // columns that move the prior's centre; one of text is a factor
  std::vector<std::string> factors;     // the same, but factors whatever they hold
  std::vector<std::string> baselines;   // each COLUMN=LEVEL; else a factor's first level in order

  bool unobserved = false;  // there is no value: the groups are new, for `predict`
  bool draws = false;       // each row is a draw of the parameter itself, for `project`

  bool keep_rows = false;              // to leave each one out; memory then follows the rows
  std::vector<std::string> estimates;  // columns that hold a group's competing estimates, for `risk`
  bool first_rows = false;             // keep the row, from 0, at which each group first appears
  // Turn this off where Model::log_marginal is not wanted. Its constants take several logarithms a row.
  bool log_marginal = true;
};

struct ColumnUse {
  std::string name;
  bool is_label = false;
};

struct ReadOptions {
  std::string source;           // names the table in messages
  int threads = 0;              // 0 is every core
  bool guarded_labels = false;  // as in a CSV for spreadsheets, where the label =1+1 is written '=1+1
  bool typed = true;            // or every cell is text, as in a CSV, and a covariate is numbers if it reads as them
  Decimal decimal = Decimal::kLikelyPoint;
  std::function<void(std::int64_t)> progress;  // told the number of rows read so far
};

// What a summary file holds: a table, and the JSON under the key "conjugo" of its metadata. See docs/formats.md.
struct StoredSummary {
  Table table;
  std::string metadata;
};

// Each group's sufficient statistics. Memory follows the groups, never the rows.
class Summary {
 public:
  explicit Summary(const DataOptions& options);
  Summary(Summary&&) noexcept;
  Summary& operator=(Summary&&) noexcept;
  ~Summary();

  // The columns that `add` reads, each once.
  std::vector<ColumnUse> columns() const;

  // Reads a stream of record batches to its end and releases it. If this throws, some of the rows have been added.
  void add(ArrowArrayStream rows, const ReadOptions& options = {});

  // Adds another summary's groups, as if its rows had been read here. It may have more covariates. Throws InputError,
  // and adds nothing, if it differs in a setting or holds a part that is here already.
  void merge(const Summary& other, bool allow_repeats = false);

  // Multiplies the weight of every row so far by a factor in (0, 1].
  void decay(double factor);

  // Frees the index of the groups, which is over half the memory. Adding more builds it again.
  void compact();

  const DataOptions& options() const;

  StoredSummary stored() const;

  // Releases the stream. Throws InputError if the summary is damaged or of a newer format.
  static Summary from_stored(std::string_view metadata, ArrowArrayStream table);

  struct State;  // the library's own
  const State& state() const { return *state_; }
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

Summary summarize(ArrowArrayStream rows, const DataOptions& data, int threads = 0);

}  // namespace conjugo
