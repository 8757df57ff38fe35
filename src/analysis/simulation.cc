#include "analysis/simulation.h"

#include <cmath>
#include <ranges>

#include "distributions/catalogue.h"
#include "distributions/evaluate.h"
#include "fit/extremes.h"

namespace conjugo {
namespace {

// More rows than this add nothing to what a group says about the precision.
constexpr double kMostRows = 400;

bool has_length(const FamilyInfo& info) { return info.curved() || info.has_radius(); }

// The law of a row, as a new one's under a prior that is certain.
class RowLaw {
 public:
  explicit RowLaw(const std::shared_ptr<const Family>& family)
      : info_(family->info()),
        range_(family->maps().range),
        law_(info_.predictive.law.empty() ? predictive_law(family) : law_named(info_.predictive.law)) {}

  const LawDefinition& law() const { return law_; }
  double whole(double precision) const {
    return law_.parameters[0].kind == Parameter::kCount ? std::round(precision) : precision;
  }

  void set(std::size_t row, double centre, double strength, double precision) {
    if (!info_.periodic()) centre = std::clamp(centre, range_.lower + 1e-100, range_.upper * (1 - 1e-15));
    const Point own = info_.predictive.parameters != nullptr ? info_.predictive.parameters(centre, strength, precision)
                                                             : Point{centre * info_.period, strength, precision};
    for (std::size_t j = 0; j < own.size(); ++j) scratch_.view(0)[j][row] = own[j];
  }
  Parameters first(std::size_t rows) { return {scratch_.view(rows)}; }

 private:
  const FamilyInfo& info_;
  Range range_;
  LawDefinition law_;
  Scratch scratch_{3};
};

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

std::size_t pick(const std::vector<PriorNode>& parts, Random& random) {
  double left = random.uniform();
  std::size_t part = 0;
  while (part + 1 < parts.size() && (left -= parts[part].weight) > 0) ++part;
  return part;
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
    const Link link = family_.info().link;
    const std::size_t coordinates = fit.learned.mode.centre.size();
    prior_law_ = law_named(link == Link::kSimplex  ? "Dirichlet"
                           : link == Link::kSphere ? "VonMisesFisher"
                                                   : "Hyperboloid")
                     .in_dimension(coordinates);
    row_law_ = link == Link::kSimplex ? law_named("Multinomial").in_dimension(coordinates) : prior_law_;
  }

  double precision_near(double wanted) const {
    return rows_ ? rows_->whole(wanted) : family_.info().counts ? std::round(wanted) : wanted;
  }

  void truths(std::size_t block, Random& random, Out values) const {
    const Learned& learned = fit_.learned;
    if (family_.scalar() == nullptr) return vector_truths(random, values);
    BlockPriors priors(*family_.scalar(), learned.structure);
    priors.set(learned.mode, block_of(fit_.groups.design, block, values.rows));
    const std::vector<PriorNode> parts = learned.structure.components_of(learned.mode);
    std::array<std::size_t, kBlockRows> picked;
    std::generate_n(picked.begin(), values.rows, [&] { return pick(parts, random); });
    for (std::size_t c = 0; c < parts.size(); ++c) {
      BlockColumn drawn;
      draw_conjugate(*family_.scalar(), *conjugate_, priors.of(c), random, drawn.data());
      for (std::size_t i = 0; i < values.rows; ++i) values[0][i] = picked[i] == c ? drawn[i] : values[0][i];
    }
  }

