// With w half the deviance, v is logit w on a sphere and log w on a hyperboloid. In p dimensions the volume is
// area 2^(p-1) (w (1 - sign w))^(p/2) dv, over 1 + w on a hyperboloid, where area is that of the unit sphere in
// p-space.
#include "laws/radial.h"

#include "numerics/octave_table.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laws/radial.cc"
#include <hwy/foreach_target.h>

#include "laws/marching-inl.h"
#include "laws/quantile-inl.h"
#include "special/dispatch.h"
#include "special/scalar.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {
namespace {

// The density of v, as an offset from its mode.
struct RadialDensity {
  bool is_sphere;
  double power;       // of w
  double rest_power;  // of 1 - sign w
  Real concentration;
  Real mode;  // w there
  Real log_z = 0;

  HWY_INLINE RadialDensity(const Manifold& manifold, Real kappa)
      : is_sphere(manifold.is_sphere),
        power(static_cast<double>(manifold.dimension) / 2),
        rest_power(is_sphere ? power : power - 1),
        concentration(floored(kappa)) {
    // The root of the slope, a quadratic in w.
    const Real k = concentration;
    const Real half = is_sphere ? k + power : k - (power - 0.5);
    const Real root = is_sphere ? sqrt(k * k + power * power) : sqrt(half * half + 2 * k * power);
    mode = select(half > 0, power / (half + root), (root - half) / (2 * k));
  }

  HWY_INLINE Real sign() const { return is_sphere ? 1 : -1; }

  HWY_INLINE Real w_at(Real offset) const {
    const Real odds = mode * exp(offset);
    return is_sphere ? odds / (odds + (1 - mode)) : odds;
  }

  HWY_INLINE Real log_density(Real offset) const {
    const Real u = mode * expm1(offset) / (is_sphere ? 1 : 1 + mode);         // at least -1/2 on a sphere
    const Real rise = is_sphere ? (1 - mode) * u / (1 + u) : (1 + mode) * u;  // w - mode
    const Real ratio = is_sphere ? 1 + u : (1 + mode * exp(offset)) / (1 + mode);
    return power * offset + (is_sphere ? -2 * power : rest_power) * log_with_gap(u, ratio).log -
           2 * concentration * rise - log_z;
  }
  HWY_INLINE Bend bend(Real offset) const {
    const Real w = w_at(offset);
    if (is_sphere)
      return {power * (1 - 2 * w) - 2 * concentration * w * (1 - w), 2 * (power + concentration) * w * (1 - w)};
    return {power + rest_power * w / (1 + w) - 2 * concentration * w,
            std::abs(rest_power) * w / square(1 + w) + 2 * concentration * w};
  }
  TailValues operator()(Real offset, bool rough = false) const {
    if (power != 1) return marched_tails(*this, offset, rough);
    // In two dimensions w is exponential, and cut off at 1 on a sphere.
    const Real rate = -2 * concentration;
    const Real odds = mode * exp(offset);
    const Real w = w_at(offset);
    const Real whole = is_sphere ? expm1(rate) : -1;
    const Real rest = is_sphere ? expm1(rate * (1 - mode) / (odds + (1 - mode))) : -1;
    return {expm1(rate * w) / whole, exp(rate * w) * rest / whole, exp(log_density(offset)), bend(offset).slope};
  }

  // The log of exp(-concentration deviance) times the volume, at the mode.
  Real log_peak() const {
    const double log_area = power * std::log(4 * kPi) - log_gamma(power);
    return log_area + power * log(mode) + rest_power * log1p(-sign() * mode) - 2 * concentration * mode;
  }

  Real radius(Real offset) const {
    const Real root = sqrt(w_at(offset));
    return is_sphere ? 2 * atan2(sqrt(mode * exp(offset)), sqrt(1 - mode)) : 2 * asinh(root);
  }
  Real log_odds() const { return log(is_sphere ? mode / (1 - mode) : mode); }
};

class Radial final : public RadialLaw {
 public:
  explicit Radial(const Manifold& manifold)
      : manifold_(manifold),
        table_(
            [this](In concentrations, Out values) {
              for (Cursor at(concentrations.rows); at; ++at) {
                const auto [excess, odds] = integrated(at.load(concentrations[0]));
                at.store(values[0], excess);
                at.store(values[1], odds);
              }
            },
            true) {}

