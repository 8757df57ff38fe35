// `Real` is a vector of doubles that reads like one double, so that a kernel reads like its formula.
// Like every -inl.h header, this one is included once per Highway target.
#if defined(CONJUGO_SPECIAL_REAL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_SPECIAL_REAL_INL_H_
#undef CONJUGO_SPECIAL_REAL_INL_H_
#else
#define CONJUGO_SPECIAL_REAL_INL_H_
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
inline constexpr std::size_t kLanes = hn::MaxLanes(Tag());

struct Real {
  hn::Vec<Tag> lanes;

  Real() = default;  // trivial, since GCC compiles implicit constructors that call it for the wrong target
  HWY_INLINE Real(double x) : lanes(hn::Set(Tag(), x)) {}
  HWY_INLINE Real(hn::Vec<Tag> x) : lanes(x) {}
};

struct Mask {
  hn::Mask<Tag> lanes;
};

HWY_INLINE Real operator+(Real a, Real b) { return hn::Add(a.lanes, b.lanes); }
HWY_INLINE Real operator-(Real a, Real b) { return hn::Sub(a.lanes, b.lanes); }
HWY_INLINE Real operator*(Real a, Real b) { return hn::Mul(a.lanes, b.lanes); }
HWY_INLINE Real operator/(Real a, Real b) { return hn::Div(a.lanes, b.lanes); }
HWY_INLINE Real operator-(Real a) { return hn::Neg(a.lanes); }
HWY_INLINE void operator+=(Real& a, Real b) { a = a + b; }
HWY_INLINE void operator-=(Real& a, Real b) { a = a - b; }
HWY_INLINE void operator*=(Real& a, Real b) { a = a * b; }

HWY_INLINE Mask operator<(Real a, Real b) { return {hn::Lt(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator<=(Real a, Real b) { return {hn::Le(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator>(Real a, Real b) { return b < a; }
HWY_INLINE Mask operator>=(Real a, Real b) { return b <= a; }
HWY_INLINE Mask operator==(Real a, Real b) { return {hn::Eq(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator&(Mask a, Mask b) { return {hn::And(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator|(Mask a, Mask b) { return {hn::Or(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator!(Mask a) { return {hn::Not(a.lanes)}; }
HWY_INLINE Mask is_nan(Real a) { return {hn::IsNaN(a.lanes)}; }
HWY_INLINE bool all(Mask a) { return hn::AllTrue(Tag(), a.lanes); }
HWY_INLINE bool any(Mask a) { return !hn::AllFalse(Tag(), a.lanes); }

HWY_INLINE Real select(Mask when, Real yes, Real no) { return hn::IfThenElse(when.lanes, yes.lanes, no.lanes); }
HWY_INLINE Real min(Real a, Real b) { return hn::Min(a.lanes, b.lanes); }
HWY_INLINE Real max(Real a, Real b) { return hn::Max(a.lanes, b.lanes); }
HWY_INLINE Real clamp(Real x, Real low, Real high) { return min(max(x, low), high); }
HWY_INLINE Real abs(Real a) { return hn::Abs(a.lanes); }
HWY_INLINE Real sqrt(Real a) { return hn::Sqrt(a.lanes); }
HWY_INLINE Real round(Real a) { return hn::Round(a.lanes); }
HWY_INLINE Real square(Real a) { return a * a; }

HWY_INLINE double first_lane(Real a) { return hn::GetLane(a.lanes); }
HWY_INLINE double sum_of_lanes(Real a) { return hn::GetLane(hn::SumOfLanes(Tag(), a.lanes)); }
HWY_INLINE double min_of_lanes(Real a) { return hn::GetLane(hn::MinOfLanes(Tag(), a.lanes)); }
HWY_INLINE double max_of_lanes(Real a) { return hn::GetLane(hn::MaxOfLanes(Tag(), a.lanes)); }

// c[0] + c[1] x + ..., as two interleaved Horner chains to halve the latency.
template <std::size_t N>
HWY_INLINE Real polynomial(Real x, const std::array<double, N>& c) {
  const Real xx = x * x;
  Real top = c[N - 1];
  Real next = c[N - 2];
#pragma GCC unroll 32
  for (std::size_t i = N - 2; i >= 2; i -= 2) {
    top = top * xx + c[i - 1];
    next = next * xx + c[i - 2];
  }
  return N % 2 == 0 ? top * x + next : (top * x + next) * x + c[0];
}

// The rows of a block that one vector holds. Lanes past the block's end repeat the first, so they are always valid.
struct Cursor {
  std::size_t row;
  std::size_t rows;

  HWY_INLINE explicit Cursor(std::size_t block_rows) : row(0), rows(block_rows) {}
  HWY_INLINE explicit operator bool() const { return row < rows; }
  HWY_INLINE void operator++() { row += kLanes; }

  HWY_INLINE Real or_else(Real x, Real padding) const {
    return HWY_LIKELY(row + kLanes <= rows) ? x : select({hn::FirstN(Tag(), rows - row)}, x, padding);
  }
  HWY_INLINE Real load(const double* column) const { return or_else(hn::LoadU(Tag(), column + row), column[row]); }
  HWY_INLINE void store(double* column, Real x) const { hn::StoreU(x.lanes, Tag(), column + row); }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
