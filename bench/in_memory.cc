// Times the library on columns in memory, for bench/run.py.
//
//   conjugo_bench FOLDER FAMILY METHOD REPEATS [FLAG=COLUMN]...
//
// METHOD is plain, unless it is `default`. Each column is a file of raw doubles in FOLDER. With by=, the rows are
// summarized first and only the fit is timed, because the baseline starts from each group's sums. Prints the seconds of
// each repeat, then the mean estimate.
#include <fmt/format.h>

#include <map>
#include <numeric>

#include "conjugo/conjugo.h"
#include "timing.h"

namespace {

conjugo::Column read_column(const std::filesystem::path& path) {
  const auto cells = std::make_shared<std::vector<double>>(read_doubles(path));
  return {path.filename(), conjugo::Numbers(*cells), cells};
}

void run(const std::vector<std::string>& arguments) {
  std::map<std::string, std::string> flags;
  conjugo::Table table;
  for (const std::string& flag : std::span(arguments).subspan(4)) {
    const std::string column = flag.substr(flag.find('=') + 1);
    flags[flag.substr(0, flag.find('='))] = column;
    table.columns.push_back(read_column(std::filesystem::path(arguments[0]) / column));
  }
  conjugo::DataOptions data{.family = arguments[1],
                            .value = {flags["value"]},
                            .exposure = flags["exposure"],
                            .trials = flags["trials"],
                            .se = flags["se"],
                            .weight = flags["weight"],
                            .units = arguments[1] == "von-mises" ? "radians" : ""};
  data.log_marginal = false;  // the baseline does not compute the likelihood's constants either
  if (flags.contains("by")) data.by = {flags["by"]};
  if (flags.contains("covariates")) data.covariates = {flags["covariates"]};
  const bool plain = arguments[2] != "default";
  const conjugo::FitOptions options{
      .method = plain ? arguments[2] : "bayes", .plain = plain, .results = {.columns = {"estimate", "lower", "upper"}}};
  conjugo::Summary summary(data);
  if (!data.by.empty()) summary.add(table.stream());

  double mean = 0;
  for (int repeat = 0; repeat < std::stoi(arguments[3]); ++repeat) {
    const ArrowArrayStream rows = data.by.empty() ? table.stream() : ArrowArrayStream{};
    conjugo::Fit fit;
    print_time([&] { fit = data.by.empty() ? conjugo::fit(rows, data, options) : conjugo::fit(summary, options); });
    const conjugo::Numbers estimates = fit.groups.numbers("estimate");
    mean = std::reduce(estimates.begin(), estimates.end()) / static_cast<double>(estimates.size());
  }
  fmt::print("{}\n", mean);
}

}  // namespace

int main(int argc, char** argv) { return run_main(argc, argv, run); }
