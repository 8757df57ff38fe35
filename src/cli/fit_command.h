#pragma once

#include <string>
#include <vector>

#include "conjugo/conjugo.h"

namespace conjugo {

struct FitCommand {
  std::vector<std::string> files;
  std::string format;
  DataOptions data;
  FitOptions options;
  std::string output;
  std::string model;

  void run() const;
};

}  // namespace conjugo
