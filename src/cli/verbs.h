// Each verb's flags, and the call that they make.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/command.h"

namespace conjugo {

void add_group_verbs(CLI::App& app, Command& shared);
void add_query_verbs(CLI::App& app, Command& shared);

// Flags that several verbs have.
CLI::Option* add_list(CLI::App& command, const std::string& flag, std::vector<std::string>& list,
                      const std::string& help, const std::string& item = "COL");
void add_files(CLI::App& command, Command& shared);
CLI::Option* add_family(CLI::App& command, Command& shared);
void add_base(CLI::App& command, Command& shared);
void add_output(CLI::App& command, Command& shared);
void add_model(CLI::App& command, Command& shared);

}  // namespace conjugo
