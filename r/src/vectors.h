// The library's results as R's vectors. A long one is not copied: R looks through to the library's memory.
#pragma once

#include <cpp11.hpp>

#include "conjugo/table.h"

// After cpp11, which sets how R's headers are read.
#include <R_ext/Rdynload.h>

namespace conjugo::r {

void register_vectors(DllInfo* library);

// R takes the cells over, and may write to them. What the library leaves undefined has the bits of NA already.
cpp11::sexp vector_of(Numbers cells, const std::shared_ptr<const void>& owner);
cpp11::sexp vector_of(Integers cells, const std::shared_ptr<const void>& owner);
cpp11::sexp vector_of(const Texts& cells, const std::shared_ptr<const void>& owner);

}  // namespace conjugo::r
