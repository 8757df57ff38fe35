// What people see on a terminal.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "conjugo/table.h"

namespace conjugo {

// The first rows of the table, aligned, with numbers rounded for reading.
std::string aligned(const Table& table, std::size_t most_rows);

// One line on standard error that says what a long run is doing. It is silent unless that is a terminal.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void tick(const std::string& status);  // shown at most ten times a second
  void stage(const std::string& status);
  void clear();

 private:
  bool enabled_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace conjugo
