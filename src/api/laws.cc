// `Distribution`: arrays in, blocks to the law, arrays out.
#include "conjugo/laws.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "api/state.h"
#include "core/constants.h"
#include "core/parallel.h"
#include "core/text_column.h"
#include "distributions/catalogue.h"
#include "distributions/evaluate.h"
#include "distributions/likelihood.h"
#include "distributions/sample.h"
#include "special/blocks.h"

namespace conjugo {
namespace {

// From this many laws, one level's quantiles repay a table.
constexpr std::size_t kTableFrom = 20'000;

// Cells with no width of their own are cut into vectors.
Array with_width(const Array& array, std::size_t width, std::string_view what) {
  if (array.width() == width || (array.width() == 1 && array.size() % width == 0))
    return {array.cells(), width, array.owner()};
  throw InputError(
      fmt::format("{} must have {} to a row, not {}.", what, width, array.width() == 1 ? array.size() : array.width()));
}

std::shared_ptr<const LawDefinition> sized(const LawDefinition& law, const std::vector<Array>& parameters) {
  for (std::size_t j = 0; law.is_vector && j < std::min(parameters.size(), law.parameters.size()); ++j) {
    const Array& vector = parameters[j];
    if (!law.parameters[j].is_vector) continue;
    thread_local std::shared_ptr<const LawDefinition> last;  // making one takes as long as ten draws
    const std::size_t width = vector.width() > 1 ? vector.width() : vector.size();
    if (!last || last->width != width || last->name != law.name)
      last = std::make_shared<LawDefinition>(law.in_dimension(width));
    return last;
  }
  return {std::shared_ptr<void>(), &law};
}

std::vector<std::string> names_of(const LawDefinition& law) {
  std::vector<std::string> names(law.parameters.size());
  std::ranges::transform(law.parameters, names.begin(), &Parameter::name);
  return names;
}

}  // namespace

// The rows of the parameters and the arguments together.
class Distribution::Rows {
 public:
  using Work = std::function<void(Parameters, In arguments, Out results, std::size_t first_row)>;

  Rows(const Distribution& owner, std::vector<Array> arguments, std::size_t least = 1)
      : owner_(owner), arguments_(std::move(arguments)), count_(least) {
    for (Array& argument : arguments_) argument = with_width(argument, owner.law_->width, "a value");
    for (const std::vector<Array>* arrays : {&owner.parameters_, &std::as_const(arguments_)}) {
      for (const Array& array : *arrays) {
        if (array.rows() == 1) continue;
        if (count_ != 1 && array.rows() != count_)
          throw InputError(fmt::format(
              "arrays of {} and {} rows do not go together. Each must have one row, or as many as the others.", count_,
              array.rows()));
        count_ = array.rows();
        uniform_ = uniform_ && arrays == &arguments_;
      }
    }
  }

  std::size_t count() const { return count_; }

  Array map(std::size_t width, const Work& work) const {
    const auto cells = std::make_shared<Buffer<double>>(blocks_for(count_) * kBlockRows * width);
    const std::size_t chunk = kBlockRows * std::clamp<std::size_t>(blocks_for(count_) / 32, 1, 4 * kChunkBlocks);
    with_threads(owner_.threads_, [&] {
      for_chunks(count_, chunk,
                 [&](std::size_t begin, std::size_t end) { map_chunk(begin, end, width, cells->data(), work); });
    });
    return {{cells->data(), count_ * width}, width, cells};
  }

 private:
  void map_chunk(std::size_t begin, std::size_t end, std::size_t width, double* cells, const Work& work) const {
    const LawDefinition& law = *owner_.law_;
    Scratch scratch(law.columns() + arguments_.size() * law.width + width);
    for (std::size_t first = begin; first < end; first += kBlockRows) {
      const Out block = scratch.view(std::min(kBlockRows, end - first));
      Out next = block;
      const auto load = [&](const Array& array, bool is_shape) {
        if (array.rows() > 1 || first == begin) {
          load_rows(array, first, next);
          for (std::size_t i = 0; is_shape && i < block.rows; ++i) next[0][i] = std::min(next[0][i], kLimitShape);
        }
        next = next.from(array.width());
      };
      for (std::size_t j = 0; j < law.parameters.size(); ++j)
        load(owner_.parameters_[j], law.parameters[j].kind == Parameter::kShape);
      for (const Array& argument : arguments_) load(argument, false);
      work({block, uniform_}, block.from(law.columns()), width == 1 ? Out{cells + first, block.rows} : next, first);
      for (std::size_t j = 0; width > 1 && j < width; ++j) {
        for (std::size_t i = 0; i < block.rows; ++i) cells[(first + i) * width + j] = next[j][i];
      }
    }
  }

