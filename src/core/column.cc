#include "core/column.h"

#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <numeric>

#include "conjugo/error.h"
#include "core/block.h"
#include "core/constants.h"
#include "core/parallel.h"
#include "core/text.h"

namespace conjugo {
namespace {

// It has time to spare, in which to ask for the memory after the cells' `source`.
double sum_of_cells(const double* cells, std::size_t count, const double* source) {
  std::array<double, 8> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= count; i += sums.size()) {
    prefetch_ahead(source + i);
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += cells[i + j];
  }
  return std::reduce(cells + i, cells + count, std::reduce(sums.begin(), sums.end()));
}

}  // namespace

void check_stream(int status, ArrowArrayStream& stream, std::string_view source) {
  if (status == 0) return;
  check_interrupt();  // one that stopped a stream of ours reaches here as a mere status
  if (status == ENOMEM) throw std::bad_alloc();
  const char* const reason = stream.get_last_error(&stream);
  throw InputError(prefix(source) + (reason == nullptr ? "the table could not be read." : reason));
}

bool ColumnView::supports(const ArrowSchema& field) {
  const std::string_view format = field.format;
  return (field.dictionary == nullptr || supports(*field.dictionary)) &&
         (format == "vu" || (format.size() == 1 && format.find_first_of("bcCsSiIlLfguU") == 0));
}

ColumnView::ColumnView(const ArrowArray& array, const ArrowSchema& field, std::int64_t parent_offset)
    : format_(field.format[0]),
      nan_is_null_(field.metadata == kNanIsNull.data()),
      offset_(parent_offset + array.offset),
      validity_(array.null_count == 0 ? nullptr : array.buffers[0]),
      values_(array.buffers[1]) {
  if (format_ == 'u' || format_ == 'U' || format_ == 'v') text_buffers_ = array.buffers + 2;
  if (field.dictionary != nullptr)
    dictionary_ = std::make_shared<ColumnView>(ColumnView(*array.dictionary, *field.dictionary, 0));
}

// Calls `visit` with a function from a row to its number, in the column's own type.
template <class Visitor>
void ColumnView::visit_numbers(const Visitor& visit) const {
  const auto as = [&]<class T>(T) {
    visit([cells = static_cast<const T*>(values_) + offset_](std::size_t row) { return cells[row]; });
  };
  // clang-format off
  switch (format_) {
    case 'b': return visit([this](std::size_t row) { return bit_at(values_, offset_ + row); });
    case 'c': return as(std::int8_t{});
    case 'C': return as(std::uint8_t{});
    case 's': return as(std::int16_t{});
    case 'S': return as(std::uint16_t{});
    case 'i': return as(std::int32_t{});
    case 'I': return as(std::uint32_t{});
    case 'l': return as(std::int64_t{});
    case 'L': return as(std::uint64_t{});
    case 'f': return as(float{});
    default: return as(double{});
  }
  // clang-format on
}

std::string_view ColumnView::spell(std::size_t row, std::string& spelling) const {
  constexpr std::size_t kLongest = 32;
  if (spelling.size() < kLongest) spelling.resize(kLongest);
  char* end = spelling.data();
  visit_numbers([&](auto cell) {
    if constexpr (std::is_floating_point_v<decltype(cell(row))> || std::is_same_v<decltype(cell(row)), bool>) {
      if (nan_is_null_ && std::isnan(static_cast<double>(cell(row)))) return;
      // R's whole numbers are mostly doubles, which take several times as long to spell.
      const bool whole = format_ != 'b' && std::abs(static_cast<double>(cell(row))) < 1e15 &&
                         static_cast<double>(static_cast<std::int64_t>(cell(row))) == cell(row);
      end = whole ? std::to_chars(spelling.data(), &spelling[kLongest], static_cast<std::int64_t>(cell(row))).ptr
                  : fmt::format_to(spelling.data(), "{}", cell(row));
    } else {
      end = std::to_chars(spelling.data(), &spelling[kLongest], cell(row)).ptr;
    }
  });
  return {spelling.data(), end};
}

std::string_view ColumnView::look_up(std::size_t row, std::string& spelling) const {
  std::size_t index = 0;
  visit_numbers([&](auto cell) { index = static_cast<std::size_t>(+cell(row)); });
  return dictionary_->text(index, spelling);
}

NumberReport ColumnView::parse_numbers(std::size_t begin, std::size_t count, double* out,
                                       const Spelling& spelling) const {
  NumberReport report;
  std::string unused;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view cell = trim(text(begin + i, unused));
    out[i] = is_missing_cell(cell) ? kUndefined : parse_cell(cell, spelling).value_or(kUndefined);
    if (!std::isnan(out[i])) continue;
    report.any_missing = true;
    if (!is_missing_cell(cell) && !report.first_unreadable) report.first_unreadable = i;
  }
  return report;
}

NumberReport ColumnView::read_numbers(std::size_t begin, std::size_t count, double* out,
                                      const Spelling& spelling) const {
  if (is_text()) return parse_numbers(begin, count, out, spelling);
  visit_numbers([&](auto cell) {
    for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<double>(cell(begin + i));
  });
  NumberReport report;
  const double* const source = format_ == 'g' ? static_cast<const double*>(values_) + offset_ + begin : out;
  if (validity_ == nullptr && !std::isnan(sum_of_cells(out, count, source))) return report;
  for (std::size_t i = 0; i < count; ++i) {
    if (is_null(begin + i) || (nan_is_null_ && std::isnan(out[i]))) {
      out[i] = kUndefined;
      report.any_missing = true;
    } else if (std::isnan(out[i]) && !report.first_unreadable) {
      report.first_unreadable = i;
    }
  }
  return report;
}

}  // namespace conjugo
