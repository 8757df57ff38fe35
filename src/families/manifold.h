// What the families on spheres and hyperboloids share, in any dimension.
#pragma once

#include <mutex>

#include "families/manifold_meetings.h"

namespace conjugo {

class ManifoldFamily : public VectorFamily {
 public:
  ManifoldFamily(Manifold manifold, std::size_t value_columns);

  const Maps& maps() const final { return maps_; }
  Shape shape() const final { return {values_, kCentre + coordinates_}; }
  bool can_estimate_precision() const final { return true; }

  std::optional<RowError> first_invalid(In rows) const final;
  void lift(In rows, bool common_precision, Out states, double* log_base) const final;
  void absorb(In states, const double* log_base, double* const* records) const final;
  void pool(In states, std::span<double> total) const final;
  Pooled pooled(std::span<const double> total) const final;
  void raw(In states, Out estimates) const final;

  void add_precision_terms(double precision, double total_weight, Sums sums) const final;
  void log_marginals(const Prior& prior, In states, double* values) const final;
  std::size_t centre_sums() const final { return kPull + coordinates_; }
  void add_centre_sums(const Prior& prior, In states, const double* copies, std::span<double> sums) const final;
  CentreStep step_centre(Prior& prior, std::span<const double> sums, bool integrate) const final;
  Estimator estimator(const IntervalOptions& options) const final;

  std::vector<double> link(std::span<const double> centre) const final;
  std::vector<double> unlink(std::span<const double> centre) const final;

 protected:
  // Between the user's values and a point. `place` gives the rule that the values break, if any.
  virtual std::string_view place(std::span<const double> values, std::span<double> point) const;
  virtual void values_of(std::span<const double> point, std::span<double> values) const;
  virtual double radius_unit() const { return 1; }

 private:
  using enum manifold::StateColumn;
  using enum manifold::Sum;
  using Spread = manifold::Spread;

  const RadialLaw& law() const;
  Spread spread_at(double concentration) const;
  Spread centre_law(const Prior& prior) const;
  double deviance(std::span<const double> a, std::span<const double> b) const;
  double add(double& length, std::span<double> centre, double other_length, std::span<const double> other) const;
  double add_state(std::span<double> total, In states, std::size_t row, std::span<double> scratch) const;
  manifold::Meetings compare(const Prior& prior, In states, const double* copies = nullptr,
                             std::span<double> sums = {}) const;
  void estimate(std::span<const MemberNodes> members, In shares, In states, EstimateColumns out, Out mixtures) const;

  Manifold manifold_;
  std::size_t values_;
  std::size_t coordinates_;
  Maps maps_;
  mutable std::once_flag tabulated_;
  mutable std::shared_ptr<const RadialLaw> law_;
};

}  // namespace conjugo
