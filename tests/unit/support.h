#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace conjugo {

using Row = std::vector<double>;

inline std::string text_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// A table of tests/data, which tools/make_tables.py writes.
inline std::vector<Row> read_table(const std::string& name) {
  std::ifstream file(CONJUGO_SOURCE "/tests/data/" + name + ".txt");
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells(line);
    rows.emplace_back(std::istream_iterator<double>(cells), std::istream_iterator<double>());
  }
  EXPECT_FALSE(rows.empty()) << name;
  return rows;
}

// Runs `check` with dispatch held to each target that is compiled and that the CPU runs.
template <class Check>
void on_each_target(Check check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

inline testing::AssertionResult is_close(double got, double expected, double relative, double absolute = 0) {
  if (got == expected || std::abs(got - expected) <= absolute + relative * std::abs(expected))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << got << " is not " << expected << ": off by " << got - expected;
}

}  // namespace conjugo
