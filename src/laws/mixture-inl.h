// Makes a `Law` of a law kernel.
#if defined(CONJUGO_LAWS_MIXTURE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CONJUGO_LAWS_MIXTURE_INL_H_
#undef CONJUGO_LAWS_MIXTURE_INL_H_
#else
#define CONJUGO_LAWS_MIXTURE_INL_H_
#endif

#include <memory>

#include "laws/quantile-inl.h"
#include "numerics/octave_table.h"
#include "special/scalar.h"

HWY_BEFORE_NAMESPACE();
namespace conjugo::HWY_NAMESPACE {

template <LawKernel L>
class MixtureLaw final : public Law {
  using Ready = Part<decltype(L::tails(Member()))>;

 public:
  explicit MixtureLaw(const IntervalOptions& options) : options_(options) {
    const double tail = (1 - options.level) / 2;
    const double z = normal_upper_quantile(tail);
    lower_ = {false, tail, -z};
    upper_ = {true, tail, z};
    if constexpr (HasShape<L>) {
      if (options.bulk)
        table_ = std::make_unique<OctaveTable>([this](In shapes, Out offsets) { solve_shapes(shapes, offsets); });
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
    if (mixtures.members == 1) return single_intervals(mixtures, lower, upper);
    Buffer<Ready> parts(mixtures.members);
    for (Cursor at(mixtures.block.rows); at; ++at) {
      const Members members{mixtures, at};
      const Member origin = L::collapse(members);
      for (std::size_t j = 0; j < members.size(); ++j) {
        parts[j] = {members.weight(j), L::distance(origin, members[j]), L::tails(members[j])};
      }
      store(at, origin, solve({parts.data(), parts.size()}, origin, options_.bulk ? kBulkTolerance : kMixtureTolerance),
            lower, upper);
    }
  }

 private:
  static HWY_INLINE Member collapsed(const Members& members) {
    return members.size() == 1 ? members[0] : L::collapse(members);
  }

  Interval solve(std::span<const Ready> parts, Member origin, double tolerance) const {
    return {solve_quantile<Periodic<L>>(parts, lower_, L::guess(origin, lower_), tolerance),
            solve_quantile<Periodic<L>>(parts, upper_, L::guess(origin, upper_), tolerance)};
  }

  HWY_INLINE Interval solve_single(Member member) const {
    if constexpr (GuessIsExact<L>) return {L::guess(member, lower_).offset, L::guess(member, upper_).offset};
    const Ready only{1, 0, L::tails(member)};
    return solve({&only, 1}, member, kSingleTolerance);
  }

  void solve_shapes(In shapes, Out offsets) const {
    for (Cursor at(shapes.rows); at; ++at) {
      const Interval offset = solve_single(L::with_shape(at.load(shapes[0])));
      at.store(offsets[0], offset.lower);
      at.store(offsets[1], offset.upper);
    }
  }

  void single_intervals(Mixtures laws, double* lower, double* upper) const {
    if constexpr (HasShape<L>) {
      if (table_) return tabulated_intervals(laws, lower, upper);
    }
    for (Cursor at(laws.block.rows); at; ++at) {
      const Member member = Members{laws, at}[0];
      store(at, member, solve_single(member), lower, upper);
    }
  }

  void tabulated_intervals(Mixtures laws, double* lower, double* upper) const {
    std::array<double, 3 * kBlockRows> cells;
    const Out block{cells.data(), laws.block.rows};
    for (Cursor at(block.rows); at; ++at) at.store(block[0], L::shape(Members{laws, at}[0]));
    table_->evaluate(block, block.from(1));
    for (Cursor at(block.rows); at; ++at) {
      const Member member = Members{laws, at}[0];
      Interval offset{at.load(block[1]), at.load(block[2])};
      if (const Mask missing = is_nan(offset.lower + offset.upper); HWY_UNLIKELY(any(missing))) {
        const Interval solved = solve_single(member);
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
    const Interval quantiles{L::at(origin, offset.lower), L::at(origin, offset.upper)};
    const Interval ends = adjusted(origin, quantiles);
    at.store(lower, ends.lower);
    at.store(upper, ends.upper);
  }

  IntervalOptions options_;
  Target lower_{};
  Target upper_{};
  std::unique_ptr<OctaveTable> table_;
};

template <LawKernel L>
std::unique_ptr<Law> make_law(const IntervalOptions& options) {
  return std::make_unique<MixtureLaw<L>>(options);
}

}  // namespace conjugo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
