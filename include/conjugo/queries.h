// The laws, the dual structure and the conformance suite as verbs: text and rows in, a table out.
// A point is written as in a prior: 0.28:0:0.96.
#pragma once

#include <cstdint>
#include "conjugo/conjugate.h"
#include "conjugo/rows.h"

namespace conjugo {

struct LawOptions {
  std::string law;
  std::vector<std::string> parameters;  // each NAME=NUMBER, NAME=POINT or NAME=COLUMN
  std::vector<std::string> at;          // points or probabilities
  std::vector<std::string> value;       // or the columns that hold them
  std::vector<std::string> functions;   // with none, those that suit the rest
  bool fit = false;
  std::int64_t draws = 0;
  std::uint64_t seed = 1;
  int threads = 0;
};

// The columns that the query reads.
std::vector<std::string> columns_for(const LawOptions& options);
Answer query(const LawOptions& options, const Rows& rows);

struct GeometryOptions {
  FamilyOptions family;
  std::vector<std::string> at;
  double precision = 1;
};

// One row per point, with its deviance, losses and divergence from the first.
Answer query(const GeometryOptions& options);

struct GlmOptions {
  FamilyOptions family;
  std::string value;
  std::string fitted;  // this and the next are means of the value, so of the count where it is one
  std::string other;
  std::string precision;  // a column, or 1 if empty
};

std::vector<std::string> columns_for(const GlmOptions& options);
Answer query(const GlmOptions& options, const Rows& rows);

// One row per check.
Answer conformance_table(const FamilyOptions& options, std::uint64_t seed);

}  // namespace conjugo
