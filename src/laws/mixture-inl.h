// Makes a `Law` of a law kernel.
#if defined(CONJUGO_LAWS_MIXTURE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_MIXTURE_INL_H_
#undef CONJUGO_LAWS_MIXTURE_INL_H_
#else
#define CONJUGO_LAWS_MIXTURE_INL_H_
#endif

#include <memory>

#include "laws/quantile-inl.h"
#include "laws/shape_table-inl.h"
#include "laws/shortest.h"
#include "numerics/octave_table.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

template <LawKernel L>
class MixtureLaw final : public Law {
  using Table = std::conditional_t<HasTwoShapes<L>, ShapeTable, OctaveTable>;
  using Ready = Part<decltype(L::tails(Member()))>;

 public:
  explicit MixtureLaw(const IntervalOptions& options) : options_(options) {
    const Target high = Target::beyond(options.tail.value_or((1 - options.level) / 2), true);
    is_upper_ = all(high.upper);
    tail_ = first_lane(high.tail);
    upper_z_ = first_lane(high.z);
    if constexpr (HasShape<L> || HasTwoShapes<L>) {
      if (options.bulk)
        table_ = std::make_unique<Table>([this](In shapes, Out offsets) { solve_shapes(shapes, offsets); });
    }
  }

  void collapse(Mixtures mixtures, Out parameters) const override {
    for (Cursor at(mixtures.block.rows); at; ++at) {
      const Member member = collapsed({mixtures, at});
      at.store(parameters[0], member.first);
      at.store(parameters[1], member.second);
    }
  }

  void describe(Mixtures mixtures, double* estimate, double* sd) const override {
    for (Cursor at(mixtures.block.rows); at; ++at) {
      if (estimate != nullptr) at.store(estimate, L::estimate(collapsed({mixtures, at})));
      if (sd != nullptr) at.store(sd, L::sd({mixtures, at}));
    }
  }

  void interval(Mixtures mixtures, double* lower, double* upper) const override {
    // The one law with an exact guess is symmetric, so its shortest interval has equal tails.
    if (options_.shortest && !(GuessIsExact<L> && mixtures.members == 1)) {
      if (table_ && mixtures.members == 1) return tabulated_shortest(mixtures, lower, upper);
      return shortest_interval(*this, mixtures, options_.level, lower, upper);
    }
    if (mixtures.members == 1) return single_intervals(mixtures, lower, upper);
    const Ends ends = wanted(lower, upper);
    Buffer<Ready> parts(mixtures.members);
    for (Cursor at(mixtures.block.rows); at; ++at) {
      const Member origin = make_ready({mixtures, at}, parts);
      const double tolerance = options_.bulk ? kBulkTolerance : kMixtureTolerance;
      store(at, origin, solve({parts.data(), parts.size()}, origin, ends, tolerance), lower, upper);
    }
  }

  void log_density(Mixtures mixtures, const double* x, double* values) const override {
    for (Cursor at(mixtures.block.rows); at; ++at) {
      const Members members{mixtures, at};
      Real total = L::log_density(members[0], at.load(x));
      if (members.size() > 1) total += log(max(members.weight(0), kTiny));
      for (std::size_t j = 1; j < members.size(); ++j) {
        total = log_add(total, L::log_density(members[j], at.load(x)) + log(max(members.weight(j), kTiny)));
      }
      at.store(values, total);
    }
  }

  void tails(Mixtures mixtures, const double* x, double* lower, double* upper) const override {
    Buffer<Ready> parts(mixtures.members);
    const std::span<const Ready> ready(parts.data(), parts.size());
    for (Cursor at(mixtures.block.rows); at; ++at) {
      const Member origin = make_ready({mixtures, at}, parts);
      const TailValues both = mixed_tails(ready, L::offset(origin, at.load(x)));
      const Real before_cut = Periodic<L> && ready.size() > 1 ? mixed_tails(ready, -kPi).lower : 0;
      at.store(lower, clamp(both.lower - before_cut, 0, 1));
      at.store(upper, clamp(both.upper + before_cut, 0, 1));
    }
  }

