// libFuzzer's entry points. CONJUGO_PARSER names the parser.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <random>

#include "parsers.h"

namespace {

using Json = nlohmann::ordered_json;

void list_values(Json& json, std::vector<Json*>& values) {
  values.push_back(&json);
  if (!json.is_structured()) return;
  for (Json& inner : json) list_values(inner, values);
}

void change_one_value(Json& json, std::minstd_rand& random) {
  static const Json kEdges = Json::parse(R"([0, 1, -1, 2, 0.5, -0.5, 1e-17, 1e17, 1e-99, 1e99, 1e-320, 1e308, -1e308,
    700, -700, 18446744073709551615, "inf", "-inf", "", "x", null, true, [], {}, [0, 0], [[]]])");
  std::vector<Json*> values;
  list_values(json, values);
  Json& chosen = *values[random() % values.size()];
  if (random() % 4 == 0) {
    chosen = Json(*values[random() % values.size()]);
  } else if (!chosen.is_structured() || chosen.empty()) {
    chosen = kEdges[random() % kEdges.size()];
  } else if (chosen.is_array() && random() % 2 == 0) {
    chosen.push_back(Json(chosen.back()));
  } else {
    chosen.erase(std::next(chosen.begin(), static_cast<std::ptrdiff_t>(random() % chosen.size())));
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);

// Nearly every change of bytes breaks JSON's syntax, and so would test only the library that reads it.
extern "C" [[gnu::visibility("default")]] std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size,
                                                                              std::size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  Json json = Json::parse(bytes, bytes + size, nullptr, false);
  if (!json.is_object() || random() % 3 == 0) return LLVMFuzzerMutate(bytes, size, room);
  change_one_value(json, random);
  const std::string text = json.dump().substr(0, room);
  std::ranges::copy(text, bytes);
  return text.size();
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const char* const kParser = std::getenv("CONJUGO_PARSER");
  conjugo::try_parser(kParser == nullptr ? "cell" : kParser, {bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