  const Distribution& owner_;
  std::vector<Array> arguments_;
  std::size_t count_;
  bool uniform_ = true;
};

Distribution::Distribution(std::string_view name, const std::vector<Array>& parameters, int threads)
    : Distribution(sized(law_named(name), parameters), parameters, threads) {}

Distribution::Distribution(std::shared_ptr<const LawDefinition> law, std::vector<Array> parameters, int threads)
    : law_(std::move(law)), parameters_(std::move(parameters)), threads_(threads) {
  validate_threads(threads);
  if (parameters_.size() != law_->parameters.size())
    throw InputError(fmt::format("the {} law takes the parameters {}.", law_->name, fmt::join(names_of(*law_), ", ")));
  for (std::size_t j = 0; j < parameters_.size(); ++j)
    parameters_[j] =
        with_width(parameters_[j], law_->parameters[j].is_vector ? law_->width : 1, law_->parameters[j].name);
  const Rows rows(*this, {});
  const auto place = [&](std::size_t row) {
    return fmt::format("the {} law{}", law_->name, rows.count() > 1 ? fmt::format(", row {}", row + 1) : "");
  };
  for (std::size_t j = 0; j < parameters_.size(); ++j) {
    const Parameter& parameter = law_->parameters[j];
    const std::span<const double> cells = parameters_[j].cells();
    const auto check = [&](std::size_t begin, std::size_t end) {
      const std::size_t i = begin + first_to_break(parameter.kind, cells.subspan(begin, end - begin));
      if (i < end)
        throw InputError(fmt::format("{}: {} is {}, and {}.", place(i / parameters_[j].width()), parameter.name,
                                     cells[i], broken_rule(parameter.kind, cells[i])));
    };
    with_threads(threads, [&] { for_chunks(cells.size(), 1 << 16, check); });
  }
  if (!law_->broken_rule) return;
  rows.map(0, [&](Parameters laws, In /*arguments*/, Out /*results*/, std::size_t first) {
    for (std::size_t i = 0; i < laws.rows(); ++i) {
      if (const std::string_view rule = law_->broken_rule(laws[i]); !rule.empty())
        throw InputError(fmt::format("{}: {}.", place(first + i), rule));
    }
  });
}

std::vector<std::string> Distribution::parameter_names(std::string_view name) { return names_of(law_named(name)); }

Array Distribution::logpdf(const Array& x) const {
  return Rows(*this, {x}).map(1, [&](Parameters laws, In points, Out out, std::size_t /*first*/) {
    log_density(*law_, laws, points, out[0]);
  });
}

Array Distribution::pdf(const Array& x) const {
  return Rows(*this, {x}).map(1, [&](Parameters laws, In points, Out out, std::size_t /*first*/) {
    log_density(*law_, laws, points, out[0]);
    exponentiate({out[0], out.rows});
  });
}

void Distribution::require_one_coordinate() const {
  if (law_->is_vector)
    throw InputError(fmt::format("the {} law is of vectors, which have no tails or quantiles.", law_->name));
}

Array Distribution::tail(const Array& x, bool upper, bool as_log) const {
  require_one_coordinate();
  return Rows(*this, {x}).map(1, [&](Parameters laws, In points, Out out, std::size_t /*first*/) {
    if (as_log) return log_tail(*law_, laws, points[0], upper, out[0]);
    BlockColumn other;
    tails(*law_, laws, points[0], upper ? other.data() : out[0], upper ? out[0] : other.data());
  });
}

Array Distribution::cdf(const Array& x) const { return tail(x, false, false); }
Array Distribution::sf(const Array& x) const { return tail(x, true, false); }
Array Distribution::logcdf(const Array& x) const { return tail(x, false, true); }
Array Distribution::logsf(const Array& x) const { return tail(x, true, true); }

Array Distribution::quantile(const Array& p, bool upper) const {
  require_one_coordinate();
  const Rows rows(*this, {p});
  const bool one_level = p.size() == 1 && p[0] > kTiny && p[0] < 1 && rows.count() >= kTableFrom && law_->at_one_level;
  const LawDefinition::AtOneLevel tabulated = one_level ? law_->at_one_level(p[0], upper) : nullptr;
  return rows.map(1, [&](Parameters laws, In tails, Out out, std::size_t /*first*/) {
    tabulated ? tabulated(laws, out[0]) : quantiles(*law_, laws, tails[0], upper, out[0]);
  });
}

Array Distribution::ppf(const Array& p) const { return quantile(p, false); }
Array Distribution::isf(const Array& p) const { return quantile(p, true); }

Array Distribution::probability(const Array& lower, const Array& upper) const {
  require_one_coordinate();
  return Rows(*this, {lower, upper}).map(1, [&](Parameters laws, In ends, Out out, std::size_t /*first*/) {
    probabilities(*law_, laws, ends, out[0]);
  });
}

Array Distribution::moment(int order) const {
  return Rows(*this, {}).map(law_->width, [&](Parameters laws, In /*none*/, Out out, std::size_t /*first*/) {
    for (std::size_t j = 0; j < law_->width; ++j) {
      for (std::size_t i = 0; i < laws.rows(); ++i) out[j][i] = conjugo::moment(*law_, laws[i], order, j);
    }
  });
}

Array Distribution::mean() const { return moment(1); }
Array Distribution::var() const { return moment(2); }
Array Distribution::skewness() const { return moment(3); }
Array Distribution::kurtosis() const { return moment(4); }

Array Distribution::entropy() const {
  return Rows(*this, {}).map(1, [&](Parameters laws, In /*none*/, Out out, std::size_t /*first*/) {
    for (std::size_t i = 0; i < laws.rows(); ++i) out[0][i] = conjugo::entropy(*law_, laws[i]);
  });
}

Array Distribution::rvs(std::size_t size, std::uint64_t seed) const {
  return Rows(*this, {}, size).map(law_->width, [&](Parameters laws, In /*none*/, Out out, std::size_t first) {
    Random random(seed, first);
    draw(*law_, laws, random, out);
  });
}

Table laws() {
  std::array<TextColumn, 3> columns;
  for (const LawDefinition& law : catalogue()) {
    columns[0].append(law.name);
    columns[1].append(fmt::format("{}", fmt::join(names_of(law), " ")));
    columns[2].append(law.about);
  }
  return {{columns[0].finish("law"), columns[1].finish("parameters"), columns[2].finish("describes")}};
}

}  // namespace conjugo
