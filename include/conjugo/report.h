// A fit as charts, and as one HTML page that works offline.
#pragma once

#include "conjugo/conjugo.h"

namespace conjugo {

struct Chart {
  std::string name;
  std::string title;
  std::string caption;        // how to read it, in plain words
  std::string specification;  // Vega-Lite, with its data
};

// These take a fit that has every result column and its `diagnostics`, and else throw InputError. Their size does not
// grow with the groups.
std::vector<Chart> charts(const Fit& fit);
std::string report_page(const Fit& fit);

// A page of charts alone.
std::string charts_page(const std::vector<Chart>& charts);

}  // namespace conjugo
