#include "cluster/wire.h"

namespace conjugo {

// Each is found by the type of its argument, which an unnamed namespace would hide.
// NOLINTBEGIN(misc-use-internal-linkage)
void fields(Archive& archive, Matrix& matrix) {
  const auto rows = static_cast<Index>(archive.count(matrix.rows()));
  const auto columns = static_cast<Index>(archive.count(matrix.cols()));
  if (archive.is_reading()) matrix.resize(rows, columns);
  archive.cells(matrix.data(), matrix.size());
}

void fields(Archive& archive, Range& x) { archive(x.lower, x.upper); }
void fields(Archive& archive, Prior& x) { archive(x.centre, x.strength, x.precision, x.spread); }
void fields(Archive& archive, PriorNode& x) { archive(x.prior, x.weight); }
void fields(Archive& archive, Component& x) { archive(x.weight, x.centre, x.strength, x.spread); }
void fields(Archive& archive, Survey& x) {
  archive(x.total_size, x.log_base, x.residual, x.sum_log_size, x.groups, x.rows, x.least_size, x.greatest_size);
}
void fields(Archive& archive, Tally& x) { archive(x.count, x.mean, x.squares, x.range, x.missing, x.by_level); }
void fields(Archive& archive, Covariate& x) { archive(x.name, x.levels, x.shares, x.mean, x.scale, x.range); }
void fields(Archive& archive, Covariates& x) { archive(x.columns); }
void fields(Archive& archive, Structure& x) { archive(x.covariates, x.size_trend, x.bends, x.components); }
void fields(Archive& archive, SphereRegression& x) {
  archive(x.regressors.covariates, x.coefficients, x.covariance, x.widens);
}
void fields(Archive& archive, Learned& x) {
  archive(x.status, x.mode, x.log_marginal, x.members, x.plug_in, x.adm_information, x.structure, x.mixture,
          x.component_of_member, x.trend_gain, x.mixture_gain);
}
void fields(Archive& archive, Preparation& x) {
  archive(x.variances, x.dispersion, x.spreads, x.sphere, x.studentised, x.covariates, x.log_size, x.mixture, x.part);
}
void fields(Archive& archive, Question& x) {
  archive(x.kind, x.preparation, x.prior, x.structure, x.known_precision, x.mixture, x.sphere, x.count, x.seed);
}
void fields(Archive& archive, Layout& x) { archive(x.first_groups, x.first_rows, x.least_residual); }
void fields(Archive& archive, Histogram& x) { archive(x.conclusion, x.first, x.width); }
// NOLINTEND(misc-use-internal-linkage)

void fields(Archive& archive, Census& census) {
  archive(census.groups, census.rows, census.least_residual, census.levels, census.tallies, census.notices);
}
void fields(Archive& archive, Conclusion& conclusion) {
  archive(conclusion.layout, conclusion.dispersion, conclusion.spreads, conclusion.sphere, conclusion.covariates,
          conclusion.learned, conclusion.survey, conclusion.cut, conclusion.ties);
}
void fields(Archive& archive, Request& request) { archive(request.layout, request.question, request.histogram); }
void fields(Archive& archive, ShardNumbers& numbers) { archive(numbers.snapshot, numbers.notices); }

}  // namespace conjugo
