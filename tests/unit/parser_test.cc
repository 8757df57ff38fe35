// The fuzzer's seeds and findings. A file's name says whether it must be refused.
#include <filesystem>

#include "../fuzz/parsers.h"
#include "support.h"

namespace conjugo {
namespace {

class Parsers : public testing::TestWithParam<std::string> {};

TEST_P(Parsers, TakeOrRefuseTheKeptInputs) {
  int inputs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(CONJUGO_SOURCE "/tests/fuzz/inputs/" + GetParam())) {
    const std::string name = entry.path().filename();
    SCOPED_TRACE(name);
    EXPECT_NO_THROW(EXPECT_NE(try_parser(GetParam(), text_of(entry.path())), name.starts_with("refused-")));
    ++inputs;
  }
  EXPECT_GT(inputs, 0);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Parsers, testing::Values("prior", "model", "family", "formula", "summary", "cell"),
                         [](const auto& parser) { return parser.param; });

}  // namespace
}  // namespace conjugo
