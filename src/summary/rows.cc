#include "summary/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "conjugo/error.h"
#include "core/text.h"

namespace conjugo {

namespace {

// Checks that each row is a point inside the family's range, and turns a rate into the count that a certain row has.
std::optional<RowError> take_as_draws(const Family& family, Out rows) {
  std::vector<double> point(family.shape().value);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const double weight = rows[kWeightColumn][row];
    if (!(weight >= 0 && weight <= 1e30)) return RowError{row, kWeightColumn, "a draw's weight must be from 0 to 1e30"};
    for (std::size_t j = 0; j < point.size(); ++j) point[j] = rows[kValueColumn + j][row];
    const auto in_range = [](double x) { return std::abs(x) <= kLargestNumber; };
    const auto positive = [](double x) { return x > 0; };
    if (!std::ranges::all_of(family.link(point), in_range) ||
        (family.info().counts && !std::ranges::all_of(point, positive))) {
      return RowError{row, kValueColumn, "a draw must lie strictly inside the range of the family's parameter"};
    }
    for (std::size_t j = 0; family.info().counts && j < point.size(); ++j) rows[kValueColumn + j][row] *= kCertain;
  }
  return std::nullopt;
}

// Where a struct is null its fields may hold anything. This is the batch with those nulls in each column instead.
class NullRows {
 public:
  explicit NullRows(const ArrowArray& source) : batch(source), columns_(source.n_children) {
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      auto& [array, buffers, validity] = columns_[j];
      array = *source.children[j];
      children_.push_back(&array);
      if (array.n_buffers < 2) continue;  // no column that is read
      buffers.assign(array.buffers, array.buffers + array.n_buffers);
      const void* const own = array.null_count == 0 ? nullptr : buffers[0];
      validity.resize((array.offset + source.offset + source.length + 7) / 8);
      for (std::int64_t row = source.offset; row < source.offset + source.length; ++row) {
        const std::int64_t at = array.offset + row;
        if (bit_at(source.buffers[0], row) && (own == nullptr || bit_at(own, at))) validity[at / 8] |= 1 << (at % 8);
      }
      buffers[0] = validity.data();
      array.buffers = buffers.data();
      array.null_count = -1;
    }
    batch.children = children_.data();
  }

  ArrowArray batch;

 private:
  struct Masked {
    ArrowArray array;
    std::vector<const void*> buffers;
    std::vector<std::uint8_t> validity;
  };
  std::vector<Masked> columns_;
  std::vector<ArrowArray*> children_;
};

}  // namespace

std::size_t locate(const ArrowSchema& schema, const std::string& name, std::string_view source) {
  if (std::string_view(schema.format) != "+s") throw InputError(prefix(source) + "the stream is not a table.");
  const std::span fields(schema.children, schema.n_children);
  const auto name_of = [](const ArrowSchema* field) {
    return std::string_view(field->name == nullptr ? "" : field->name);
  };
  std::size_t index = std::ranges::find(fields, name, name_of) - fields.begin();
  if (std::ranges::count(fields, name, name_of) != 1) {
    std::vector<std::string> names;
    for (const ArrowSchema* field : fields) names.emplace_back(name_of(field));
    index = find_column(name, names, source);
  }
  if (ColumnView::supports(*fields[index])) return index;
  throw InputError(fmt::format("{}column {} must hold plain numbers or text.", prefix(source), quote(name)));
}

void refuse_cell(std::string_view source, std::int64_t table_row, std::string_view column, const ColumnView& view,
                 std::size_t row, std::string_view rule) {
  std::string spelling;
  const std::string_view cell = view.text(row, spelling);
  if (rule == kNotANumber && cell.find_first_of(".,") != std::string_view::npos && looks_like_number(trim(cell)))
    rule = "the table leaves its decimal mark in doubt. Say --decimal point or --decimal comma, and keep to one";
  throw InputError(fmt::format("{}row {}, column {}, value {}: {}.", prefix(source), table_row + 1, quote(column),
                               quote(cell), rule));
}

void for_batches(ArrowArrayStream& rows, std::string_view source,
                 const std::function<void(const ArrowArray&, std::int64_t)>& take) {
  for (std::int64_t rows_before = 0;;) {
    Owned<ArrowArray> batch;
    check_stream(rows.get_next(&rows, &batch), rows, source);
    if (batch.release == nullptr) return;
    if (batch.length == 0) continue;  // its buffers may be absent
    if (batch.null_count != 0 && batch.buffers[0] != nullptr) {
      take(NullRows(batch).batch, rows_before);
    } else {
      take(batch, rows_before);
    }
    rows_before += batch.length;
  }
}

Binding::Binding(const Design& design, const ArrowSchema& schema, const ReadOptions& options)
    : design(design), schema(schema), options(options), value_spelling{options.decimal} {
  const FamilyInfo& info = design.family->info();
  value_spelling.outcomes =
      design.value.size() == 1 && !design.draws && std::ranges::count(info.precision_flags, "trials") > 0;
  value_spelling.clock = info.angular() && design.units == "hours";
  value_spelling.compass = info.angular() && !value_spelling.clock ? design.turn / info.period : 0;
  const auto place = [&](const std::string& name) { return locate(schema, name, options.source); };
  for (const Source& column : {design.row_precision, design.weight}) {
    numbers.push_back(column.column.empty() ? std::nullopt : std::optional(place(column.column)));
  }
  for (const std::string& name : design.value)
    numbers.push_back(design.unobserved ? std::nullopt : std::optional(place(name)));
  for (const std::string& name : design.by) labels.push_back(place(name));
  for (const Carried& column : design.carried) carried.push_back(place(column.name));
}

