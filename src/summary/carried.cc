#include "summary/carried.h"

#include <fmt/format.h>

#include <cmath>

#include "summary/level.h"

namespace conjugo {
namespace {

ColumnView view_of(const Binding& binding, const ArrowArray& batch, std::size_t column) {
  return {*binding.schema.children[binding.carried[column]], batch, binding.carried[column]};
}

[[noreturn]] void refuse(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before, std::size_t row,
                         std::size_t column, std::string_view rule) {
  refuse_cell(binding.options.source, rows_before + static_cast<std::int64_t>(row), binding.design.carried[column].name,
              view_of(binding, batch, column), row, rule);
}

}  // namespace

CarriedReader::CarriedReader(const std::vector<Carried>& columns) : cells_(columns.size() + 1) {
  for (const Carried& column : columns) columns_.push_back({column.kind});
}

double CarriedReader::code_of(Known& known, const Carried& column, std::string_view text) {
  if (text.empty() || (is_missing_cell(text) && column.kind != Carried::kFactor)) return kUndefined;
  if (const auto found = known.codes.find(text); found != known.codes.end()) return found->second;
  if (known.levels.size() == kMostLevels)
    throw InputError(fmt::format("column {} has more than {} levels, which is the limit for a factor.",
                                 quote(column.name), kMostLevels));
  const auto code = static_cast<double>(known.levels.size());
  return known.codes[known.levels.emplace_back(text)] = code;
}

In CarriedReader::read(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before,
                       std::span<const std::size_t> rows) {
  const Out cells = cells_.view(rows.size());
  std::string spelling;
  std::string buffer;
  for (std::size_t j = 0; j < columns_.size() && !rows.empty(); ++j) {
    const ColumnView view = view_of(binding, batch, j);
    const Carried& column = binding.design.carried[j];
    Known& known = columns_[j];
    const bool typed_text = binding.options.typed && view.is_text();
    if (known.kind == Carried::kEither && typed_text) known.kind = Carried::kFactor;
    for (std::size_t i = 0; known.kind == Carried::kEither && i < rows.size(); ++i) {
      if (const std::string_view text = trim(view.text(rows[i], spelling)); !is_missing_cell(text))
        known.kind = looks_like_number(text) ? Carried::kNumber : Carried::kFactor;
    }
    if (known.kind == Carried::kFactor) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::string_view text = level_of(view.text(rows[i], spelling), buffer);
        const std::size_t before = known.levels.size();
        cells[j][i] = code_of(known, column, text);
        if (column.kind == Carried::kEither && !typed_text && known.levels.size() > before && looks_like_number(text))
          refuse(binding, batch, rows_before, rows[i], j,
                 fmt::format("this is a number, and {} is not. Mend one, or name the column in --factors",
                             quote(known.levels[0])));
      }
      continue;
    }
    double* const span = cells[columns_.size()];
    if (const auto bad =
            view.read_numbers(rows.front(), rows.back() - rows.front() + 1, span, {binding.options.decimal})
                .first_unreadable) {
      refuse(binding, batch, rows_before, rows.front() + *bad, j,
             column.kind == Carried::kEither && !looks_like_number(trim(view.text(rows.front() + *bad, spelling)))
                 ? "this is not a number, and earlier cells are. Mend it, or name the column in --factors"
                 : kNotANumber);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      cells[j][i] = span[rows[i] - rows.front()];
      if (std::abs(cells[j][i]) > kLargestNumber)
        refuse(binding, batch, rows_before, rows[i], j, "this must be finite, and at most 1e100 in size");
    }
  }
  return cells;
}

std::vector<double> CarriedReader::recode(std::size_t place, const Carried& column,
                                          const std::vector<std::string>& levels) {
  Known& known = columns_[place];
  const Carried::Kind kind = levels.empty() ? Carried::kNumber : Carried::kFactor;
  if (known.kind != Carried::kEither && known.kind != kind)
    throw InputError(
        fmt::format("the covariate {} is a factor on one side, and numbers on the other. Summarize both "
                    "with the same --factors.",
                    quote(column.name)));
  known.kind = kind;
  std::vector<double> codes(levels.size());
  std::ranges::transform(levels, codes.begin(),
                         [&](const std::string& level) { return code_of(known, {column.name, kind}, level); });
  return codes;
}

std::optional<std::string> CarriedReader::settle(std::size_t column, double& kept, bool is_first, double value) const {
  if (is_first || std::isnan(kept)) kept = value;
  if (kept == value || std::isnan(value)) return std::nullopt;
  return levels(column).empty() ? fmt::to_string(kept) : levels(column)[static_cast<std::size_t>(kept)];
}

void CarriedReader::keep(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before,
                         std::span<const std::size_t> rows, double* const* records, std::size_t offset) {
  const In cells = read(binding, batch, rows_before, rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double* const kept = records[i] + offset + 1;
    const bool is_first = std::exchange(records[i][offset], 1) == 0;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const std::optional<std::string> earlier = settle(j, kept[j], is_first, cells[j][i]);
      if (!earlier) continue;
      refuse(binding, batch, rows_before, rows[i], j,
             fmt::format("this column describes a whole group, and an earlier row of the group has {}. To keep both, "
                         "add the column to --by",
                         quote(*earlier)));
    }
  }
}

}  // namespace conjugo
