#include "vectors.h"

#include <R_ext/Altrep.h>

#include <atomic>
#include <utility>

#include "core/buffer.h"
#include "core/parallel.h"

namespace conjugo::r {
namespace {

using cpp11::safe;
using cpp11::sexp;

// A copy into R's own heap sets off its collector, which takes longer than a fit of a million groups.
constexpr std::size_t kLong = std::size_t{1} << 16;

// R's collector cannot see this memory, so it is run each time that the amount has doubled.
constexpr std::size_t kLeastBetweenCollections = std::size_t{1} << 29;
std::size_t lent_bytes = 0;
std::size_t collect_at = kLeastBetweenCollections;

struct Loan {
  void* cells;
  R_xlen_t length;
  std::size_t bytes;
  std::shared_ptr<const void> owner;
};

R_altrep_class_t lent_doubles;
R_altrep_class_t lent_integers;

const Loan& loan_of(SEXP vector) { return *static_cast<const Loan*>(R_ExternalPtrAddr(R_altrep_data1(vector))); }

void end_loan(Loan* loan) {
  lent_bytes -= loan->bytes;
  delete loan;
}

template <class Cell>
sexp lent(std::span<Cell> cells, const std::shared_ptr<const void>& owner) {
  constexpr bool kWhole = std::is_same_v<Cell, int>;
  if (cells.size() < kLong || !owner) {
    sexp copy = safe[Rf_allocVector](kWhole ? INTSXP : REALSXP, std::ssize(cells));
    std::ranges::copy(cells, static_cast<Cell*>(kWhole ? static_cast<void*>(INTEGER(copy)) : REAL(copy)));
    return copy;
  }
  if (lent_bytes > collect_at) {
    safe[R_gc]();
    collect_at = std::max(2 * lent_bytes, kLeastBetweenCollections);
  }
  lent_bytes += cells.size_bytes();
  const cpp11::external_pointer<Loan, end_loan> loan(
      new Loan{cells.data(), std::ssize(cells), cells.size_bytes(), owner}, true, false);
  return safe[R_new_altrep](kWhole ? lent_integers : lent_doubles, loan, R_NilValue);
}

}  // namespace

void register_vectors(DllInfo* library) {
  lent_doubles = R_make_altreal_class("lent_doubles", "conjugo", library);
  lent_integers = R_make_altinteger_class("lent_integers", "conjugo", library);
  for (const R_altrep_class_t type : {lent_doubles, lent_integers}) {
    R_set_altrep_Length_method(type, [](SEXP vector) { return loan_of(vector).length; });
    R_set_altvec_Dataptr_method(type, [](SEXP vector, Rboolean /*to_write*/) { return loan_of(vector).cells; });
    R_set_altvec_Dataptr_or_null_method(type, [](SEXP vector) -> const void* { return loan_of(vector).cells; });
  }
}

sexp vector_of(Numbers cells, const std::shared_ptr<const void>& owner) {
  return lent(std::span(const_cast<double*>(cells.data()), cells.size()), owner);
}

sexp vector_of(Integers cells, const std::shared_ptr<const void>& /*owner*/) {
  const auto narrow = std::make_shared<Buffer<int>>(cells.size());
  std::atomic<bool> fits = true;
  for_chunks(cells.size(), kLong, [&](std::size_t begin, std::size_t end) {
    std::int64_t any_bits = 0;
    int* const out = narrow->data();
    for (std::size_t i = begin; i < end; ++i) {
      any_bits |= cells[i];
      out[i] = static_cast<int>(cells[i]);
    }
    if (any_bits >> 31 != 0) fits = false;
  });
  if (fits) return lent(std::span(narrow->data(), cells.size()), narrow);
  const auto wide = std::make_shared<std::vector<double>>(cells.begin(), cells.end());
  return lent(std::span(*wide), wide);
}

sexp vector_of(const Texts& cells, const std::shared_ptr<const void>& /*owner*/) {
  sexp vector = safe[Rf_allocVector](STRSXP, static_cast<R_xlen_t>(cells.size()));
  cpp11::unwind_protect([&] {
    for (std::size_t i = 0; i < cells.size(); ++i)
      SET_STRING_ELT(vector, static_cast<R_xlen_t>(i),
                     Rf_mkCharLenCE(cells[i].data(), static_cast<int>(cells[i].size()), CE_UTF8));
  });
  return vector;
}

}  // namespace conjugo::r
