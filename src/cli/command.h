#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conjugo/conjugo.h"

namespace conjugo {

// What the verbs share: files in, estimates and a model out.
struct Command {
  std::vector<std::string> files;
  std::string format;
  DataOptions data;
  ResultOptions results;
  std::string base;
  std::string output;
  std::string model;

  void fit(FitOptions options);
  void update(UpdateOptions options);
  void project();

 private:
  using Check = std::function<void(const Summary&)>;
  using Verb = std::function<Fit(const Summary&)>;
  void run(std::vector<std::string> keep, const Check& check, const Verb& verb);
};

}  // namespace conjugo
