#include "core/json.h"

#include <fmt/format.h>

#include <vector>

namespace conjugo {

// The parser's own callback could count these, but it makes a list of objects take quadratic time.
void check_json_limits(std::string_view text, const std::string& kind) {
  constexpr std::size_t kDeepest = 16;
  constexpr int kMostKeys = 100;  // an ordered object is searched from its start for each
  constexpr std::int64_t kMostValues = 50'000'000;
  const auto refuse = [&](std::string_view why) { throw InputError(fmt::format("the {} {}.", kind, why)); };
  if (text.size() > kLargestJson) refuse("is larger than the limit of 1 GB");
  std::vector<int> keys;  // of each object or list that is open
  std::int64_t values = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') ++i;
    } else if (byte == '{' || byte == '[') {
      if (keys.size() == kDeepest) refuse("is nested too deeply to be one");
      keys.push_back(0);
      ++values;
    } else if (byte == ',') {
      if (++values > kMostValues)
        refuse(fmt::format("has more than {}, which is the limit", count_of(kMostValues, "value")));
    } else if (keys.empty()) {
      continue;
    } else if (byte == '}' || byte == ']') {
      keys.pop_back();
    } else if (byte == ':' && ++keys.back() > kMostKeys) {
      refuse(fmt::format("has an object of more than {} keys, which is the limit", kMostKeys));
    }
  }
}

}  // namespace conjugo
