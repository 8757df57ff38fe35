#include "fit/groups.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "core/parallel.h"
#include "fit/elsewhere.h"
#include "special/blocks.h"

namespace conjugo {
namespace {

double sum_of(const double* column, std::size_t rows) { return std::reduce(column, column + rows); }

void survey_block(In states, In ledger, std::size_t ledger_width, Survey& total) {
  const bool keyed = ledger_width == kLedgerWidth;
  const Sizes sizes = sizes_of({states[0], states.rows});
  total.total_size += sizes.sum;
  total.sum_log_size += sizes.sum_of_logs;
  total.groups += sizes.count;
  total.least_size = std::min(total.least_size, sizes.least);
  total.greatest_size = std::max(total.greatest_size, sizes.greatest);
  total.log_base += ledger_width > 0 ? sum_of(ledger[kLogBaseColumn], ledger.rows) : 0;
  total.residual += keyed ? sum_of(ledger[kResidualColumn], ledger.rows) : 0;
  total.rows += keyed ? sum_of(ledger[kRowsColumn], ledger.rows) : static_cast<double>(states.rows);
  for (std::size_t i = 0; sizes.count < static_cast<double>(states.rows) && i < states.rows; ++i) {
    if (states[0][i] == 0) total.rows -= keyed ? ledger[kRowsColumn][i] : 1;
  }
}

Survey added(const Survey& a, const Survey& b) {
  return {a.total_size + b.total_size,
          a.log_base + b.log_base,
          a.residual + b.residual,
          a.sum_log_size + b.sum_log_size,
          a.groups + b.groups,
          a.rows + b.rows,
          std::min(a.least_size, b.least_size),
          std::max(a.greatest_size, b.greatest_size)};
}

}  // namespace

Survey survey(const GroupTable& table) {
  std::vector<Survey> parts((table.states.blocks() + kChunkBlocks - 1) / kChunkBlocks);
  for_chunks(table.states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    Survey part;
    for (std::size_t b = begin; b < end; ++b) {
      survey_block(table.states.block(b), table.ledger.block(b), table.ledger.width(), part);
    }
    parts[begin / kChunkBlocks] = part;
  });
  for (const Point& cells : table.elsewhere ? table.elsewhere->ask({Question::kSurvey}) : std::vector<Point>())
    parts.push_back(std::bit_cast<Survey>(*reinterpret_cast<const Survey::Cells*>(cells.data())));
  return std::accumulate(parts.begin(), parts.end(), Survey(), added);
}

std::size_t groups_in(const GroupTable& table) {
  return table.elsewhere ? table.elsewhere->groups : table.states.rows();
}

std::vector<double> pool(const Family& family, const Blocks& states) {
  // Far from zero, the last bit of a normal mean is large enough to show in a fit, so it must not depend on the order.
  if (family.info().quadratic()) {
    std::vector<double> record(states.width() + kLedgerWidth + 1);
    const std::vector<double*> records(kBlockRows, record.data());
    for (std::size_t b = 0; b < states.blocks(); ++b)
      family.absorb_closely(states.block(b), nullptr, nullptr, records.data());
    record.resize(states.width());
    return record;
  }
  const std::size_t chunks = (states.blocks() + kChunkBlocks - 1) / kChunkBlocks;
  Blocks parts(states.width(), chunks);
  for_chunks(states.blocks(), kChunkBlocks, [&](std::size_t begin, std::size_t end) {
    std::vector<double> part(states.width());
    for (std::size_t b = begin; b < end; ++b) family.pool(states.block(b), part);
    for (std::size_t j = 0; j < part.size(); ++j) parts.at(begin / kChunkBlocks, j) = part[j];
  });
  std::vector<double> total(states.width());
  for (std::size_t b = 0; b < parts.blocks(); ++b) family.pool(parts.block(b), total);
  return total;
}

std::vector<double> pool(const Family& family, const GroupTable& table) {
  if (!table.elsewhere) return pool(family, table.states);
  const std::vector<Point> parts = table.elsewhere->ask({Question::kPool});
  Blocks states(table.states.width(), parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (std::size_t j = 0; j < states.width(); ++j) states.at(i, j) = parts[i][j];
  }
  return pool(family, states);
}

double own_residual(const Family& family, const GroupTable& table) {
  if (table.elsewhere) return table.elsewhere->sum({Question::kOwnResidual})[0];
  Scratch scratch(kMetMode + 1);
  double residual = 0;
  for (std::size_t b = 0; b < table.states.blocks(); ++b) {
    const Out met = scratch.view(table.states.block(b).rows);
    family.meet({{0}}, table.states.block(b), met);
    residual += sum_of(met[kMetResidual], met.rows);
  }
  return residual;
}

double Groups::count() const {
  if (elsewhere) return elsewhere->count;
  double total = copies ? 0 : static_cast<double>(rows());
  for (std::size_t b = 0; copies && b < copies->blocks(); ++b) total += sum_of(copies_in(b), copies->block(b).rows);
  return total;
}

std::size_t Groups::terms() const {
  return elsewhere ? elsewhere->groups : one_by_one && rows() > kFewStates ? one_by_one->terms() : rows();
}

Groups groups_of(const std::shared_ptr<const GroupTable>& table) {
  return {.states = {table, &table->states}, .lots = table->lots, .elsewhere = table->elsewhere};
}

bool any_has_estimate(const Family& family, const Groups& groups) {
  if (groups.elsewhere) return groups.elsewhere->sum({Question::kHasEstimate})[0] > 0;
  Scratch scratch(family.shape().value);
  for (std::size_t b = 0; b < groups.states->blocks(); ++b) {
    const In states = groups.states->block(b);
    const Out raw = scratch.view(states.rows);
    family.raw(states, raw);
    if (!std::all_of(raw[0], raw[0] + raw.rows, [](double x) { return std::isnan(x); })) return true;
  }
  return false;
}

}  // namespace conjugo