  void quantiles(Mixtures mixtures, const double* tail, bool upper, double* x) const override {
    Buffer<Ready> parts(mixtures.members);
    for (Cursor at(mixtures.block.rows); at; ++at) {
      const Member origin = make_ready({mixtures, at}, parts);
      const Real asked = at.load(tail);
      const Target target = Target::beyond(asked, upper);
      const Real offset = solve({parts.data(), parts.size()}, origin, target, kSingleTolerance);
      const Real far = Periodic<L> ? kPi : kInfinity;
      at.store(x, L::at(origin, select((asked > 0) & (asked < 1), offset, select(target.upper, far, -far))));
    }
  }

 private:
  static HWY_INLINE Member collapsed(const Members& members) {
    return members.size() == 1 ? members[0] : L::collapse(members);
  }

  // The ends of an interval, and which of them to solve for.
  struct Ends {
    Target lower;
    Target upper;
    bool has_lower;
    bool has_upper;
  };

  Ends wanted(const double* lower, const double* upper) const {
    const Target high{Real(is_upper_ ? 1 : 0) > 0, tail_, upper_z_};
    return {{!high.upper, high.tail, -high.z}, high, lower != nullptr, upper != nullptr};
  }

  // Gives the origin of the offsets.
  static Member make_ready(const Members& members, Buffer<Ready>& parts) {
    const Member origin = collapsed(members);
    for (std::size_t j = 0; j < members.size(); ++j) {
      parts[j] = {members.weight(j), members.size() == 1 ? 0 : L::distance(origin, members[j]), L::tails(members[j])};
    }
    return origin;
  }

  static HWY_INLINE Real solve(std::span<const Ready> parts, Member origin, const Target& target, double tolerance) {
    Guess guess = L::guess(origin, target);
    // Members that lie close together are nearly their collapsed law, whose quantile spares a step over them all.
    if (!GuessIsExact<L> && parts.size() >= 4 && tolerance < kBulkTolerance) {
      const Ready only{1, 0, L::tails(origin)};
      guess.offset = solve_quantile<Periodic<L>>(std::span(&only, 1), target, guess, kBulkTolerance);
    }
    return GuessIsExact<L> && parts.size() == 1 ? guess.offset
                                                : solve_quantile<Periodic<L>>(parts, target, guess, tolerance);
  }

  static Interval solve(std::span<const Ready> parts, Member origin, const Ends& ends, double tolerance) {
    return {ends.has_lower ? solve(parts, origin, ends.lower, tolerance) : 0,
            ends.has_upper ? solve(parts, origin, ends.upper, tolerance) : 0};
  }

  static HWY_INLINE Interval solve_single(Member member, const Ends& ends) {
    if constexpr (GuessIsExact<L>) return {L::guess(member, ends.lower).offset, L::guess(member, ends.upper).offset};
    const Ready only{1, 0, L::tails(member)};
    return solve({&only, 1}, member, ends, kSingleTolerance);
  }

  void solve_shapes(In shapes, Out offsets) const {
    std::array<double, Mixtures::kColumns * kBlockRows> cells;
    const Out block{cells.data(), shapes.rows};
    for (Cursor at(shapes.rows); at; ++at) {
      const Member member = [&]() -> Member {
        if constexpr (HasShape<L>) return L::with_shape(at.load(shapes[0]));
        return {at.load(shapes[0]), at.load(shapes[1])};
      }();
      at.store(block[0], 1);
      at.store(block[1], member.first);
      at.store(block[2], member.second);
    }
    if (options_.shortest) shortest_interval(*this, {block}, options_.level, offsets[0], offsets[1]);
    const Ends ends = wanted(offsets[0], offsets[1]);
    for (Cursor at(shapes.rows); at; ++at) {
      const Member member = Members{{block}, at}[0];
      // A shortest interval may reach an end of the range, which no offset does.
      const auto offset_of = [&](const double* end) HWY_ATTR {
        const Real offset = L::offset(member, at.load(end));
        return select(abs(offset) < 30, offset, kUndefined);
      };
      const Interval offset =
          options_.shortest ? Interval{offset_of(offsets[0]), offset_of(offsets[1])} : solve_single(member, ends);
      at.store(offsets[0], offset.lower);
      at.store(offsets[1], offset.upper);
    }
  }

