// The conjugate analysis of a family, a point at a time. `self` says which family and base.
#include "bridge/functions.h"
#include "conjugo/conjugate.h"
#include "verbs/verb.h"

namespace conjugo {

Conjugate read(const Value& value, As<Conjugate> /*type*/) {
  const Record self = read(value, As<Record>());
  FamilyOptions options;
  if (field_named(self, "family").get<Record>() != nullptr) {
    options.own = field<OwnFamily>(self, "family");
  } else {
    options.family = field<std::string>(self, "family");
    options.own = family_in_file(options.family);
  }
  if (options.own) options.coordinates = options.own->domain.size();
  set(options.coordinates, self, "coordinates");
  set(options.base, self, "base");
  set(options.log_base, self, "log_base");
  return Conjugate(options);
}

// By name, or as a pair.
Term read(const Value& value, As<Term> /*type*/) {
  if (const auto* record = value.get<Record>())
    return {field<Point>(*record, "centre"), field<double>(*record, "strength")};
  const List pair = elements_of(value);
  if (pair.size() < 2 || (pair.size() > 2 && value.get<List>() == nullptr))
    throw Misread("must be a centre and a strength");
  return {read(pair[0], As<Point>()), read(pair[1], As<double>())};
}

namespace {

using Self = const Conjugate&;
using At = const Point&;
using GivenLaw = const Term&;

Record record_of(const Term& term, Record more = {}) {
  more.insert(more.begin(), {{"centre", point_value(term.centre)}, {"strength", term.strength}});
  return more;
}

Record record_of(const NonConjugate& found) {
  return {{"log_prior", callable_of(found.log_prior)},
          {"log_posterior", callable_of(found.log_posterior)},
          {"state", Array(found.state)},
          {"prior_is_proper", found.prior_is_proper}};
}

Record risks(Self self, GivenLaw posterior, At estimate) {
  Record by_loss;
  const auto found = self.risks(posterior, {estimate});
  for (const Risk& risk : found.at(0))
    by_loss.push_back({risk.loss, Record{{"of_mode", risk.of_mode}, {"gap", risk.gap}}});
  return by_loss;
}

Record glm_identity(Self self, const std::vector<Term>& data, const std::vector<Point>& fitted,
                    const std::vector<Point>& other) {
  if (fitted.size() != data.size() || other.size() != data.size())
    throw InputError("data, fitted and other must be of one length.");
  const GlmIdentity parts = self.glm_identity(data, fitted, other);
  return {{"total", parts.total},
          {"to_fitted", parts.to_fitted},
          {"between", parts.between},
          {"remainder", parts.remainder}};
}

void add_dual_structure(Functions& functions) {
  functions.add("conjugate.has_dual", "self", +[](Self self) { return self.has_dual(); });
  functions.add("conjugate.h", "self x", +[](Self self, At x) { return Array(self.h(x)); });
  functions.add("conjugate.f", "self mu", +[](Self self, At mu) { return Array(self.f(mu)); });
  functions.add("conjugate.deviance", "self x mu", +[](Self self, At x, At mu) { return self.deviance(x, mu); });
  functions.add(
      "conjugate.dual", "self mu", +[](Self self, At mu) {
        const Dual dual = self.dual(mu);
        return Record{
            {"eta", point_value(dual.eta)}, {"theta", point_value(dual.theta)}, {"psi", dual.psi}, {"phi", dual.phi}};
      });
  functions.add(
      "conjugate.psi_hessian", "self mu",
      +[](Self self, At mu) { return Matrix{{self.psi_hessian(mu), self.dual(mu).eta.size()}}; });
  functions.add(
      "conjugate.dual_loss", "self first second",
      +[](Self self, At first, At second) { return self.loss(first, second); });
  functions.add(
      "conjugate.three_point", "self first second third",
      +[](Self self, At first, At second, At third) { return self.three_point(first, second, third); });
  functions.add(
      "conjugate.mean_length", "self mu precision",
      +[](Self self, At mu, double precision) { return self.mean_length(mu, precision); });
  functions.add(
      "conjugate.sampling_divergence", "self first second precision",
      +[](Self self, At first, At second, double precision) { return self.divergence(first, second, precision); });
  functions.add("conjugate.glm_identity", "self data fitted other", glm_identity);
}

void add_conjugate_laws(Functions& functions) {
  functions.add(
      "conjugate.update", "self terms", +[](Self self, const std::vector<Term>& terms) {
        const Posterior posterior = self.update(terms);
        return record_of(posterior, {{"residual", posterior.residual}});
      });
  functions.add(
      "conjugate.log_normaliser", "self law", +[](Self self, GivenLaw law) { return self.log_normaliser(law); });
  functions.add("conjugate.mean", "self law", +[](Self self, GivenLaw law) { return point_value(self.mean(law)); });
  functions.add(
      "conjugate.mean_of", "self law statistic",
      +[](Self self, GivenLaw law, const Function& statistic) { return self.mean_of(law, statistic); });
  functions.add(
      "conjugate.mean_deviance", "self law x",
      +[](Self self, GivenLaw law, At x) { return self.mean_deviance(law, x); });
  functions.add(
      "conjugate.radius", "self law level",
      +[](Self self, GivenLaw law, double level) { return self.radius(law, level); });
  functions.add(
      "conjugate.divergence", "self first second",
      +[](Self self, GivenLaw first, GivenLaw second) { return self.divergence(first, second); });
  functions.add("conjugate.losses", "self", +[](Self self) { return list_of(self.losses()); });
  functions.add(
      "conjugate.loss", "self name mu estimate",
      +[](Self self, const std::string& name, At mu, At estimate) { return self.loss(name, mu, estimate); });
  functions.add("conjugate.risks", "self posterior estimate", risks);
  functions.add(
      "conjugate.information", "self prior data",
      +[](Self self, GivenLaw prior, GivenLaw data) { return self.information(prior, data); });
}

void add_other_densities(Functions& functions) {
  functions.add(
      "conjugate.density_divergence", "self log_density law",
      +[](Self self, const Function& log_density, GivenLaw law) { return self.divergence(log_density, law); });
  functions.add(
      "conjugate.project", "self log_density", +[](Self self, const Function& log_density) {
        const Projection nearest = self.project(log_density);
        return record_of(nearest, {{"divergence", nearest.divergence}});
      });
  functions.add(
      "conjugate.multiplied", "self prior data functions size",
      +[](Self self, GivenLaw prior, GivenLaw data, const std::vector<Function>& four, double size) {
        if (four.size() != 4) throw InputError("there must be four functions.");
        return record_of(self.multiplied(prior, data, {four[0], four[1], four[2], four[3]}, size));
      });
  functions.add(
      "conjugate.tilted", "self prior data tilt size",
      +[](Self self, GivenLaw prior, GivenLaw data, const Function& tilt, double size) {
        return record_of(self.tilted(prior, data, tilt, size));
      });
}

}  // namespace

void add_conjugate_functions(Functions& functions) {
  add_dual_structure(functions);
  add_conjugate_laws(functions);
  add_other_densities(functions);
}

}  // namespace conjugo
