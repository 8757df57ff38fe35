// Times a verb of the library on columns in memory, for bench/sweep.py.
//
//   conjugo_bench_verbs FOLDER VERB OPTIONS REPEATS [COLUMN]...
//
// OPTIONS are the flags, as JSON. Each column is a file in FOLDER: lines of text if its name ends with .txt, and else
// raw doubles. Prints the seconds of each repeat.
#include "bridge/functions.h"
#include "core/text_column.h"
#include "timing.h"

namespace {

conjugo::Column read_column(const std::filesystem::path& path) {
  if (path.extension() != ".txt") {
    const auto cells = std::make_shared<std::vector<double>>(read_doubles(path));
    return {path.filename(), conjugo::Numbers(*cells), cells};
  }
  conjugo::TextColumn texts;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) texts.append(line);
  return texts.finish(path.stem());
}

void run(const std::vector<std::string>& arguments) {
  conjugo::Table table;
  for (const std::string& name : std::span(arguments).subspan(4))
    table.columns.push_back(read_column(std::filesystem::path(arguments[0]) / name));
  const conjugo::Callable select = [&](const conjugo::List& /*wanted*/) { return conjugo::Stream(table.stream()); };
  const conjugo::Record call{
      {"verb", arguments[1]}, {"options", conjugo::from_json_text(arguments[2])}, {"select", select}};
  for (int repeat = 0; repeat < std::stoi(arguments[3]); ++repeat) {
    conjugo::Value answer;
    print_time([&] { answer = conjugo::call("verb", call, [] {}); });
  }
}

}  // namespace

int main(int argc, char** argv) { return run_main(argc, argv, run); }
