// calamine reads every kind of workbook, and inline strings too. It has no C interface, so it runs in a process of its
// own, which costs nothing to those who never open one.
#include "io/workbook.h"

#include <spawn.h>
#include <sys/wait.h>

#include <array>

#include "conjugo/error.h"
#include "core/text.h"
#include "io/text_file.h"

namespace conjugo {
namespace {

constexpr const char* kScript =
#include "io/workbook.py.inc"
    ;

std::string python;

}  // namespace

void use_python(const std::string& path) { python = path; }

void extract_sheet(InputFile& input, const std::string& sheet) {
  Descriptor csv = scratch_file(20 * input.bytes);
  const Descriptor errors = scratch_file(0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.file.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, csv.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.number(), STDERR_FILENO);
  const std::array<const char*, 5> arguments{python.c_str(), "-c", kScript, sheet.c_str(), nullptr};
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, python.c_str(), &actions, nullptr, const_cast<char* const*>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw InputError("a workbook is read through Python, and there is no python3. Save the sheet as CSV.");
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) {
    const std::string reason(trim(printable(errors.bytes_at(0, 2000))));
    throw InputError(reason.empty() ? "the workbook could not be read." : reason);
  }
  input.bytes = lseek(csv.number(), 0, SEEK_CUR);
  input.file = std::move(csv);
  input.format = Format::kCsv;
  input.is_normalised = true;
}

}  // namespace conjugo
