#pragma once

#include <string>
#include <vector>

#include "verbs/verb.h"

namespace conjugo {

// The flags that only the command line has.
struct Files {
  std::vector<std::string> inputs;
  std::string format;
  std::string output;
  std::string model;
};

// Files in, a table and a model out. Gives the exit status.
int run_on_files(Verb& verb, const Files& files);

}  // namespace conjugo
