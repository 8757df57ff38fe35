#include "analysis/sampler.h"

#include <cmath>

#include "distributions/evaluate.h"

namespace conjugo {
namespace {

// One draw from each row's conjugate law.
void draw_conjugate(const ScalarFamily& family, const Law& law, In priors, Random& random, double* values) {
  Scratch scratch(family.shape().state + Mixtures::kColumns + 1);
  const Out work = scratch.view(priors.rows);
  const Out empty = work.from(Mixtures::kColumns + 1);
  std::fill_n(empty[0], family.shape().state * kBlockRows, 0);
  std::fill_n(work[0], work.rows, 1);
  family.row_posteriors({priors}, empty, work.from(1));
  std::generate_n(work[Mixtures::kColumns], work.rows, [&] { return random.uniform(); });
  law.quantiles({work}, work[Mixtures::kColumns], false, values);
}

// Draws of a family's parameter, and of its rows.
class Sampler {
 public:
  explicit Sampler(const WholeFit& fit) : fit_(fit), family_(*fit.design.family), width_(family_.shape().value) {
    if (family_.scalar() != nullptr) {
      conjugate_ = family_.info().posterior_law({});
      if (!family_.info().curved()) rows_.emplace(fit.design.family);
      return;
    }
    vectors_.emplace(family_, fit.learned.mode.centre.size());
  }

  double precision_near(double wanted) const { return rows_ ? rows_->whole(wanted) : std::round(wanted); }

  void truths(std::size_t block, Random& random, Out values) const {
    const Learned& learned = fit_.learned;
    if (vectors_) return vector_truths(*vectors_, random, values);
    BlockPriors priors(*family_.scalar(), learned.structure);
    priors.set(learned.mode, block_of(fit_.groups.design, block, values.rows));
    const std::vector<PriorNode> parts = learned.structure.components_of(learned.mode);
    std::array<std::size_t, kBlockRows> picked;
    std::generate_n(picked.begin(), values.rows,
                    [&] { return pick(parts.size(), random, [&](std::size_t c) { return parts[c].weight; }); });
    for (std::size_t c = 0; c < parts.size(); ++c) {
      BlockColumn drawn;
      draw_conjugate(*family_.scalar(), *conjugate_, priors.of(c), random, drawn.data());
      for (std::size_t i = 0; i < values.rows; ++i) values[0][i] = picked[i] == c ? drawn[i] : values[0][i];
    }
  }

  // Each row's value about its point, with its precision.
  void values(In points, const double* precisions, Random& random, Out values) {
    if (vectors_) return vectors_->draw_rows(points, precisions, random, values);
    if (rows_) {
      for (std::size_t i = 0; i < points.rows; ++i) rows_->set(i, points[0][i], kLimitShape, precisions[i]);
      return draw(rows_->law(), rows_->first(points.rows), random, values);
    }
    // On a circle or a hyperbola, a row has the conjugate law.
    Scratch scratch(RowPriors::kColumns);
    const Out laws = scratch.view(points.rows);
    for (std::size_t i = 0; i < points.rows; ++i) {
      laws[RowPriors::kCentre][i] = family_.link({points[0] + i, 1})[0];
      laws[RowPriors::kLogStrength][i] = std::log(precisions[i]);
      laws[RowPriors::kPrecision][i] = 1;
    }
    draw_conjugate(*family_.scalar(), *conjugate_, laws, random, values[0]);
  }

 private:
  void vector_truths(const VectorLaws& laws, Random& random, Out values) const {
    std::vector<PriorNode> parts = fit_.learned.mixture;
    if (parts.empty()) parts.emplace_back(fit_.learned.mode, 1);
    Scratch scratch(width_ + 1);
    const Out centres = scratch.view(values.rows);
    for (std::size_t i = 0; i < values.rows; ++i) {
      const Prior& prior = parts[pick(parts.size(), random, [&](std::size_t c) { return parts[c].weight; })].prior;
      const Point centre = family_.unlink(prior.centre);
      for (std::size_t j = 0; j < width_; ++j) centres[j][i] = centre[j];
      centres[width_][i] = prior.strength;
    }
    laws.draw_points(centres, centres[width_], random, values);
  }

