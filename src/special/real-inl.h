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

// A formula is mostly one long chain, in which each step waits for the last. Two of AVX2's vectors side by side keep
// the processor busy, and are as wide as one of AVX-512's.
inline constexpr std::size_t kPartLanes = hn::MaxLanes(Tag());
inline constexpr std::size_t kParts = HWY_TARGET == HWY_AVX2 ? 2 : 1;
inline constexpr std::size_t kLanes = kParts * kPartLanes;

// NOLINTBEGIN(modernize-avoid-c-arrays): a template argument would lose the vector's attributes
struct Real {
  hn::Vec<Tag> parts[kParts];

  Real() = default;  // trivial, since GCC compiles implicit constructors that call it for the wrong target
  HWY_INLINE Real(double x) {
    parts[0] = hn::Set(Tag(), x);
    parts[kParts - 1] = hn::Set(Tag(), x);
  }
};

struct Mask {
  hn::Mask<Tag> parts[kParts];
};
// NOLINTEND(modernize-avoid-c-arrays)

// Returns the Real or the Mask whose part k is this expression.
#define CONJUGO_RETURN_PARTS(Type, ...)   \
  Type whole;                             \
  {                                       \
    constexpr std::size_t k = 0;          \
    whole.parts[k] = __VA_ARGS__;         \
  }                                       \
  if constexpr (kParts == 2) {            \
    constexpr std::size_t k = kParts - 1; \
    whole.parts[k] = __VA_ARGS__;         \
  }                                       \
  return whole

HWY_INLINE Real operator+(Real a, Real b) { CONJUGO_RETURN_PARTS(Real, hn::Add(a.parts[k], b.parts[k])); }
HWY_INLINE Real operator-(Real a, Real b) { CONJUGO_RETURN_PARTS(Real, hn::Sub(a.parts[k], b.parts[k])); }
HWY_INLINE Real operator*(Real a, Real b) { CONJUGO_RETURN_PARTS(Real, hn::Mul(a.parts[k], b.parts[k])); }
HWY_INLINE Real operator/(Real a, Real b) { CONJUGO_RETURN_PARTS(Real, hn::Div(a.parts[k], b.parts[k])); }
HWY_INLINE Real operator-(Real a) { CONJUGO_RETURN_PARTS(Real, hn::Neg(a.parts[k])); }
HWY_INLINE void operator+=(Real& a, Real b) { a = a + b; }
HWY_INLINE void operator-=(Real& a, Real b) { a = a - b; }
HWY_INLINE void operator*=(Real& a, Real b) { a = a * b; }

HWY_INLINE Mask operator<(Real a, Real b) { CONJUGO_RETURN_PARTS(Mask, hn::Lt(a.parts[k], b.parts[k])); }
HWY_INLINE Mask operator<=(Real a, Real b) { CONJUGO_RETURN_PARTS(Mask, hn::Le(a.parts[k], b.parts[k])); }
HWY_INLINE Mask operator>(Real a, Real b) { return b < a; }
HWY_INLINE Mask operator>=(Real a, Real b) { return b <= a; }
HWY_INLINE Mask operator==(Real a, Real b) { CONJUGO_RETURN_PARTS(Mask, hn::Eq(a.parts[k], b.parts[k])); }
HWY_INLINE Mask operator&(Mask a, Mask b) { CONJUGO_RETURN_PARTS(Mask, hn::And(a.parts[k], b.parts[k])); }
HWY_INLINE Mask operator|(Mask a, Mask b) { CONJUGO_RETURN_PARTS(Mask, hn::Or(a.parts[k], b.parts[k])); }
HWY_INLINE Mask operator!(Mask a) { CONJUGO_RETURN_PARTS(Mask, hn::Not(a.parts[k])); }
HWY_INLINE Mask is_nan(Real a) { CONJUGO_RETURN_PARTS(Mask, hn::IsNaN(a.parts[k])); }
HWY_INLINE bool all(Mask a) { return hn::AllTrue(Tag(), hn::And(a.parts[0], a.parts[kParts - 1])); }
HWY_INLINE bool any(Mask a) { return !hn::AllFalse(Tag(), hn::Or(a.parts[0], a.parts[kParts - 1])); }

HWY_INLINE Real select(Mask when, Real yes, Real no) {
  CONJUGO_RETURN_PARTS(Real, hn::IfThenElse(when.parts[k], yes.parts[k], no.parts[k]));
}
HWY_INLINE Real min(Real a, Real b) { CONJUGO_RETURN_PARTS(Real, hn::Min(a.parts[k], b.parts[k])); }
HWY_INLINE Real max(Real a, Real b) { CONJUGO_RETURN_PARTS(Real, hn::Max(a.parts[k], b.parts[k])); }
HWY_INLINE Real clamp(Real x, Real low, Real high) { return min(max(x, low), high); }
HWY_INLINE Real abs(Real a) { CONJUGO_RETURN_PARTS(Real, hn::Abs(a.parts[k])); }
HWY_INLINE Real sqrt(Real a) { CONJUGO_RETURN_PARTS(Real, hn::Sqrt(a.parts[k])); }
HWY_INLINE Real round(Real a) { CONJUGO_RETURN_PARTS(Real, hn::Round(a.parts[k])); }
HWY_INLINE Real square(Real a) { return a * a; }

HWY_INLINE Real lanes_at(const double* cells) { CONJUGO_RETURN_PARTS(Real, hn::LoadU(Tag(), cells + k * kPartLanes)); }
HWY_INLINE Real lane_numbers() { CONJUGO_RETURN_PARTS(Real, hn::Iota(Tag(), k * kPartLanes)); }  // 0, 1, 2 and so on

HWY_INLINE double first_lane(Real a) { return hn::GetLane(a.parts[0]); }
HWY_INLINE hn::Vec<Tag> sum_of_parts(Real a) {
  return kParts == 1 ? a.parts[0] : hn::Add(a.parts[0], a.parts[kParts - 1]);
}
HWY_INLINE double sum_of_lanes(Real a) { return hn::GetLane(hn::SumOfLanes(Tag(), sum_of_parts(a))); }
HWY_INLINE double min_of_lanes(Real a) {
  return hn::GetLane(hn::MinOfLanes(Tag(), hn::Min(a.parts[0], a.parts[kParts - 1])));
}
HWY_INLINE double max_of_lanes(Real a) {
  return hn::GetLane(hn::MaxOfLanes(Tag(), hn::Max(a.parts[0], a.parts[kParts - 1])));
}

// Of whole numbers below the table's size, which is a power of two. Others give some entry.
template <std::size_t N>
HWY_INLINE Real look_up_whole(const std::array<double, N>& table, Real index) {
  const hn::RebindToSigned<Tag> words;
  const Real shifted = index + 0x1p52;
  CONJUGO_RETURN_PARTS(
      Real, hn::GatherIndex(Tag(), table.data(), hn::And(hn::BitCast(words, shifted.parts[k]), hn::Set(words, N - 1))));
}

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
    return HWY_LIKELY(row + kLanes <= rows)
               ? x
               : select(lane_numbers() < static_cast<double>(static_cast<int>(rows - row)), x, padding);
  }
  HWY_INLINE Real load(const double* column) const { return or_else(lanes_at(column + row), column[row]); }
  HWY_INLINE void store(double* column, Real x) const {
    hn::StoreU(x.parts[0], Tag(), column + row);
    if constexpr (kParts == 2) hn::StoreU(x.parts[kParts - 1], Tag(), column + row + kPartLanes);
  }
};

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
