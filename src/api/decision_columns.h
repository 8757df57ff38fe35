// The result columns that thresholds and ranks add to a table of estimates.
#pragma once

#include "analysis/chances.h"
#include "conjugo/conjugo.h"
#include "fit/whole_fit.h"

namespace conjugo {

bool asks_for_decisions(const ResultOptions& options);
bool is_decision_column(std::string_view name);

// Throws InputError for a question that the family's parameter cannot answer.
void validate_decisions(const ResultOptions& options, const Design& design);

// Throws InputError for a threshold that no share, nor any difference of shares, can reach: it is likely a percentage.
void validate_threshold(std::optional<double> threshold, const Family& family);

// Throws InputError, with `what` needs an order, unless the parameter lies along a line.
void require_order(const Family& family, std::string_view what);

// Which groups to flag, from each one's chance that its claim is wrong.
using Flagging = std::function<std::vector<std::int64_t>(std::span<const double> errors, double rate)>;

// Those that the options ask for.
void add_decisions(const WholeFit& given, const ResultOptions& options, Table& table,
                   const Flagging& flag = flagged_within);

// A line of plain words for each.
std::string account_of_decisions(const ResultOptions& options, const Table& table);

}  // namespace conjugo
