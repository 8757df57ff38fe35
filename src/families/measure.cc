#include "families/measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "conjugo/error.h"
#include "core/constants.h"
#include "core/text.h"

namespace conjugo {
namespace {

// Why a family lacks a base.
struct Absent {
  std::string why;
};

double theta_at(const Maps& maps, double x) {
  const Point h = maps.h_at({&x, 1});
  return h[0] / h[1];
}

double eta_at(const Maps& maps, double x) { return -maps.f_at({&x, 1})[0]; }

double theta_slope(const Maps& maps, double x) { return maps.metric(x) / (maps.h_at({&x, 1})[1] * maps.eta_slope(x)); }

// Over the whole range, and not only where the probes lie.
bool keeps_one_sign(const Maps& maps, double (*function)(const Maps&, double)) {
  const RangeMap chart(maps.range);
  Point points = probes_of(maps.range);
  for (const double share : {0.03, 0.1, 1.0}) {
    for (const double direction : {-1.0, 1.0}) points.push_back(chart.at(share * chart.limit(direction)));
  }
  const auto has_sign = [&](double sign) {
    return std::ranges::any_of(points, [&](double x) { return sign * function(maps, x) > 0; });
  };
  return !(has_sign(1) && has_sign(-1));
}

// The integral of exp(-strength loss(c, mu)) must not depend on c. The loss is d, over the last of h(c) if `scaled`.
void require_even_normaliser(const Family& family, const Maps& maps, const Measure& candidate, bool scaled) {
  const RangeMap chart(maps.range);
  const auto inside = [&](double x, double t) {
    return maps.range.contains(0.5) && maps.range.contains(3) ? x : chart.at(t);
  };
  const std::array centres{inside(0.5, -0.4), inside(3, 1.1)};
  for (const double strength : {2.0, 7.0}) {
    std::array<double, 2> log_z{};
    std::ranges::transform(centres, log_z.begin(), [&](double c) {
      return conjugate_density(family, candidate, c, strength / (scaled ? maps.h_at({&c, 1})[1] : 1)).log_mass();
    });
    if (std::abs(log_z[0] - log_z[1]) < 1e-7) continue;
    throw Absent{
        fmt::format("its normaliser would have to be the same for every centre, and at strength {} the only candidate "
                    "gives {:.10g} "
                    "for the centre {:.4g} and {:.10g} for {:.4g}",
                    strength, std::exp(log_z[0]), centres[0], std::exp(log_z[1]), centres[1])};
  }
}

// A base that is flat in xi has the density |d xi / d mu|.
Function density_named(const Maps& maps, const std::string& name) {
  if (name == "mu") return [](double /*x*/) { return 1.0; };
  if (name == "volume") return [maps](double x) { return std::sqrt(maps.metric(x)); };
  if (name == "log-mu") {
    if (maps.range.lower < 0 || maps.periodic) throw Absent{"mu is not always above 0, so it has no log"};
    return [](double x) { return 1 / x; };
  }
  if (name == "mean" || name == "eta") return maps.eta_slope;
  if (name == "psi") {
    if (!keeps_one_sign(maps, theta_at)) throw Absent{"theta changes sign, so psi is not monotone"};
    return swapped(maps).eta_slope;
  }
  if (!keeps_one_sign(maps, eta_at))
    throw Absent{fmt::format("eta changes sign, so {} is not monotone", name == "phi" ? "phi" : "log |eta|")};
  if (name == "phi") return [maps](double x) { return std::abs(eta_at(maps, x)) * theta_slope(maps, x); };
  return [maps](double x) { return maps.eta_slope(x) / std::abs(eta_at(maps, x)); };
}

Measure of_many_coordinates(const Family& family, Measure measure) {
  const Link link = family.info().link;
  if (measure.closed || (measure.name == "mean" && link == Link::kHyperboloid)) return measure;
  if (family.info().own)
    throw Absent{"in more than one dimension only the mode and strength are given, and no base changes those"};
  if (measure.name == "canonical") throw Absent{"no measure gives every centre the same normaliser"};
  if (measure.name == "volume") throw Absent{"no motion carries one centre to another, so it has no invariant measure"};
  throw Absent{"that is a base for a parameter of one coordinate"};
}

Measure named_measure(const Family& family, const std::string& name) {
  const std::vector<Base>& bases = family.info().bases;
  const Maps& maps = family.maps();
  Measure measure{.name = name, .is_swapped = name.starts_with("swapped")};
  const std::string_view listed = name == "eta" ? "mean" : name == "swapped" ? "psi" : std::string_view(name);
  if (const auto found = std::ranges::find(bases, listed, &Base::name); found != bases.end()) measure.closed = *found;
  if (name == bases[0].name && family.info().own) {
    if (maps.log_base) return measure_from(family, name, maps.log_base);
    measure.log_density = [](double /*x*/) { return 0.0; };
    return measure;
  }
  if (!maps.has_dual && name != "volume" && name != "mu" && name != "log-mu") {
    throw Absent{
        "that is defined by the dual coordinates, which a circle, a sphere, or any family that meets only "
        "condition C.4' does not have"};
  }
  if (!maps.metric) return of_many_coordinates(family, measure);
  if (measure.is_swapped && !(keeps_one_sign(maps, theta_at) && theta_at(maps, RangeMap(maps.range).at(0)) > 0))
    throw Absent{"the swapped chart needs a theta that is always above 0"};

  const Maps chart = measure.is_swapped ? swapped(maps) : maps;
  const bool canonical = name.ends_with("canonical");
  if (canonical) {
    measure.log_density = canonical_candidate(chart).log_density;
  } else {
    measure.log_density = [density = density_named(chart, measure.is_swapped ? "mean" : name)](double x) {
      return std::log(density(x));
    };
  }
  if (measure.closed) return measure;
  if (canonical || name == "volume") require_even_normaliser(family, chart, measure, canonical);
  for (const Base& base : bases) {
    if (same_measure(measure, named_measure(family, base.name), maps.range)) measure.closed = base;
  }
  return measure;
}

BatchFunction deviance_with(const Family& family, double fixed, std::size_t fixed_column) {
  return [&family, fixed, fixed_column](std::span<const double> points, std::span<double> values) {
    std::array<double, 3 * kBlockRows> cells;
    const Out block{cells.data(), points.size()};
    std::fill_n(block[fixed_column], block.rows, fixed);
    std::ranges::copy(points, block[1 - fixed_column]);
    family.deviances(block, block.from(1), block[2]);
    std::copy_n(block[2], block.rows, values.begin());
  };
}

}  // namespace

std::vector<std::string> base_names() {
  return {"mean",   "canonical", "volume", "swapped", "swapped-canonical", "eta", "mu",
          "log-mu", "psi",       "phi",    "log-eta"};
}

Measure measure_of(const Family& family, const std::string& text, double unit) {
  const FamilyInfo& info = family.info();
  std::vector<std::string> names = base_names();
  if (info.own) names.push_back(info.bases[0].name);
  const bool is_word =
      text != "x" && std::ranges::all_of(text, [](char c) { return std::isalpha(c) != 0 || c == '-' || c == '_'; });
  try {
    if (is_word)
      return named_measure(family, text.empty() ? info.bases[0].name : names[choose(text, names, "there is no base")]);
    if (!family.maps().metric) return of_many_coordinates(family, {text});
    return measure_from(
        family, text, [density = log_of_formula(text), unit](double x) { return density(x * unit) + std::log(unit); });
  } catch (const Absent& absent) {
    throw InputError(fmt::format("the {} family has no base {}: {}.", info.name, quote(text), absent.why));
  }
}

Measure measure_from(const Family& family, std::string name, Function log_density) {
  if (!family.maps().metric) throw InputError("a base can be a density only for a parameter of one coordinate.");
  std::vector<Peak> peaks = scan_for_peaks(in_batches(log_density), family.maps().range);
  return {.name = std::move(name), .log_density = std::move(log_density), .peaks = std::move(peaks)};
}

std::optional<Measure> measure_if_any(const Family& family, const std::string& name) {
  try {
    return named_measure(family, name);
  } catch (const Absent&) {
    return std::nullopt;
  }
}

// The root of psi's Hessian, times d eta.
Measure canonical_candidate(const Maps& maps) {
  return {.name = "canonical",
          .log_density = [maps](double x) { return std::log(maps.metric(x) / maps.h_at({&x, 1})[1]) / 2; }};
}

bool same_measure(const Measure& a, const Measure& b, Range range) {
  const double middle = RangeMap(range).at(0);
  const double factor = a.log_density(middle) - b.log_density(middle);
  return std::ranges::all_of(probes_of(range), [&](double x) {
    const double gap = a.log_density(x) - b.log_density(x) - factor;
    return std::abs(gap) < (std::abs(x - middle) < 3 ? 1e-7 : 1e-2);
  });
}

BatchFunction deviance_from(const Family& family, double x) { return deviance_with(family, x, 0); }
BatchFunction deviance_to(const Family& family, double mu) { return deviance_with(family, mu, 1); }

Density conjugate_density(const Family& family, const Measure& base, double centre, double strength, double tolerance,
                          std::optional<double> middle) {
  const Maps& maps = family.maps();
  if (strength == 0 || std::isnan(centre)) {
    centre = RangeMap(maps.range).at(0);
    strength = 0;
  }
  Range range = maps.range;
  std::vector<Peak> peaks = base.peaks;
  peaks.push_back({centre, 1 / std::sqrt(strength * maps.metric(centre))});
  if (maps.periodic) {
    const double period = range.upper - range.lower;
    const double about = middle.value_or(centre);
    range = {about - period / 2, about + period / 2};
    for (Peak& peak : peaks)
      peak = {about + 0.999999 * std::remainder(peak.x - about, period), std::min(peak.width, period / 6)};
  }
  const auto log_density = [&maps, &base, strength, deviance = deviance_from(family, centre)](
                               std::span<const double> mu, std::span<double> values) {
    deviance(mu, values);
    for (std::size_t i = 0; i < mu.size(); ++i)
      values[i] = base.log_density(maps.wrapped(mu[i])) - (strength != 0 ? strength * values[i] : 0);
  };
  return {log_density, range, std::move(peaks), tolerance};
}

Point probes_of(Range range) {
  const RangeMap chart(range);
  Point points;
  for (int i = -12; i <= 12; ++i) points.push_back(chart.at(i * (chart.is_line() ? 0.2 : 0.35)));
  return points;
}

}  // namespace conjugo
