// What the fuzzer calls, and what the tests call on the inputs that are kept.
#pragma once

#include <string_view>

namespace conjugo {

// Gives the text to the parser that a folder of inputs/ is named after, and uses the result as the verbs do.
// Says whether it was accepted. Anything but a sound result or an InputError throws.
bool try_parser(std::string_view parser, std::string_view text);

}  // namespace conjugo
