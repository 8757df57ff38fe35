#pragma once

#include <string>
#include <vector>

#include "io/reader.h"
#include "verbs/verb.h"

namespace conjugo {

// The flags that only the command line has.
struct Files {
  InputFiles inputs;
  std::string output;
  std::string model;
  std::string report;
};

// Files in, a table and a model out. Gives the exit status.
int run_on_files(Verb& verb, Files files);

}  // namespace conjugo