  const Manifold& manifold() const { return manifold_; }

  void normalise(In concentrations, Out columns) const override {
    table_.evaluate(concentrations, columns);
    const auto p = static_cast<double>(manifold_.dimension);
    for (Cursor at(concentrations.rows); at; ++at) {
      const Real k = floored(at.load(concentrations[0]));
      Real log_z = at.load(columns[0]);
      Real odds = at.load(columns[1]);
      if (const Mask missing = is_nan(log_z + odds); any(missing)) {
        // Past the table, two terms of Hankel's expansion are exact to rounding.
        const Mask large = k >= 0x1p28;
        const Real bend = manifold_.sign() * (p - 2) / (4 * k);
        const Real gap = p / (2 * k) * (1 - bend * (1 + manifold_.sign() / k));
        Member found{p / 2 * (kLogTurn - log(k) - bend * (1 + manifold_.sign() / (2 * k))),
                     manifold_.is_sphere ? gap / (1 - gap) : gap};
        // Before it, on a sphere, so are two terms of the power series. A mixture's far members lie there.
        const Mask flat = k < (manifold_.is_sphere ? 0x1p-12 : 0);
        const Real mean_cosine = k / (p + 1) * (1 - k * k / ((p + 1) * (p + 3)));
        found = {select(flat, log_area_ - k + k * k / (2 * (p + 1)), found.first),
                 select(flat, 1 / mean_cosine - 1, found.second)};
        if (const Mask known = large | flat; any(missing & !known)) {
          const Member other = integrated(k);
          found = {select(known, found.first, other.first), select(known, found.second, other.second)};
        }
        log_z = select(missing, found.first, log_z);
        odds = select(missing, found.second, odds);
      }
      const Real length = manifold_.is_sphere ? 1 / (1 + odds) : 1 + odds;
      at.store(columns[kLogZ], log_z);
      at.store(columns[kLength], length);
      at.store(columns[kGap], manifold_.is_sphere ? odds * length : odds);
    }
  }

  // The secant method on the log of the odds, which falls nearly as the log of the concentration rises.
  void concentration_for(In length_and_gap, double* concentrations) const override {
    const std::size_t rows = length_and_gap.rows;
    std::array<double, (kColumns + 2) * kBlockRows> cells;
    const Out now{cells.data(), rows};
    const Out before = now.from(kColumns);  // the last step, and the miss before it
    const auto odds_of = [&](Cursor at, In both) HWY_ATTR {
      return at.load(both[1]) / (manifold_.is_sphere ? floored(at.load(both[0])) : 1);
    };
    const auto p = static_cast<double>(manifold_.dimension);
    for (Cursor at(rows); at; ++at) at.store(concentrations, 0.7 * p / odds_of(at, length_and_gap));
    for (int steps = 0; steps < 7; ++steps) {
      normalise({concentrations, rows}, now);
      for (Cursor at(rows); at; ++at) {
        const Real miss = log(odds_of(at, now.from(kLength)) / odds_of(at, length_and_gap));
        Real step = miss;
        if (steps > 0) {
          const Real slope = at.load(before[0]) / (at.load(before[1]) - miss);
          step = select((slope > 0.5) & (slope < 2), slope * miss, miss);
        }
        at.store(before[0], step);
        at.store(before[1], miss);
        at.store(concentrations, at.load(concentrations) * exp(step));
      }
    }
  }

