// DuckDB's CSV writer takes three times as long as formatting with fmt.
#include <fmt/compile.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ranges>
#include <vector>

#include "core/buffer.h"
#include "core/formula_guard.h"
#include "core/parallel.h"
#include "io/writers.h"

namespace conjugo {
namespace {

constexpr std::size_t kChunkRows = 2048;
constexpr std::size_t kLongestNumber = 32;

std::size_t longest_text(std::size_t bytes, std::size_t cells) { return 2 * bytes + 4 * cells; }

char* put(char* out, double number) {
  return std::isnan(number) ? out : fmt::format_to(out, FMT_COMPILE("{}"), number);
}

// Whether a quarter of a sample of the numbers are repeats.
bool has_repeats(const Column& column) {
  const auto* const numbers = std::get_if<Numbers>(&column.cells);
  if (numbers == nullptr) return false;
  std::vector<std::uint64_t> sample;
  for (std::size_t row = 0; row < numbers->size(); row += 1 + numbers->size() / kChunkRows)
    sample.push_back(std::bit_cast<std::uint64_t>((*numbers)[row]));
  std::ranges::sort(sample);
  return 4 * std::ranges::unique(sample).size() > sample.size();
}

// Finding the shortest digits is most of the work, and equal groups have equal results.
class Spellings {
 public:
  char* recall(char* out, double number) {
    const auto bits = std::bit_cast<std::uint64_t>(number);
    if (entries_.empty()) entries_.resize(std::size_t{1} << kIndexBits);
    Entry& entry = entries_[(bits * 0x9e3779b97f4a7c15) >> (64 - kIndexBits)];
    if (entry.bits != bits) {
      entry.bits = bits;
      entry.length = put(entry.text.data(), number) - entry.text.data();
    }
    std::ranges::copy(entry.text, out);
    return out + entry.length;
  }

 private:
  static constexpr int kIndexBits = 13;
  struct Entry {
    std::uint64_t bits = ~std::uint64_t{0};  // a NaN, which has no text
    std::array<char, kLongestNumber> text{};
    std::ptrdiff_t length = 0;
  };
  std::vector<Entry> entries_;
};

// Text is quoted if it holds any separator, since a spreadsheet may split on one that is not ours.
char* put(char* out, std::string_view text) {
  static constexpr auto kSpecial = [] {
    std::array<bool, 256> special{};
    for (const unsigned char letter : {',', ';', '\t', '"', '\n', '\r'}) special[letter] = true;
    return special;
  }();
  bool quoted = false;
  for (const unsigned char letter : text) quoted |= kSpecial[letter];
  if (quoted) *out++ = '"';
  if (needs_guard(text)) *out++ = '\'';
  if (!quoted) return std::ranges::copy(text, out).out;
  for (const char letter : text) {
    if (letter == '"') *out++ = '"';
    *out++ = letter;
  }
  *out++ = '"';
  return out;
}

void format_rows(const Table& table, std::span<const char> repeats, std::size_t begin, std::size_t end, char separator,
                 Spellings& spellings, Buffer<char>& text) {
  std::size_t room = 0;
  for (const Column& column : table.columns) {
    const auto* texts = std::get_if<Texts>(&column.cells);
    room += texts == nullptr ? kLongestNumber * (end - begin)
                             : longest_text(texts->offsets[end] - texts->offsets[begin], end - begin);
  }
  text.resize(room);
  char* out = text.data();
  for (std::size_t row = begin; row < end; ++row) {
    for (const auto& [column, is_repeated] : std::views::zip(table.columns, repeats)) {
      if (const auto* numbers = std::get_if<Numbers>(&column.cells)) {
        out = is_repeated != 0 ? spellings.recall(out, (*numbers)[row]) : put(out, (*numbers)[row]);
      } else if (const auto* integers = std::get_if<Integers>(&column.cells)) {
        out = fmt::format_to(out, FMT_COMPILE("{}"), (*integers)[row]);
      } else {
        out = put(out, std::get<Texts>(column.cells)[row]);
      }
      *out++ = separator;
    }
    out[-1] = '\n';
  }
  text.resize(out - text.data());
}

std::string header_of(const Table& table, char separator) {
  std::string header;
  for (const Column& column : table.columns) {
    std::string cell(longest_text(column.name.size(), 1), ' ');
    header.append(cell.data(), put(cell.data(), column.name));
    header += separator;
  }
  header.back() = '\n';
  return header;
}

}  // namespace

void write_csv(const Table& table, int descriptor, char separator, int threads) {
  write_all(descriptor, header_of(table, separator));
  std::vector<char> repeats(table.columns.size());
  std::ranges::transform(table.columns, repeats.begin(), has_repeats);
  with_threads(threads, [&] {
    // Chunks leave the pipeline in order, so those in flight never share a buffer.
    std::vector<Buffer<char>> buffers(2 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
    tbb::enumerable_thread_specific<Spellings> spellings;
    std::size_t next = 0;
    const auto take = [&](tbb::flow_control& control) {
      if (next * kChunkRows >= table.rows()) control.stop();
      return next++;
    };
    const auto format = [&](std::size_t chunk) {
      Buffer<char>& text = buffers[chunk % buffers.size()];
      format_rows(table, repeats, chunk * kChunkRows, std::min(table.rows(), (chunk + 1) * kChunkRows), separator,
                  spellings.local(), text);
      return std::string_view(text.data(), text.size());
    };
    tbb::parallel_pipeline(
        buffers.size(),
        tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, take) &
            tbb::make_filter<std::size_t, std::string_view>(tbb::filter_mode::parallel, format) &
            tbb::make_filter<std::string_view, void>(tbb::filter_mode::serial_in_order,
                                                     [&](std::string_view text) { write_all(descriptor, text); }));
  });
}

}  // namespace conjugo
