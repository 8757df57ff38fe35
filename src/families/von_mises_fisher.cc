// x has a density proportional to exp(precision x . mu) on the unit sphere, and mu the same law with the centre and
// strength. A value is a vector, whose length is ignored; or, with units, a longitude and a latitude.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/constants.h"
#include "families/manifold.h"

namespace conjugo {
namespace {

class Sphere : public ManifoldFamily {
 public:
  Sphere(std::size_t coordinates, std::size_t value_columns) : ManifoldFamily({true, coordinates - 1}, value_columns) {}

  const FamilyInfo& info() const final {
    static const FamilyInfo kInfo{.name = "von-mises-fisher",
                                  .data = "directions in space, and embeddings of any dimension",
                                  .prior = "von Mises-Fisher",
                                  .bases = {{"volume"}},
                                  .usual_prior = kCentreAndConcentration,
                                  .link = Link::kSphere};
    return kInfo;
  }

 private:
  std::string_view place(std::span<const double> values, std::span<double> point) const override {
    const double length = std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0));
    if (!(length > 1 / kLargestNumber)) return "a vector of zeros has no direction";
    // Two angles would pass for a vector in the plane.
    if (values.size() == 2 && std::abs(length - 1) > 0.02)
      return "two columns must be a unit vector, or two angles with --units";
    std::ranges::transform(values, point.begin(), [length](double x) { return x / length; });
    return {};
  }
};

class SphereOfAngles final : public Sphere {
 public:
  explicit SphereOfAngles(double turn) : Sphere(3, 2), turn_(turn) {}

 private:
  double radius_unit() const override { return turn_ / kTurn; }

  std::string_view place(std::span<const double> values, std::span<double> point) const override {
    if (std::abs(values[1]) > turn_ / 4 * (1 + 1e-4))
      return "the second angle is a latitude, within a quarter turn of 0";
    const double longitude = (values[0] - turn_ * std::floor(values[0] / turn_)) / radius_unit();
    const double latitude = values[1] / radius_unit();
    std::ranges::copy(std::array{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                                 std::sin(latitude)},
                      point.begin());
    return {};
  }

  void values_of(std::span<const double> point, std::span<double> values) const override {
    values[0] = std::fmod(std::atan2(point[1], point[0]) * radius_unit() + turn_, turn_);
    values[1] = std::atan2(point[2], std::hypot(point[0], point[1])) * radius_unit();
  }

  double turn_;
};

}  // namespace

std::unique_ptr<Family> von_mises_fisher_family(const FamilySpec& spec) {
  if (spec.turn > 0) return std::make_unique<SphereOfAngles>(spec.turn);
  const std::size_t coordinates = std::max<std::size_t>(spec.value_columns, 2);
  return std::make_unique<Sphere>(coordinates, coordinates);
}

}  // namespace conjugo
