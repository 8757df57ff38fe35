// The options that a summary records, by the names of their flags.
#pragma once

#include <array>

#include "conjugo/summary.h"

namespace conjugo {

template <class T>
using Setting = std::pair<const char*, T DataOptions::*>;

inline constexpr auto kPrecisionSettings = std::to_array<Setting<std::string>>({{"exposure", &DataOptions::exposure},
                                                                                {"trials", &DataOptions::trials},
                                                                                {"se", &DataOptions::se},
                                                                                {"variance", &DataOptions::variance},
                                                                                {"precision", &DataOptions::precision},
                                                                                {"df", &DataOptions::df}});

inline constexpr auto kListSettings =
    std::to_array<Setting<std::vector<std::string>>>({{"value", &DataOptions::value},
                                                      {"by", &DataOptions::by},
                                                      {"covariates", &DataOptions::covariates},
                                                      {"factors", &DataOptions::factors},
                                                      {"baselines", &DataOptions::baselines}});

}  // namespace conjugo
