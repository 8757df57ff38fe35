#include "api/decision_columns.h"

#include <fmt/format.h>

#include <numeric>

#include "analysis/marginals.h"
#include "analysis/ranks.h"
#include "analysis/surprise.h"
#include "api/columns.h"
#include "core/parallel.h"
#include "core/text.h"

namespace conjugo {
namespace {

// Up to here, ranks come from joint draws.
constexpr std::size_t kMostRankedByDraws = 1000;

std::vector<std::string> offered(const ResultOptions& options) {
  const bool has_sides = options.above || options.below;
  std::vector<std::string> names;
  for (const auto& [name, is_asked] :
       std::initializer_list<std::pair<const char*, bool>>{{"p_above", options.above.has_value()},
                                                           {"p_below", options.below.has_value()},
                                                           {"lfsr", has_sides},
                                                           {"p_arc", !options.arc.empty()},
                                                           {"p_cap", !options.cap.empty()},
                                                           {"flagged", options.fdr.has_value()},
                                                           {"p_conflict", options.conflict},
                                                           {"rank", options.ranks},
                                                           {"rank_lower", options.ranks},
                                                           {"rank_upper", options.ranks},
                                                           {"p_top", options.ranks}}) {
    if (is_asked) names.emplace_back(name);
  }
  return names;
}

Point numbers_in(const std::string& text, std::size_t count, std::string_view rule) {
  const Point numbers = parse_point(text).value_or(Point());
  if (numbers.size() != count || !std::isfinite(std::reduce(numbers.begin(), numbers.end())))
    throw InputError(fmt::format("{}, not {}.", rule, quote(text)));
  return numbers;
}

Point arc_of(const ResultOptions& options) {
  return numbers_in(options.arc, 2, "--arc takes two angles, as in 350:10");
}

Point cap_of(const ResultOptions& options, const Design& design) {
  const Point cap = numbers_in(options.cap, design.value.size() + 1,
                               fmt::format("--cap takes the centre's {} and then the radius, with colons between",
                                           count_of(std::ssize(design.value), "coordinate")));
  const Point placed = design.family->link(std::span(cap).first(cap.size() - 1));
  if (!(cap.back() > 0) || !std::isfinite(std::reduce(placed.begin(), placed.end())))
    throw InputError("--cap needs a centre that could be a value of the family, and a radius above 0.");
  return cap;
}

// Adds the columns that are wanted, each with a line for every group.
class Adder {
 public:
  Adder(const WholeFit& fit, const ResultOptions& options, Table& table)
      : fit_(fit), options_(options), table_(table) {}

  bool wants(std::string_view name) const {
    return options_.columns.empty() || std::ranges::count(options_.columns, name) > 0;
  }

  // From a cell for each state, unless `by_group`.
  void add(std::string_view name, Buffer<double> cells, bool by_group = false, const std::string& suffix = "") const {
    if (!wants(name)) return;
    if (!by_group) cells = for_groups(std::move(cells));
    cells.resize(groups());
    table_.columns.push_back(column_of(std::string(name) + suffix, std::move(cells)));
  }

  Buffer<double> for_groups(Buffer<double> by_state) const {
    if (!fit_.state_of_group) return by_state;
    Buffer<double> cells(groups());
    for_chunks(groups(), kChunkBlocks * kBlockRows, [&](std::size_t begin, std::size_t end) {
      for (std::size_t group = begin; group < end; ++group) cells[group] = by_state[fit_.state_of(group)];
    });
    return cells;
  }

  std::size_t groups() const { return fit_.table->states.rows(); }

