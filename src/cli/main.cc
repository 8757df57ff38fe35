// The command line: flags in, exit status out.
#include <fmt/format.h>

#include "cli/verbs.h"
#include "core/text.h"

namespace conjugo {
namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

int run(int argc, char** argv) {
  CLI::App app("conjugo gives each of many small groups a shrunken estimate and an interval that covers.", "conjugo");
  app.set_version_flag("--version", "conjugo " CONJUGO_VERSION);
  app.get_formatter()->enable_footer_formatting(false);
  app.require_subcommand(1);
  Command shared;
  add_group_verbs(app, shared);
  add_query_verbs(app, shared);
  if (argc > 1 && argv[1][0] != '-') {
    std::vector<std::string> verbs;
    for (const CLI::App* verb : app.get_subcommands({})) verbs.push_back(verb->get_name());
    choose(argv[1], verbs, "there is no command");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw InputError(fmt::format("{}. See --help.", error.what()));
  }
  return shared.status;
}

int fail(int status, const char* message) {
  std::fprintf(stderr, "conjugo: %s\n", message);
  return status;
}

}  // namespace
}  // namespace conjugo

int main(int argc, char** argv) {
  try {
    return conjugo::run(argc, argv);
  } catch (const conjugo::InputError& error) {
    return conjugo::fail(conjugo::kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return conjugo::fail(conjugo::kFailure, "out of memory.");
  } catch (const std::exception& error) {
    return conjugo::fail(conjugo::kFailure, error.what());
  }
}