  std::function<void(Mixtures, double*)> caps(const IntervalOptions& options) const override {
    std::shared_ptr<OctaveTable> table;
    if (options.bulk) {
      table = std::make_shared<OctaveTable>([&](In concentrations, Out radii) {
        Scratch scratch(Mixtures::kColumns);
        const Out single = scratch.view(concentrations.rows);
        std::fill_n(single[0], single.rows, 1);
        std::copy_n(concentrations[0], single.rows, single[2]);
        solve({single, 1}, options.level, kSingleTolerance, radii[0]);
        std::copy_n(radii[0], single.rows, radii[1]);
      });
    }
    return [this, level = options.level, table](Mixtures mixtures, double* radii) {
      if (table && mixtures.members == 1) {
        Scratch scratch(2);
        const Out found = scratch.view(mixtures.block.rows);
        table->evaluate(mixtures.block.from(2), found);
        std::copy_n(found[0], found.rows, radii);
        if (std::none_of(radii, radii + found.rows, [](double x) { return std::isnan(x); })) return;
      }
      solve(mixtures, level,
            mixtures.members == 1 ? kSingleTolerance
            : table               ? kBulkTolerance
                                  : kMixtureTolerance,
            radii);
    };
  }

 private:
  // log Z, and the odds: gap / length on a sphere, and gap on a hyperboloid. The length is
  // concentration E[sine^2] / p, by parts, which keeps its digits where the law is nearly uniform.
  Member integrated(Real concentration) const {
    const RadialDensity density(manifold_, concentration);
    Real mass = 0;
    Real mean = 0;
    Real sine_squared = 0;
    for (const double side : {-1.0, 1.0}) {
      march(density, 0, Real(side) < 0, [&](Real offset, Real part) HWY_ATTR {
        const Real w = density.w_at(offset);
        mass += part;
        mean += part * w;
        sine_squared += 4 * part * w * (1 - w);
      });
    }
    const Real length = manifold_.is_sphere ? density.concentration * sine_squared / (2 * density.power) : mass;
    return {density.log_peak() + log(mass), 2 * mean / length};
  }

  void solve(Mixtures mixtures, double level, double tolerance, double* radii) const {
    const Target target = Target::beyond(level, false);
    const std::size_t rows = mixtures.block.rows;
    Scratch scratch(mixtures.members + kColumns);
    const Out log_z = scratch.view(rows);
    for (std::size_t j = 0; j < mixtures.members; ++j)
      normalise(mixtures.block.from(Mixtures::kColumns * j + 2), log_z.from(j));
    Buffer<Part<RadialDensity>> parts(mixtures.members);
    for (Cursor at(rows); at; ++at) {
      const Members members{mixtures, at};
      Real log_typical = 0;
      for (std::size_t j = 0; j < members.size(); ++j)
        log_typical += members.weight(j) * log(floored(members[j].second));
      const RadialDensity origin(manifold_, exp(log_typical));
      for (std::size_t j = 0; j < members.size(); ++j) {
        RadialDensity density(manifold_, members[j].second);
        density.log_z = at.load(log_z[j]) - density.log_peak();
        parts[j] = {members.weight(j), density.log_odds() - origin.log_odds(), density};
      }
      const Real width = 1 / sqrt(origin.bend(0).curvature + 0.5);
      const std::span<const Part<RadialDensity>> ready(parts.data(), parts.size());
      at.store(radii, origin.radius(solve_quantile<false>(ready, target, {0.9 * target.z * width, width}, tolerance)));
    }
  }

  Manifold manifold_;
  double half_coordinates_ = static_cast<double>(manifold_.dimension + 1) / 2;
  double log_area_ = std::log(2.0) + half_coordinates_ * std::log(kPi) - log_gamma(half_coordinates_);  // of a sphere
  OctaveTable table_;
};

std::shared_ptr<const RadialLaw> radial_law_on_target(const Manifold& manifold) {
  // The table takes milliseconds, and a program that fits many times uses few dimensions.
  thread_local std::shared_ptr<const Radial> last;
  if (!last || last->manifold() != manifold) last = std::make_shared<Radial>(manifold);
  return last;
}

}  // namespace
}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

CONJUGO_DISPATCH(std::shared_ptr<const RadialLaw>, radial_law, Manifold)