  // Into the second and third columns of the block. NaN where the table has none.
  void look_up(Mixtures laws, Out block) const {
    if constexpr (HasShape<L>) {
      for (Cursor at(block.rows); at; ++at) at.store(block[0], L::shape(Members{laws, at}[0]));
    }
    table_->evaluate(HasShape<L> ? In(block) : laws.block.from(1), block.from(1));
  }

  void tabulated_shortest(Mixtures laws, double* lower, double* upper) const {
    std::array<double, 3 * kBlockRows> cells;
    const Out ends{cells.data(), laws.block.rows};
    look_up(laws, ends);
    for (Cursor at(ends.rows); at; ++at) {
      for (const std::size_t j : {1, 2}) {
        const Real offset = at.load(ends[j]);
        at.store(ends[j],
                 select(is_nan(offset), kUndefined, L::at(Members{laws, at}[0], select(is_nan(offset), 0, offset))));
      }
    }
    complete_shortest(*this, laws, options_.level, ends[1], ends[2]);
    if (lower != nullptr) std::copy_n(ends[1], ends.rows, lower);
    if (upper != nullptr) std::copy_n(ends[2], ends.rows, upper);
  }

  void single_intervals(Mixtures laws, double* lower, double* upper) const {
    if constexpr (HasShape<L> || HasTwoShapes<L>) {
      if (table_) return tabulated_intervals(laws, lower, upper);
    }
    const Ends ends = wanted(lower, upper);
    for (Cursor at(laws.block.rows); at; ++at) {
      const Member member = Members{laws, at}[0];
      store(at, member, solve_single(member, ends), lower, upper);
    }
  }

  void tabulated_intervals(Mixtures laws, double* lower, double* upper) const {
    std::array<double, 3 * kBlockRows> cells;
    const Out block{cells.data(), laws.block.rows};
    look_up(laws, block);
    for (Cursor at(block.rows); at; ++at) {
      const Member member = Members{laws, at}[0];
      Interval offset{at.load(block[1]), at.load(block[2])};
      if (const Mask missing = is_nan(offset.lower + offset.upper); HWY_UNLIKELY(any(missing))) {
        const Interval solved = solve_single(member, wanted(lower, upper));
        offset = {select(missing, solved.lower, offset.lower), select(missing, solved.upper, offset.upper)};
      }
      store(at, member, offset, lower, upper);
    }
  }

  HWY_INLINE Interval adjusted(Member origin, Interval ends) const {
    if constexpr (AdjustsEnds<L>) return L::adjust(origin, ends, options_);
    return ends;
  }

  HWY_INLINE void store(Cursor at, Member origin, Interval offset, double* lower, double* upper) const {
    const Interval ends = adjusted(origin, {lower == nullptr ? 0 : L::at(origin, offset.lower),
                                            upper == nullptr ? 0 : L::at(origin, offset.upper)});
    if (lower != nullptr) at.store(lower, ends.lower);
    if (upper != nullptr) at.store(upper, ends.upper);
  }

  IntervalOptions options_;
  bool is_upper_;  // with the next two, the target of an interval's upper end
  double tail_;
  double upper_z_;
  std::unique_ptr<Table> table_;
};

template <LawKernel L>
std::unique_ptr<Law> make_law(const IntervalOptions& options) {
  return std::make_unique<MixtureLaw<L>>(options);
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
