#pragma once

#include "core/label.h"

namespace conjugo {

// A factor's level. R writes TRUE, Python True and Parquet true, and a model must serve them all.
inline std::string_view level_of(std::string_view text, std::string& buffer) {
  text = clean_label(text, buffer);
  if (text == "TRUE" || text == "True") return "true";
  return text == "FALSE" || text == "False" ? "false" : text;
}

}  // namespace conjugo
