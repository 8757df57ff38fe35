// What the families on the circle and the hyperbola share. A state has a size, a centre, and a length: the strength
// with which the group's rows point to that centre.
#if defined(CONJUGO_FAMILIES_CURVED_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_FAMILIES_CURVED_INL_H_
#undef CONJUGO_FAMILIES_CURVED_INL_H_
#else
#define CONJUGO_FAMILIES_CURVED_INL_H_
#endif

#include "families/scalar-inl.h"
#include "laws/geometry-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

// The residual of two terms of lengths a and b whose centres are this deviance apart, and whose sum has that length.
HWY_INLINE Real curved_residual(Real a, Real b, Real deviance, Real length) {
  return 2 * a * b * deviance / max(length + a + b, kTiny);
}

// With H the posterior state, the marginal is a function of its length alone. So the second derivatives are those along
// H and across it, and each coordinate moves H by some amount in either direction. `sine` and `deviance` are those of
// the gap from the prior's centre to the group's.
template <class G>
HWY_INLINE Terms curved_terms(Real strength, const Smooth& prior_z, Real length, Real sine, Real deviance) {
  const Real total = max(G::combined(strength, length, sine, deviance), 1e-100);
  const Real inverse = 1 / total;
  const auto [posterior_z, ratio] = G::bessel(total);
  const Real cosine = 1 - G::kSign * deviance;
  const Real prior_share = strength * inverse;
  const Real data_share = length * inverse;

  // The gaps from the prior's centre and from the group's to the posterior's.
  const Real prior_sine = data_share * sine;
  const Real prior_cosine = prior_share + data_share * cosine;
  const Real data_sine = prior_share * sine;
  const Real data_cosine = data_share + prior_share * cosine;
  const Real prior_deviance = select(prior_cosine > 0, square(prior_sine) / (1 + prior_cosine), 1 - prior_cosine);
  const Real data_deviance = select(data_cosine > 0, square(data_sine) / (1 + data_cosine), 1 - data_cosine);

  const Real along_s = prior_share * prior_cosine;
  const Real along_t = data_share * data_cosine;
  const Real across = prior_share * prior_sine;  // s moves H by minus this, and t by plus this
  const Real along_u = G::kSign * across;
  const Real radial = posterior_z.second;
  const Real tangential = ratio * total;

  Terms terms{};
  terms.value = posterior_z.value - prior_z.value - curved_residual(strength, length, deviance, total);
  terms.s = prior_share * posterior_z.first - prior_z.first - strength * ratio * prior_deviance;
  terms.t = data_share * posterior_z.first - length * ratio * data_deviance;
  terms.u = tangential * across;
  terms.ss = terms.s - prior_z.second + radial * along_s * along_s + tangential * across * across;
  terms.st = radial * along_s * along_t - tangential * across * across;
  terms.tt = terms.t + radial * along_t * along_t + tangential * across * across;
  terms.su = radial * along_s * along_u + terms.u * along_t;
  terms.tu = radial * along_t * along_u + terms.u * along_s;
  terms.uu = radial * along_u * along_u - tangential * along_s * along_t;
  return terms;
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
