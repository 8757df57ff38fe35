#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conjugo/conjugo.h"
#include "conjugo/rows.h"

namespace conjugo {

// What the verbs share: files in, a table and a model out.
struct Command {
  std::vector<std::string> files;
  std::string format;
  DataOptions data;
  ResultOptions results;
  std::string base;
  std::string output;
  std::string model;
  int status = 0;

  using Check = std::function<void(const Summary&)>;

  // Whatever `check` can refuse without the rows is refused before they are read.
  void on_summary(const Check& check, const std::function<Answer(const Summary&)>& verb);
  // With no columns to read, no file is.
  void on_rows(const std::vector<std::string>& columns, const std::function<Answer(const Rows&)>& verb);

  Answer answer(Fit fit) const;

  // Reads the family's file, if its name is that of one.
  void load_family();
  // Reads the model file, if the prior is one.
  void load_prior(UpdateOptions& options);

 private:
  std::optional<std::string> text_of_file(const std::string& path);
  void use_standard_input_if_no_file();
  void run(const std::function<Answer(const ReadOptions&, const std::function<void()>& on_read)>& produce);

  std::vector<std::string> other_inputs_;
};

}  // namespace conjugo
