// Laws that are a standard one, moved and scaled.
#pragma once

#include "distributions/standard.h"

namespace conjugo {

struct Placed {
  Standard law;
  double first;
  double second;
  double location = 0;
  double scale = 1;  // a negative one reflects the law
};

struct PlacedRows {
  Singles singles{kBlockRows};
  BlockColumn location;
  BlockColumn scale;

  void set(std::size_t row, const Placed& law) {
    singles.column(1)[row] = law.first;
    singles.column(2)[row] = law.second;
    location[row] = law.location;
    scale[row] = law.scale;
  }
};

inline bool go_together(const Placed& a, const Placed& b) { return a.law == b.law && (a.scale < 0) == (b.scale < 0); }

struct Placement {
  bool together = true;
  bool native = true;  // no row is moved or scaled
};

// A function from a row's parameters to its law, compiled once more into a loop over a block.
struct Place {
  Placed (*one)(Row);
  Placement (*all)(Parameters, PlacedRows&);

  template <class Lambda>
  Place(Lambda lambda)
      : one(lambda), all([](Parameters laws, PlacedRows& rows) {
          const Placed first = Lambda()(laws[0]);
          Placement found;
          for (std::size_t i = 0; i < laws.rows(); ++i) {
            const Placed law = laws.uniform ? first : Lambda()(laws[i]);
            rows.set(i, law);
            found.together &= go_together(law, first);
            found.native &= law.location == 0 && law.scale == 1;
          }
          return found;
        }) {}

  Placed operator()(Row row) const { return one(row); }
};

// Fills in all of a definition that follows from where each row's law is placed. The support is the standard law's own
// unless it `moves` with the parameters.
LawDefinition placed_law(LawDefinition law, Place place, bool moves = false);

}  // namespace conjugo
