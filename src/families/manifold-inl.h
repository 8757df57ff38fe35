// The geometry of two terms on a sphere or a hyperboloid. Each formula is for one number, or for a vector of them.
#if defined(CONJUGO_FAMILIES_MANIFOLD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_MANIFOLD_INL_H_
#undef CONJUGO_FAMILIES_MANIFOLD_INL_H_
#else
#define CONJUGO_FAMILIES_MANIFOLD_INL_H_
#endif

#include <span>

#include "core/constants.h"
#include "special/real-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE::on_manifold {

using std::max;
using std::sqrt;

// The length of a h(m) + b h(x), for points this deviance apart.
template <class T>
HWY_INLINE T combined(double sign, double a, T b, T deviance) {
  if (sign > 0) return sqrt((a - b) * (a - b) + 2 * a * b * max(2 - deviance, 0.0));
  return sqrt((a + b) * (a + b) + 2 * a * b * deviance);
}

template <class T>
HWY_INLINE T residual_of(double a, T b, T deviance, T length) {
  return 2 * a * b * deviance / max(length + a + b, kTiny);
}

// Half the squared chord between points a and b of a hyperboloid, where a(j) is a coordinate. Far from the origin that
// cancels, so it is split into a part along the radius and one across it.
template <class T, class Coordinates>
HWY_INLINE T hyperbolic_deviance(Coordinates a, std::span<const double> b) {
  T aa = 0;
  double bb = 0;
  T excess = 0;
  for (std::size_t j = 0; j < b.size(); ++j) {
    aa += a(j) * a(j);
    bb += b[j] * b[j];
    excess += (a(j) - b[j]) * (a(j) + b[j]);
  }
  const T ra = sqrt(aa);
  const double rb = sqrt(bb);
  const T scale = 1 / sqrt(max(2 * rb * ra, kTiny));  // applied first, since a square of the products may overflow
  T across = 0;
  for (std::size_t j = 0; j < b.size(); ++j) {
    const T part = (rb * a(j) - ra * b[j]) * scale;
    across += part * part;
  }
  const T sine = excess / max(ra * sqrt(1 + bb) + rb * sqrt(1 + aa), kTiny);
  return sine * sine / (1 + sqrt(1 + sine * sine)) + across;
}

}  // namespace conjugo::HWY_NAMESPACE::on_manifold
HWY_AFTER_NAMESPACE();

#endif