 private:
  const WholeFit& fit_;
  const ResultOptions& options_;
  Table& table_;
};

template <class Make>
Buffer<double> for_states(const WholeFit& fit, Make make) {
  Buffer<double> cells(fit.groups.rows());
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = make(i);
  return cells;
}

// Gives the chance that the likelier claim is wrong.
Buffer<double> add_sides(const WholeFit& fit, const ResultOptions& options, std::size_t coordinate,
                         const Adder& adder) {
  const std::string suffix = fit.design.family->scalar() == nullptr ? "_" + fit.design.value[coordinate] : "";
  Sides upper = sides_of(fit, options.above.value_or(options.below.value_or(0)), coordinate, options.seed);
  Sides other = options.above && options.below && options.above != options.below
                    ? sides_of(fit, *options.below, coordinate, options.seed)
                    : Sides();
  Sides& lower = other.below.size() > 0 ? other : upper;
  const auto doubt = [&](std::size_t i) { return std::min(upper.below[i], lower.above[i]); };
  Buffer<double> signs = adder.wants("lfsr") ? for_states(fit, doubt) : Buffer<double>();
  Buffer<double> errors = !options.fdr ? Buffer<double>() : for_states(fit, [&](std::size_t i) {
    return !options.below ? upper.below[i] : !options.above ? lower.above[i] : doubt(i);
  });
  if (options.above) adder.add("p_above", std::move(upper.above), false, suffix);
  if (options.below) adder.add("p_below", std::move(lower.below), false, suffix);
  adder.add("lfsr", std::move(signs), false, suffix);
  return errors;
}

Buffer<double> add_region(const WholeFit& fit, const ResultOptions& options, const Adder& adder) {
  const Design& design = fit.design;
  Buffer<double> inside;
  if (options.cap.empty()) {
    const Point ends = arc_of(options);
    const bool is_whole = std::abs(ends[1] - ends[0]) >= design.turn;
    inside = is_whole ? for_states(fit, [](std::size_t /*state*/) { return 1.0; })
                      : in_arc(fit, design.to_radians({ends[0]})[0], design.to_radians({ends[1]})[0]);
  } else {
    const Point cap = cap_of(options, design);
    const Point centre = design.family->unlink(design.family->link(std::span(cap).first(cap.size() - 1)));
    inside = in_cap(fit, centre, cap.back() * (design.units.empty() ? 1 : kTurn / design.turn), options.seed);
  }
  Buffer<double> errors = for_states(fit, [&](std::size_t i) { return 1 - inside[i]; });
  adder.add(options.cap.empty() ? "p_arc" : "p_cap", std::move(inside));
  return errors;
}

void add_ranks(const WholeFit& fit, const ResultOptions& options, const Adder& adder) {
  const bool by_draws = adder.groups() <= kMostRankedByDraws;
  Ranks ranks = (by_draws ? ranks_by_draws : ranks_by_pooling)(
      fit, {options.level, static_cast<std::size_t>(options.top), options.seed});
  adder.add("rank", std::move(ranks.expected), by_draws);
  adder.add("rank_lower", std::move(ranks.lower), by_draws);
  adder.add("rank_upper", std::move(ranks.upper), by_draws);
  adder.add("p_top", std::move(ranks.in_top), by_draws);
}

void add_conflict(const WholeFit& fit, const ResultOptions& options, const Adder& adder) {
  if (!(fit.learned.mode.strength > 1 / kLargestNumber)) throw InputError("--conflict needs a proper prior.");
  Random random(options.seed);
  const std::vector<DataTails> tails = tails_of(fit, random);
  adder.add("p_conflict", for_states(fit, [&](std::size_t i) {
              return fit.groups.states->at(i, 0) > 0 ? tails[i].as_far_out(*fit.design.family) : kUndefined;
            }));
}

}  // namespace

bool asks_for_decisions(const ResultOptions& options) { return !offered(options).empty(); }

bool is_decision_column(std::string_view name) {
  static const std::vector<std::string> kAll =
      offered({.above = 0, .below = 0, .arc = "-", .cap = "-", .fdr = 0, .ranks = true, .conflict = true});
  return std::ranges::count(kAll, name) > 0;
}

void require_order(const Family& family, std::string_view what) {
  if (family.scalar() == nullptr || family.info().periodic())
    throw InputError(fmt::format("{} needs values that have an order, and those of the {} family have none.{}", what,
                                 family.info().name,
                                 family.info().angular()      ? " Ask for an --arc."
                                 : family.info().has_radius() ? " Ask for a --cap."
                                                              : ""));
}

void validate_threshold(std::optional<double> threshold, const Family& family) {
  const bool of_shares =
      family.info().link == Link::kSimplex || (family.info().counts && family.maps().range.upper == 1);
  if (of_shares && threshold && std::abs(*threshold) > 1)
    throw InputError(fmt::format("a proportion is at most 1, so {0} is no threshold for one. For {0}%, give {1:g}.",
                                 *threshold, *threshold / 100));
}

void validate_decisions(const ResultOptions& options, const Design& design) {
  const FamilyInfo& info = design.family->info();
  const bool has_sides = options.above || options.below;
  if (has_sides && (info.link != Link::kSimplex || options.fdr))
    require_order(*design.family, options.fdr && info.link == Link::kSimplex ? "--fdr" : "a threshold");
  if (std::isnan(options.above.value_or(0) + options.below.value_or(0)))
    throw InputError("a threshold must be a number.");
  for (const std::optional<double> side : {options.above, options.below}) validate_threshold(side, *design.family);
  if (!options.arc.empty() && !info.angular()) throw InputError("--arc is for angles.");
  if (!options.cap.empty() && !info.has_radius()) throw InputError("--cap is for a sphere or a hyperboloid.");
  if (!options.arc.empty()) arc_of(options);
  if (!options.cap.empty()) cap_of(options, design);
  if (options.fdr) {
    if (!(*options.fdr > 0 && *options.fdr < 1))
      throw InputError(fmt::format("--fdr must lie between 0 and 1, such as 0.05, not {}.", *options.fdr));
    if (!has_sides && options.arc.empty() && options.cap.empty())
      throw InputError("--fdr needs something to flag: give --above, --below, --arc or --cap.");
    if (options.above && options.below && *options.above < *options.below)
      throw InputError("--fdr flags groups that lie beyond either threshold, so --above cannot be less than --below.");
  }
  if (options.ranks) require_order(*design.family, "a rank");
  if (options.top < 1) throw InputError("--top must be at least 1.");
  if (options.conflict &&
      (!info.has_constants || (design.family->scalar() == nullptr && design.family->vector() == nullptr)))
    throw InputError("--conflict needs a family whose rows can be predicted.");
  for (const std::string& name : options.columns) {
    if (is_decision_column(name) && std::ranges::count(offered(options), name) == 0)
      throw InputError(fmt::format("--columns names {}, which no other flag asks for.", quote(name)));
  }
}

void add_decisions(const WholeFit& given, const ResultOptions& options, Table& table, const Flagging& flag) {
  if (!asks_for_decisions(options)) return;
  const WholeFit fit = with_finite_strength(given);
  const Adder adder(fit, options, table);
  Buffer<double> errors;
  for (std::size_t j = 0; (options.above || options.below) && j < fit.design.value.size(); ++j)
    errors = add_sides(fit, options, j, adder);
  if (!options.arc.empty() || !options.cap.empty()) errors = add_region(fit, options, adder);
  if (options.fdr && adder.wants("flagged")) {
    const Buffer<double> all = adder.for_groups(std::move(errors));
    table.columns.push_back(column_of("flagged", flag({all.data(), adder.groups()}, *options.fdr)));
  }
  if (options.conflict) add_conflict(fit, options, adder);
  if (options.ranks) add_ranks(given, options, adder);
}

std::string account_of_decisions(const ResultOptions& options, const Table& table) {
  std::string text;
  if (const auto flagged = std::ranges::find(table.columns, "flagged", &Column::name); flagged != table.columns.end()) {
    const Integers flags = std::get<Integers>(flagged->cells);
    text += fmt::format("Flagged {}, of which at most {:g}% are expected to be false.\n",
                        count_of(std::reduce(flags.begin(), flags.end()), "group"), 100 * options.fdr.value_or(0));
  }
  if (options.ranks)
    text += fmt::format("Rank 1 is the largest, and p_top is the chance of a rank of at most {}.\n", options.top);
  if (options.conflict)
    text += "p_conflict is the chance, under the prior, of data as far out. A small one speaks against the prior.\n";
  return text;
}

}  // namespace conjugo