  // Each row's value about its point, with its precision.
  void values(In points, const double* precisions, Random& random, Out values) {
    if (family_.scalar() == nullptr) return draw_vectors(row_law_, points, precisions, random, values);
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
  void vector_truths(Random& random, Out values) const {
    const std::vector<PriorNode> parts =
        fit_.learned.mixture.empty() ? std::vector{PriorNode{fit_.learned.mode, 1}} : fit_.learned.mixture;
    Scratch scratch(width_ + 1);
    const Out centres = scratch.view(values.rows);
    for (std::size_t i = 0; i < values.rows; ++i) {
      const Prior& prior = parts[pick(parts, random)].prior;
      const Point centre = family_.unlink(prior.centre);
      for (std::size_t j = 0; j < width_; ++j) centres[j][i] = centre[j];
      centres[width_][i] = prior.strength;
    }
    draw_vectors(prior_law_, centres, centres[width_], random, values);
  }

  // A law has the point as a vector, and the precision as a number or as that vector's length.
  void draw_vectors(const LawDefinition& law, In points, const double* precisions, Random& random, Out values) const {
    Scratch scratch(law.columns() + law.width);
    const Out work = scratch.view(points.rows);
    const std::size_t first = law.parameters[0].is_vector ? 0 : 1;
    Point point(width_);
    for (std::size_t i = 0; i < points.rows; ++i) {
      for (std::size_t j = 0; j < width_; ++j) point[j] = points[j][i];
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
      for (std::size_t j = 0; j < width_; ++j) values[j][i] = own[j];
    }
  }

  const WholeFit& fit_;
  const Family& family_;
  std::size_t width_;
  std::unique_ptr<Law> conjugate_;
  std::optional<RowLaw> rows_;
  LawDefinition prior_law_;
  LawDefinition row_law_;
};

// How a group is drawn: so many rows, with this true precision, each lifted with this one.
struct Plan {
  double rows = 0;
  double precision = 0;
  double lifted = 0;
};

template <class PlanOf>
Simulated draw_table(const WholeFit& fit, PlanOf plan_of, Random& random) {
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
    const Plan plan = plan_of(group, sampler);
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

// At most this many of the nodes, drawn evenly by weight.
std::vector<PriorNode> thinned(const Learned& learned, std::size_t most) {
  std::vector<PriorNode> nodes;
  std::ranges::copy(learned.members | std::views::join, std::back_inserter(nodes));
  if (nodes.size() <= most) return nodes;
  std::vector<PriorNode> kept;
  const double step = 1 / static_cast<double>(most);
  double reached = step / 2;
  for (const PriorNode& node : nodes) {
    const double copies = std::floor((reached += node.weight) / step);
    if (copies > 0) kept.push_back({node.prior, copies * step});
    reached -= copies * step;
  }
  return kept;
}

// Given its length, a group's direction is like one row of that precision.
std::vector<Tails> tails_by_draws(const WholeFit& fit, Random& random) {
  const Family& family = *fit.design.family;
  const Blocks& states = *fit.groups.states;
  const std::size_t draws = std::clamp<std::size_t>(4'000'000 / (states.rows() * states.width()), 99, 999);
  // Of each group's totals, as one row.
  const auto scores = [&](const std::shared_ptr<const Blocks>& of) {
    Buffer<double> values = log_marginals_under(family, fit.learned, {of});
    Scratch scratch(1 + family.shape().value + family.shape().state);
    for (std::size_t b = 0; family.info().counts && b < of->blocks(); ++b) {
      const Out work = scratch.view(of->block(b).rows);
      family.raw(of->block(b), work.from(1));
      family.lift_points(work.from(1), of->block(b)[0], work.from(1 + family.shape().value), work[0]);
      place_in({&values[b * kBlockRows], work.rows}, 0) += cells_of(work, 0);
    }
    return values;
  };
  const Buffer<double> own = scores(fit.groups.states);
  std::vector<Tails> tails(states.rows());
  for (std::size_t n = 0; n < draws; ++n) {
    const auto table = draw_table(
                           fit,
                           [&](std::size_t i, const Sampler& sampler) {
                             const double size =
                                 sampler.precision_near(states.at(i, has_length(family.info()) ? 1 : 0));
                             return Plan{1, fit.learned.mode.precision * size, size};
                           },
                           random)
                           .table;
    const Buffer<double> values = scores({table, &table->states});
    for (std::size_t i = 0; i < tails.size(); ++i) {
      const double gap = values[i] - own[i];
      if (std::abs(gap) > 1e-9) (gap < 0 ? tails[i].below : tails[i].above) += 1 / static_cast<double>(draws + 1);
    }
  }
  return tails;
}

}  // namespace

std::shared_ptr<const GroupTable> gathered(const GroupTable& table, std::span<const std::size_t> rows) {
  return std::make_shared<GroupTable>(table.states.gathered(rows), table.ledger.gathered(rows));
}

// Rows with a known precision add up to one, but on a curved family their resultant's length is random.
Simulated simulate(const WholeFit& fit, bool estimated, Random& random) {
  const GroupTable& table = *fit.table;
  const double precision = fit.learned.mode.precision;
  Simulated drawn = draw_table(
      fit,
      [&](std::size_t i, const Sampler& sampler) -> Plan {
        const double size = table.states.at(i, 0);
        const double rows = table.ledger.width() == kLedgerWidth ? table.ledger.at(i, kRowsColumn) : 1;
        if (estimated) return {std::min(rows, kMostRows), precision * size / rows, 1};
        const double parts = has_length(fit.design.family->info()) ? std::min(rows, kMostRows) : 1;
        const double each = sampler.precision_near(size / parts);
        return {parts, precision * each, each};
      },
      random);
  drawn.design.log_marginal = false;
  if (estimated) drawn.design.precision_mode = PrecisionMode::kEstimated;
  return drawn;
}

std::vector<bool> covered(const WholeFit& fit, const Blocks& truths, double level) {
  const Family& family = *fit.design.family;
  const std::size_t width = truths.width();
  const std::size_t stride = fit.groups.states->blocks() * kBlockRows;
  Buffer<double> first(stride * width);
  Buffer<double> second(stride * width);
  const bool has_cap = family.info().has_radius();
  fit.estimate({.level = level},
               has_cap ? EstimateColumns{.estimate = first.data(), .radius = second.data(), .stride = stride}
                       : EstimateColumns{.lower = first.data(), .upper = second.data(), .stride = stride});
  const double period = family.info().angular() ? kTurn : family.maps().range.upper - family.maps().range.lower;
  const auto ahead = [&](double gap) {
    return family.info().periodic() && gap < 0 && std::isfinite(gap) ? gap - period * std::floor(gap / period) : gap;
  };
  const double unit = fit.design.units.empty() ? 1 : fit.design.turn / kTurn;
  std::vector<bool> holds(truths.rows());
  Scratch scratch(2 * width + 1);
  for (std::size_t i = 0; i < holds.size(); ++i) {
    const std::size_t row = fit.state_of_group ? (*fit.state_of_group)[i] : i;
    if (!has_cap) {
      const double beyond = family.info().periodic() && std::isfinite(first[row])
                                ? ahead(std::fmod(truths.at(i, 0) - first[row], period))
                                : truths.at(i, 0) - first[row];
      holds[i] = beyond >= 0 && (family.info().periodic() ? beyond <= ahead(second[row] - first[row])
                                                          : truths.at(i, 0) <= second[row]);
      continue;
    }
    const Out pair = scratch.view(1);
    for (std::size_t j = 0; j < width; ++j) {
      pair[j][0] = truths.at(i, j);
      pair[width + j][0] = first[j * stride + row];
    }
    family.deviances(pair, pair.from(width), pair[2 * width]);
    const double half = second[row] / unit / 2;
    holds[i] =
        !(pair[2 * width][0] > 2 * std::pow(family.info().link == Link::kSphere ? std::sin(half) : std::sinh(half), 2));
  }
  return holds;
}

std::vector<Tails> tails_of(const WholeFit& fit, Random& random) {
  const Family& family = *fit.design.family;
  if (family.scalar() == nullptr) return tails_by_draws(fit, random);
  const FamilyInfo& info = family.info();
  const Blocks& states = *fit.groups.states;
  RowLaw rows(fit.design.family);
  BlockPriors priors(*family.scalar(), fit.learned.structure);
  std::vector<Tails> result(states.rows());
  for (const PriorNode& node : thinned(fit.learned, info.predictive.law.empty() ? 50 : 1000)) {
    for (std::size_t b = 0; b < states.blocks(); ++b) {
      const In block = states.block(b);
      BlockColumn raw;
      family.raw(block, {raw.data(), block.rows});
      const auto add = [&](In own, double weight) {
        std::array<BlockColumn, 5> cells;
        auto& [x, before, below, above, unused] = cells;
        for (std::size_t i = 0; i < block.rows; ++i) {
          const double size = std::max(rows.whole(node.prior.precision * block[info.curved() ? 1 : 0][i]),
                                       rows.whole(0.6) == 1 ? 1 : 1e-100);
          const double centre = family.unlink({own[RowPriors::kCentre] + i, 1})[0];
          rows.set(i, centre, std::min(std::exp(own[RowPriors::kLogStrength][i]), kLimitShape), size);
          x[i] = std::isnan(raw[i]) ? centre : raw[i];
          if (info.periodic())
            x[i] = info.period *
                   (centre +
                    std::remainder(x[i] - centre,
                                   info.angular() ? kTurn : family.maps().range.upper - family.maps().range.lower));
          if (info.counts) x[i] = std::round(x[i] * size);
          before[i] = info.counts ? x[i] - 1 : std::nextafter(x[i], -kInfinity);
        }
        tails(rows.law(), rows.first(block.rows), x.data(), below.data(), above.data());
        if (info.counts || info.has_atom)
          tails(rows.law(), rows.first(block.rows), before.data(), below.data(), unused.data());
        for (std::size_t i = 0; i < block.rows; ++i) {
          result[b * kBlockRows + i].below += weight * below[i];
          result[b * kBlockRows + i].above += weight * above[i];
        }
      };
      priors.set(node.prior, block_of(fit.groups.design, b, block.rows));
      for (std::size_t c = 0; c < fit.learned.structure.components; ++c)
        priors.for_centres(c, [&](Out own, double weight) { add(own, node.weight * priors.weight(c) * weight); });
    }
  }
  return result;
}

}  // namespace conjugo