RowReader::RowReader(const Binding& binding, const ArrowArray& batch, std::int64_t rows_before)
    : binding_(binding),
      rows_before_(rows_before),
      rows_(binding.numbers.size()),
      lifted_(1 + binding.design.family->shape().state) {
  const auto view = [&](std::size_t index) { return ColumnView(*binding.schema.children[index], batch, index); };
  for (const auto& index : binding.numbers) numbers_.push_back(index ? std::optional(view(*index)) : std::nullopt);
  for (const std::size_t index : binding.labels) labels_.push_back(view(index));
  std::fill_n(rows_.view(0)[kPrecisionColumn], kBlockRows, binding.design.row_precision.constant);
  const Family& family = *binding.design.family;
  if (binding.design.unobserved)
    std::fill_n(rows_.view(0)[kValueColumn], kBlockRows, family.info().counts ? 0 : family.unlink(std::array{0.0})[0]);
  std::fill_n(rows_.view(0)[kWeightColumn], kBlockRows, binding.design.weight.constant);
}

Out RowReader::read_numbers(std::size_t begin, std::size_t count) {
  const Out rows = rows_.view(count);
  bool any_missing = false;
  for (std::size_t column = 0; column < numbers_.size(); ++column) {
    const auto& view = numbers_[column];
    if (!view) continue;
    const NumberReport report =
        view->read_numbers(begin, count, rows[column],
                           column == kValueColumn ? binding_.value_spelling : Spelling{binding_.options.decimal});
    if (report.first_unreadable) {
      refuse(begin + *report.first_unreadable, column, kNotANumber);
    }
    any_missing = any_missing || report.any_missing;
  }
  std::iota(kept_.begin(), kept_.end(), begin);
  if (!any_missing) return rows;

  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    bool complete = true;
    for (std::size_t column = 0; column < numbers_.size(); ++column) {
      complete = complete && !std::isnan(rows[column][i]);
    }
    if (!complete) continue;
    for (std::size_t column = 0; column < numbers_.size(); ++column) rows[column][kept] = rows[column][i];
    kept_[kept++] = begin + i;
  }
  return rows_.view(kept);
}

// To precisions and radians. A negative standard error keeps its sign, to be refused.
void RowReader::convert(Out rows) const {
  const Design& design = binding_.design;
  const std::span precisions(rows[kPrecisionColumn], rows.rows);
  if (design.precision_scale == PrecisionScale::kStandardError) {
    for (double& x : precisions) x = 1 / (x * std::abs(x));
  } else if (design.precision_scale == PrecisionScale::kVariance) {
    for (double& x : precisions) x = 1 / x;
  } else if (design.precision_scale == PrecisionScale::kDegreesOfFreedom) {
    for (double& x : precisions) x /= 2;
  }
  if (design.family->info().angular()) {
    // Whole turns come off in the user's units, where that is exact: 0 and 360 degrees are the same angle.
    const double turn = design.turn;
    const double to_radians = kTurn / turn;
    for (double& x : std::span(rows[kValueColumn], rows.rows)) {
      if (std::abs(x) > turn) x = std::fmod(x, turn);
      x = (x + (x >= turn / 2 ? -turn : 0) + (x < -turn / 2 ? turn : 0)) * to_radians;
    }
  }
}

std::string_view RowReader::range_rule(std::size_t column) const {
  if (column == kWeightColumn) return "a weight must be 0, or from 1e-100 to 1e100";
  if (column >= kValueColumn) return "a value must be finite, and at most 1e100 in size";
  if (binding_.design.precision_scale == PrecisionScale::kStandardError) {
    return "a standard error must be above 0 (at least 1e-50, and at most 1e50 unless it is inf)";
  }
  if (binding_.design.precision_scale == PrecisionScale::kVariance) {
    return "a variance must be above 0 (at least 1e-100, and at most 1e100 unless it is inf)";
  }
  return "this cannot be negative or infinite (it must be 0, or from 1e-100 to 1e100)";
}

void RowReader::refuse(std::size_t row, std::size_t column, std::string_view rule) const {
  const std::int64_t table_row = rows_before_ + static_cast<std::int64_t>(row);
  const auto& view = numbers_[column];
  const auto& index = binding_.numbers[column];
  if (!view || !index)
    throw InputError(fmt::format("{}row {}: {}.", prefix(binding_.options.source), table_row + 1, rule));
  refuse_cell(binding_.options.source, table_row, binding_.schema.children[*index]->name, *view, row, rule);
}

RowReader::Lifted RowReader::read(std::size_t begin, std::size_t count, double* states, double* log_base) {
  const Design& design = binding_.design;
  const Out rows = read_numbers(begin, count);
  convert(rows);
  if (const auto error = design.draws ? take_as_draws(*design.family, rows) : design.family->first_invalid(rows)) {
    refuse(kept_[error->row], error->column, error->rule.empty() ? range_rule(error->column) : error->rule);
  }
  const Out lifted{states, rows.rows};
  if (!design.needs_ledger()) log_base = nullptr;
  design.family->lift(rows, design.precision_mode != PrecisionMode::kPerRow, lifted, log_base);
  return {lifted, log_base, {kept_.data(), rows.rows}};
}

}  // namespace conjugo
