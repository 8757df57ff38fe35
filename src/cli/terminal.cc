#include "cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/text.h"

namespace conjugo {
namespace {

using namespace std::chrono_literals;

// Four significant digits, and more where values differ only far down.
int digits_for(Numbers numbers) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double x : numbers) {
    if (!std::isfinite(x)) continue;
    low = std::min(low, x);
    high = std::max(high, x);
  }
  const double size = std::max(std::abs(low), std::abs(high));
  return high > low ? std::clamp(3 + static_cast<int>(std::log10(size / (high - low))), 4, 15) : 4;
}

std::vector<std::string> cells_of(const Column& column, std::size_t rows) {
  std::vector<std::string> cells{printable(column.name)};
  if (const auto* numbers = std::get_if<Numbers>(&column.cells)) {
    const int digits = digits_for(numbers->first(rows));
    const bool all_whole = std::ranges::all_of(numbers->first(rows), [](double x) { return x == std::round(x); });
    for (const double x : numbers->first(rows)) {
      const bool whole = std::abs(x) < 1e15 && (all_whole || x == 0 || std::abs(x) >= std::pow(10, digits - 1) - 0.05);
      cells.push_back(std::isnan(x) ? "" : whole ? fmt::format("{:.0f}", x) : fmt::format("{:#.{}g}", x, digits));
    }
  } else if (const auto* integers = std::get_if<Integers>(&column.cells)) {
    for (const std::int64_t x : integers->first(rows)) cells.push_back(fmt::to_string(x));
  } else {
    for (std::size_t row = 0; row < rows; ++row) cells.push_back(printable(std::get<Texts>(column.cells)[row]));
  }
  return cells;
}

std::size_t characters_in(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

// Each line's interval and estimate, on one scale for all. An arc that runs through zero comes in two pieces.
void add_bars(const Table& table, std::span<std::string> lines) {
  constexpr int kWidth = 17;
  const auto has = [&](const char* name) { return std::ranges::count(table.columns, name, &Column::name) > 0; };
  if (!has("estimate") || !has("lower") || !has("upper")) return;
  const std::array columns{table.numbers("lower"), table.numbers("estimate"), table.numbers("upper")};
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Numbers column : columns) {
    for (const double x : column.first(lines.size())) {
      if (std::isfinite(x)) std::tie(low, high) = std::pair(std::min(low, x), std::max(high, x));
    }
  }
  for (std::size_t i = 0; i < lines.size() && high > low; ++i) {
    const auto place = [&](std::size_t j) {
      return std::round((columns.at(j)[i] - low) / (high - low) * (kWidth - 1));
    };
    for (int at = 0; at < kWidth; ++at) {
      const bool inside =
          columns[0][i] <= columns[2][i] ? at >= place(0) && at <= place(2) : at >= place(0) || at <= place(2);
      lines[i] += at == place(1) ? "●" : inside ? "─" : " ";
    }
  }
}

}  // namespace

std::string aligned(const Table& table, std::size_t most_rows) {
  const std::size_t rows = std::min(table.rows(), most_rows);
  std::vector<std::string> lines(rows + 1);
  for (const Column& column : table.columns) {
    const std::vector<std::string> cells = cells_of(column, rows);
    const std::size_t width = characters_in(*std::ranges::max_element(cells, {}, characters_in));
    for (std::size_t i = 0; i <= rows; ++i) {
      lines[i] += std::holds_alternative<Texts>(column.cells) ? fmt::format("{:<{}}  ", cells[i], width)
                                                              : fmt::format("{:>{}}  ", cells[i], width);
    }
  }
  add_bars(table, std::span(lines).subspan(1));
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

Progress::Progress() : enabled_(isatty(STDERR_FILENO) != 0), next_(std::chrono::steady_clock::now() + 300ms) {}

void Progress::tick(const std::string& status) {
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || now < next_) return;
  next_ = now + 100ms;
  shown_ = true;
  stage(status);
}

void Progress::stage(const std::string& status) {
  if (!shown_) return tick(status);
  fmt::print(stderr, "\r\033[K{}", status);
}

void Progress::clear() {
  if (shown_) std::fputs("\r\033[K", stderr);
  shown_ = false;
}

}  // namespace conjugo
