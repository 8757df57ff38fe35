#include "fit/estimates.h"

#include <cmath>
#include <ranges>

#include "core/parallel.h"

namespace conjugo {
namespace {

constexpr std::size_t kBulkFrom = 8000;

void add_shrinkage(const Prior& prior, In states, const double* weights, double* shrinkage) {
  for (std::size_t row = 0; row < states.rows; ++row) {
    const double size = prior.precision * states[0][row];
    shrinkage[row] += weights[row] * ((prior.strength + kTiny) / (prior.strength + kTiny + size));
  }
}

// The posteriors of one block after another.
class Posteriors {
 public:
  Posteriors(const ScalarFamily& family, const Law& law, const Learned& learned)
      : family_(family),
        law_(law),
        learned_(learned),
        members_(Mixtures::kColumns * learned.members.size()),
        nodes_(Mixtures::kColumns * std::ranges::max_element(learned.members, {}, &MemberNodes::size)->size()) {}

  // The result lasts until the next call. `shrinkage` may be null.
  Mixtures of(In states, double* shrinkage) {
    const Out members = members_.view(states.rows);
    if (shrinkage != nullptr) std::fill_n(shrinkage, states.rows, 0);
    for (std::size_t j = 0; j < learned_.members.size(); ++j) {
      const MemberNodes& nodes = learned_.members[j];
      const Out member = members.from(Mixtures::kColumns * j);
      const Out parts = nodes.size() == 1 ? member : nodes_.view(states.rows);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Out part = parts.from(Mixtures::kColumns * i);
        weigh(nodes[i], states, part[0]);
        family_.posterior(nodes[i].prior, states, part.from(1));
        if (shrinkage != nullptr) add_shrinkage(nodes[i].prior, states, part[0], shrinkage);
      }
      if (nodes.size() == 1) continue;
      normalise(parts, nodes.size(), member[0]);
      law_.collapse({parts, nodes.size()}, member.from(1));
    }
    if (learned_.members.size() > 1 || learned_.members[0].size() > 1) {
      BlockColumn total;
      normalise(members, learned_.members.size(), total.data());
      for (std::size_t row = 0; shrinkage != nullptr && row < states.rows; ++row) shrinkage[row] /= total[row];
    }
    return {members, learned_.members.size()};
  }

 private:
  // Under ADM a group's shrinkage is Beta(information / (1 - b), information / b), where b is its value at the mode.
  // At a distance t in alpha that has the log density information (t / b - log(b + (1 - b) e^t) / (b (1 - b))).
  void weigh(const PriorNode& node, In states, double* weights) {
    if (!learned_.adm_information) {
      std::fill_n(weights, states.rows, node.weight);
      return;
    }
    const Prior& mode = learned_.mode;
    const double t = std::log(mode.strength / mode.precision / (node.prior.strength / node.prior.precision));
    const bool same_as_last = states.data == density_block_ && std::abs(t - density_t_) < 1e-12;
    for (std::size_t row = 0; row < states.rows; ++row) {
      if (!same_as_last) {
        // The form is symmetric in (b, t) and (1 - b, -t). Take the one that does not cancel.
        const double size = mode.precision * states[0][row];
        const double less = std::max(std::min(size, mode.strength) / (size + mode.strength), 1e-100);
        const double shift = size < mode.strength ? t : -t;
        const double drop = (shift - std::log1p(less * std::expm1(shift)) / less) / (1 - less);
        density_[row] = std::exp(std::max(*learned_.adm_information * drop, -200.0));
      }
      weights[row] = node.weight * density_[row];
    }
    density_block_ = states.data;
    density_t_ = t;
  }

  static void normalise(Out mixtures, std::size_t members, double* total) {
    std::fill_n(total, mixtures.rows, 0);
    for (std::size_t j = 0; j < members; ++j) {
      for (std::size_t row = 0; row < mixtures.rows; ++row) total[row] += mixtures[Mixtures::kColumns * j][row];
    }
    for (std::size_t j = 0; j < members; ++j) {
      for (std::size_t row = 0; row < mixtures.rows; ++row) mixtures[Mixtures::kColumns * j][row] /= total[row];
    }
  }

  const ScalarFamily& family_;
  const Law& law_;
  const Learned& learned_;
  Scratch members_;
  Scratch nodes_;
  BlockColumn density_{};
  const double* density_block_ = nullptr;
  double density_t_ = 0;
};

void fill(double* column, std::size_t rows, double value) {
  if (column != nullptr) std::fill_n(column, rows, value);
}

void estimate_vectors(const VectorFamily& family, const Learned& learned, const Blocks& states,
                      const IntervalOptions& options, EstimateColumns out) {
  const VectorFamily::Estimator estimator = family.estimator(options);
  for_chunks(states.blocks(), 1, [&](std::size_t b, std::size_t /*end*/) {
    const In block = states.block(b);
    const EstimateColumns columns = out.from_row(b * kBlockRows);
    estimator(learned.members, block, columns);
    if (columns.shrinkage == nullptr) return;
    fill(columns.shrinkage, block.rows, 0);
    BlockColumn weights;
    for (const auto& [prior, weight] : learned.members | std::views::join) {
      weights.fill(weight);
      add_shrinkage(prior, block, weights.data(), columns.shrinkage);
    }
  });
}

}  // namespace

void estimate(const Family& family, const Learned& learned, const Blocks& states, IntervalOptions options,
              EstimateColumns out) {
  const std::vector<double> centre = family.unlink(learned.mode.centre);
  if (learned.mode.strength == kInfinity) {
    for (std::size_t j = 0; j < centre.size(); ++j) {
      const EstimateColumns columns = out.from_row(j * out.stride);
      for (double* const column : {columns.estimate, columns.lower, columns.upper})
        fill(column, states.rows(), centre[j]);
      fill(columns.sd, states.rows(), 0);
    }
    fill(out.radius, states.rows(), 0);
    fill(out.shrinkage, states.rows(), 1);
    return;
  }

  const bool intervals = out.lower != nullptr || out.upper != nullptr || out.radius != nullptr;
  options.open_ends = !learned.plug_in;
  options.bulk = intervals && states.rows() >= kBulkFrom;
  if (family.vector() != nullptr) return estimate_vectors(*family.vector(), learned, states, options, out);
  const std::unique_ptr<Law> law = family.info().posterior_law(options);
  for_chunks(states.blocks(), states.rows() < kBulkFrom ? 1 : kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    Posteriors posteriors(*family.scalar(), *law, learned);
    for (std::size_t b = begin; b < end; ++b) {
      const EstimateColumns columns = out.from_row(b * kBlockRows);
      const Mixtures mixtures = posteriors.of(states.block(b), columns.shrinkage);
      law->describe(mixtures, columns.estimate, columns.sd);
      if (intervals) law->interval(mixtures, columns.lower, columns.upper);
    }
  });

  // A maximum at the end of the range is every group's estimate, and the interval reaches it.
  if (learned.status == Status::kBoundary && std::isinf(learned.mode.centre[0])) {
    fill(out.estimate, states.rows(), centre[0]);
    fill(learned.mode.centre[0] < 0 ? out.lower : out.upper, states.rows(), centre[0]);
  }
}

}  // namespace conjugo
