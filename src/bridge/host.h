// A host's keywords as a verb's flags, and its frame or its summaries as the verb's input.
#pragma once

#include "bridge/functions.h"
#include "verbs/verb.h"

namespace conjugo {

using Names = std::vector<std::string>;

std::string keyword_of(std::string_view flag);

// `columns` are the names that the table has.
void assign_all(Verb& verb, const Record& options, const Names& columns);

// Messages name --size-trend where the user wrote `size_trend`.
std::string in_keywords(std::string text, const Verb& verb);

// A summary is a handle, or its packed bytes for a host whose values never change.
std::shared_ptr<Summary> summary_in(const Value& value);
Value summary_value(const std::shared_ptr<Summary>& summary, bool as_bytes);

// From the arguments `summaries`, or `select` and `columns`. `select` is told which columns are wanted and whether each
// holds labels, and gives a stream of them. A frame, unlike a bare stream, has told their names.
class HostInput : public Input {
 public:
  HostInput(const Record& arguments, bool wants_first_rows);

  Summary summarize(DataOptions data, const Check& check, int threads) override;
  Rows rows(const Names& columns, const Names& by, int threads) override;
  std::optional<DataOptions> stored_options() override;

 private:
  ArrowArrayStream stream_of(const std::vector<ColumnUse>& uses) const;

  std::optional<Callable> select_;
  std::optional<Names> columns_;
  std::vector<std::shared_ptr<Summary>> summaries_;
  bool wants_first_rows_;
};

}  // namespace conjugo
