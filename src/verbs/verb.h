// Each verb's flags and the call that they make, described once for the command line, Python and R.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <variant>

#include "conjugo/conjugo.h"
#include "conjugo/rows.h"

namespace conjugo {

struct Flag {
  using Target = std::variant<bool*, int*, std::int64_t*, std::uint64_t*, double*, std::optional<double>*, std::string*,
                              std::vector<std::string>*>;
  enum Use { kOptional, kShowsDefault, kUnlessSummary, kRequired, kPositional };

  std::string_view name;
  Target target;
  std::string_view placeholder;  // of its value, or of one item of its list
  std::string_view help;
  Use use = kOptional;
  std::string_view heading;
};

// The table that a verb reads: files, or a frame in memory.
class Input {
 public:
  using Check = std::function<void(const Summary&)>;

  virtual ~Input() = default;

  // `check` sees the summary while it is empty, so that what it refuses is refused before the rows are read.
  virtual Summary summarize(DataOptions data, const Check& check, int threads) = 0;

  // With no columns to read, no table is.
  virtual Rows rows(const std::vector<std::string>& columns, const std::vector<std::string>& by, int threads) = 0;

  // Those of the first summary, if the input has one.
  virtual std::optional<DataOptions> stored_options() { return std::nullopt; }

  std::vector<std::string> notices;  // what reading left out or assumed

  // How summaries are merged.
  double decay = 1;
  bool allow_repeats = false;
  bool keeps_covariates = false;  // so one that a later summary adds is refused, and not dropped
  bool is_merging = false;        // each file of rows is then a part of its own

 protected:
  // part(i) gives each in turn, oldest first, with the name that a message about it starts with.
  using Part = std::pair<std::shared_ptr<const Summary>, std::string>;
  Summary merged(DataOptions data, const Check& check, std::size_t count,
                 const std::function<Part(std::size_t)>& part) const;
};

// Its flags point into it, so it stays where it is made.
struct Verb {
  using Define = void (*)(Verb&);
  struct Entry {
    std::string_view name;
    Define define;
  };

  explicit Verb(const Entry& entry) : name(entry.name) { entry.define(*this); }
  Verb(const Verb&) = delete;
  Verb& operator=(const Verb&) = delete;

  std::string_view name;
  std::string_view description;
  std::string_view examples;  // of the command line
  bool reads_table = false;
  bool gives_model = false;
  bool gives_report = false;
  bool takes_summaries = false;
  bool gives_summary = false;
  std::vector<Flag> flags;
  std::function<Answer(Input&)> run;

  // What the flags of several verbs set.
  DataOptions data;
  ResultOptions results;
  std::string base;
  std::string prior;
  std::string prior_model;
  std::shared_ptr<FitOptions> fit_options;  // of `fit` and `rank`
  bool wants_model = false;
  bool wants_report = false;
  std::optional<Fit> for_report;     // once it has run
  std::shared_ptr<Summary> summary;  // the same

  // Later flags go under this heading of the help.
  void heading(std::string_view text) { heading_ = text; }
  void flag(std::string_view flag_name, Flag::Target target, std::string_view placeholder, std::string_view help,
            Flag::Use use = Flag::kOptional) {
    flags.push_back({flag_name, target, placeholder, help, use, heading_});
  }
  void family_flag(Flag::Use use = Flag::kRequired);
  void base_flag();
  void threads_flag();

  // Reads the family's and the prior's files, where the flags name them. Gives their paths.
  std::vector<std::string> load_files();

  Answer answer(Fit fit) const;

  // Takes the flags that were left out from the input's summary, if it has one. Throws InputError if more are needed.
  void complete_data(Input& input);

  // Runs it, and adds the input's notices.
  Answer answer_for(Input& input);

 private:
  std::string_view heading_ = "The data";
};

// Nothing if the name is not a path.
std::optional<OwnFamily> family_in_file(const std::string& name);

std::span<const Verb::Entry> group_verbs();
std::span<const Verb::Entry> summary_verbs();
std::span<const Verb::Entry> decision_verbs();
std::span<const Verb::Entry> query_verbs();
std::vector<Verb::Entry> all_verbs();

// Throws InputError if there is none of this name.
Verb::Entry verb_named(std::string_view name);

}  // namespace conjugo