  const WholeFit& fit_;
  const Family& family_;
  std::size_t width_;
  std::unique_ptr<Law> conjugate_;
  std::optional<RowLaw> rows_;
  std::optional<VectorLaws> vectors_;
};

}  // namespace

VectorLaws::VectorLaws(const Family& family, std::size_t coordinates) : family_(family) {
  const Link link = family.info().link;
  conjugate_ = law_named(link == Link::kSimplex  ? "Dirichlet"
                         : link == Link::kSphere ? "VonMisesFisher"
                                                 : "Hyperboloid")
                   .in_dimension(coordinates);
  rows_ = link == Link::kSimplex ? law_named("Multinomial").in_dimension(coordinates) : conjugate_;
}

// A law has the point as a vector, and the precision as a number or as that vector's length.
void VectorLaws::draw_from(const LawDefinition& law, In points, const double* precisions, Random& random,
                           Out values) const {
  const std::size_t width = family_.shape().value;
  Scratch scratch(law.columns() + law.width);
  const Out work = scratch.view(points.rows);
  const std::size_t first = law.parameters[0].is_vector ? 0 : 1;
  Point point(width);
  for (std::size_t i = 0; i < points.rows; ++i) {
    for (std::size_t j = 0; j < width; ++j) point[j] = points[j][i];
    const Point placed = family_.link(point);
    for (std::size_t j = 0; j < law.width; ++j)
      work[first + j][i] = placed[j] * (law.columns() == law.width ? precisions[i] : 1);
    if (law.columns() > law.width) work[first == 0 ? law.width : 0][i] = precisions[i];
  }
  const Out drawn = work.from(law.columns());
  draw(law, {work}, random, drawn);
  for (std::size_t i = 0; i < points.rows; ++i) {
    Point own(law.width);
    for (std::size_t j = 0; j < law.width; ++j) own[j] = drawn[j][i];
    if (family_.info().has_radius()) own = family_.unlink(own);
    for (std::size_t j = 0; j < width; ++j) values[j][i] = own[j];
  }
}

Simulated draw_table(const WholeFit& fit, const std::function<Plan(std::size_t)>& plan_of, Random& random) {
  const Family& family = *fit.design.family;
  const auto [width, state] = family.shape();
  const std::size_t count = fit.table->states.rows();
  Simulated drawn{fit.design, nullptr, Blocks(width, count)};
  Sampler sampler(fit);
  for (std::size_t b = 0; b < drawn.truths.blocks(); ++b) sampler.truths(b, random, drawn.truths.block(b));

  std::vector<double> records(count * (state + kLedgerWidth));
  Scratch scratch(kValueColumn + 2 * width + state + 2);
  std::array<double*, kBlockRows> into;
  std::size_t used = 0;
  const auto flush = [&] {
    const Out rows = scratch.view(std::exchange(used, 0));
    const Out points = rows.from(kValueColumn + width);
    const Out lifted = points.from(width + 1);
    sampler.values(points, points[width], random, rows.from(kValueColumn));
    family.lift(rows, true, lifted.from(1), lifted[0]);
    family.absorb(lifted.from(1), lifted[0], into.data());
  };
  for (std::size_t group = 0; group < count; ++group) {
    Plan plan = plan_of(group);
    if (family.info().counts) plan.precision = plan.lifted = sampler.precision_near(plan.lifted);
    for (int row = 0; row < plan.rows && plan.precision > 0; ++row) {
      const Out rows = scratch.view(kBlockRows);
      rows[kPrecisionColumn][used] = plan.lifted;
      rows[kWeightColumn][used] = 1;
      for (std::size_t j = 0; j < width; ++j) rows[kValueColumn + width + j][used] = drawn.truths.at(group, j);
      rows[kValueColumn + 2 * width][used] = plan.precision;
      into[used++] = &records[group * (state + kLedgerWidth)];
      if (used == kBlockRows) flush();
    }
  }
  if (used > 0) flush();

  const auto table = std::make_shared<GroupTable>(Blocks(state, count), Blocks(kLedgerWidth, count));
  for (std::size_t group = 0; group < count; ++group) {
    const double* const record = &records[group * (state + kLedgerWidth)];
    for (std::size_t j = 0; j < state; ++j) table->states.at(group, j) = record[j];
    for (std::size_t j = 0; j < kLedgerWidth; ++j) table->ledger.at(group, j) = record[state + j];
    table->ledger.at(group, kRowsColumn) = std::max(record[state + kRowsColumn], 1.0);
  }
  drawn.table = table;
  return drawn;
}

}  // namespace conjugo
