// Tails of a law that has one mode and no closed form, by quadrature outwards from the point.
#if defined(CONJUGO_LAWS_MARCHING_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_MARCHING_INL_H_
#undef CONJUGO_LAWS_MARCHING_INL_H_
#else
#define CONJUGO_LAWS_MARCHING_INL_H_
#endif

#include "laws/members-inl.h"
#include "numerics/quadrature.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

struct Bend {
  Real slope;      // of the log density
  Real curvature;  // at least the size of its second derivative
};

template <class D>
concept Density = requires(const D density, Real t) {
  { density.log_density(t) } -> std::same_as<Real>;  // normalised
  { density.bend(t) } -> std::same_as<Bend>;
};

// Each Gauss-Legendre panel is as long as the slope and curvature at its start allow, and no longer than the link scale
// takes to bend. Panels follow each other until the density has fallen by e^-34; or by e^-11, with half the
// nodes, for a `rough` sum that is within about 1e-4 of itself.
// Calls add(t, mass) at each node, from t downwards where `below` and upwards elsewhere.
template <Density D, class Add>
HWY_INLINE void march(const D& density, Real t, Mask below, Add add, bool rough = false) {
  static const std::array kRules{gauss_legendre(12), gauss_legendre(6)};
  const Rule& rule = kRules[rough ? 1 : 0];
  constexpr int kMostPanels = 600;
  const Real log_start = density.log_density(t);
  Mask done = !(log_start > -700);
  for (int panel = 0; panel < kMostPanels && !all(done); ++panel) {
    const auto [slope, curvature] = density.bend(t);
    const Real length = select(done, 0, min(1 / (abs(slope) / 12 + sqrt(curvature) / 3), 1.7));
    const Real step = select(below, -length, length);
    Real last = 0;
    for (std::size_t i = 0; i < rule.nodes.size(); ++i) {
      const Real node = t + step * rule.nodes[i];
      last = density.log_density(node);
      add(node, rule.weights[i] * length * exp(last));
    }
    done = done | !(last > log_start - (rough ? 11 : 34));
    t += step;
  }
}

template <Density D>
TailValues marched_tails(const D& density, Real t, bool rough = false) {
  const Real slope = density.bend(t).slope;
  Real sum = 0;
  march(density, t, slope > 0, [&](Real /*node*/, Real mass) HWY_ATTR { sum += mass; }, rough);
  return from_tail(slope > 0, sum, exp(density.log_density(t)), slope);
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
