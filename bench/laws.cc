// Times a law's function, or a quasi-likelihood fit, for bench/laws.py.
//
//   conjugo_bench_laws LAW FUNCTION REPEATS ARGUMENT PARAMETER...
//   conjugo_bench_laws LINK:VARIANCE quasi REPEATS VALUES COVARIATES
//
// Each array is FILE:WIDTH, a file of raw doubles. The time includes checking the parameters. Prints the seconds of
// each repeat, then the mean of the result.
#include "conjugo/laws.h"

#include <fmt/format.h>

#include <numeric>

#include "conjugo/score.h"
#include "timing.h"

namespace {

using conjugo::Array;
using conjugo::Distribution;

Array call(const std::string& law, const std::string& function, const Array& argument,
           const std::vector<Array>& parameters) {
  if (function == "quasi") {
    const std::size_t colon = law.find(':');
    return conjugo::quasi_likelihood(argument, parameters.at(0), {law.substr(0, colon), law.substr(colon + 1)})
        .estimate;
  }
  if (function == "fit") return Distribution::fit(law, argument).parameters[0];
  const Distribution distribution(law, parameters);
  if (function == "rvs") return distribution.rvs(argument.rows(), 1);
  return function == "logpdf" ? distribution.logpdf(argument)
         : function == "cdf"  ? distribution.cdf(argument)
                              : distribution.ppf(argument);
}

void run(const std::vector<std::string>& arguments) {
  std::vector<Array> arrays;
  for (const std::string& array : std::span(arguments).subspan(3))
    arrays.emplace_back(read_doubles(array.substr(0, array.rfind(':'))),
                        std::stoul(array.substr(array.rfind(':') + 1)));
  Array result = 0;
  for (int repeat = 0; repeat < std::stoi(arguments[2]); ++repeat) {
    result = 0;
    print_time([&] { result = call(arguments[0], arguments[1], arrays[0], {arrays.begin() + 1, arrays.end()}); });
  }
  fmt::print("{}\n", std::reduce(result.cells().begin(), result.cells().end()) / static_cast<double>(result.size()));
}

}  // namespace

int main(int argc, char** argv) { return run_main(argc, argv, run); }
