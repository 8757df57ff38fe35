// Merging summaries: which ones may be, and how a repeat is caught.
#include <fmt/ranges.h>

#include <unordered_set>

#include "api/settings.h"
#include "api/state.h"
#include "core/json.h"

namespace conjugo {
namespace {

// What defines a family of a user's own, whatever the spaces in its file and the order of its keys.
std::string definition_of(const DataOptions& options) {
  return !options.own || options.own->json.empty() ? "" : nlohmann::json::parse(options.own->json).dump();
}

void require_alike(const Summary::State& own, const Summary::State& other) {
  std::vector<std::string> differences;
  const auto compare = [&](std::string_view flag, const std::string& here, const std::string& there) {
    const auto shown = [](const std::string& text) { return text.empty() ? "not given" : quote(text); };
    if (here != there && !(parse_number(here) && parse_number(here) == parse_number(there)))
      differences.push_back(fmt::format("--{} is {} in it, and {} otherwise", flag, shown(there), shown(here)));
  };
  const auto listed = [](const std::vector<std::string>& names) { return fmt::to_string(fmt::join(names, ",")); };
  const Design& design = own.accumulator.design();
  compare("family", design.family->info().name, other.accumulator.design().family->info().name);
  if (differences.empty() && definition_of(own.options) != definition_of(other.options))
    differences.emplace_back("its --family has another definition");
  compare("units", own.options.units, other.options.units);
  compare("value", listed(own.options.value), listed(other.options.value));
  compare("by", listed(own.options.by), listed(other.options.by));
  compare("weight", own.options.weight, other.options.weight);
  for (const auto& [name, setting] : kPrecisionSettings) compare(name, own.options.*setting, other.options.*setting);
  for (const Carried& column : design.carried) {
    if (std::ranges::count(other.accumulator.design().carried, column.name, &Carried::name) == 0)
      differences.push_back(fmt::format("{} is not among its --covariates", quote(column.name)));
  }
  if (other.accumulator.design().keyed && !design.keyed && differences.empty())
    differences.emplace_back("its rows are all one group");
  if (!differences.empty())
    throw InputError(fmt::format("the summary does not match: {}.", fmt::join(differences, "; ")));
}

void require_no_rows_needed(const DataOptions& options) {
  if (options.keep_rows) throw InputError("--leave-one-out needs the rows, and a summary no longer has them.");
  if (options.draws) throw InputError("draws cannot be given as a summary.");
  if (!options.estimates.empty())
    throw InputError(fmt::format("a summary has no column {}. That needs the rows.", quote(options.estimates[0])));
}

}  // namespace

const std::vector<std::string>& Summary::State::parts() const {
  const std::scoped_lock lock(naming);
  if (has_new_rows && accumulator.rows() > 0)
    known_parts.push_back(fmt::format("{:016x}", digest_of(accumulator.snapshot())));
  has_new_rows = false;
  return known_parts;
}

void Summary::merge(const Summary& other, bool allow_repeats) {
  require_no_rows_needed(options());
  require_no_rows_needed(other.options());
  require_alike(*state_, *other.state_);
  const Design& design = state_->accumulator.design();
  const Design& theirs = other.state_->accumulator.design();
  if (design.needs_ledger() && !theirs.log_marginal)
    throw InputError("a summary can be merged only if it was made with log_marginal on.");

  const std::unordered_set<std::string> known(state_->parts().begin(), state_->parts().end());
  std::vector<std::string> fresh = other.state_->parts();
  if (std::erase_if(fresh, [&](const std::string& part) { return known.contains(part); }) > 0 && !allow_repeats)
    throw InputError(
        "the summary holds rows that are in already, which would count twice. If they only look the same, give "
        "--allow-repeats.");

  std::vector<std::size_t> columns(design.carried.size());
  std::ranges::transform(design.carried, columns.begin(), [&](const Carried& column) {
    return std::ranges::find(theirs.carried, column.name, &Carried::name) - theirs.carried.begin();
  });
  const Snapshot snapshot = other.state_->accumulator.snapshot();
  const bool same_columns = columns.size() == theirs.carried.size() && std::ranges::is_sorted(columns);
  state_->accumulator.merge(same_columns ? snapshot : with_carried(snapshot, columns));
  state_->known_parts.insert(state_->known_parts.end(), fresh.begin(), fresh.end());
}

void validate_decay(double factor, const Summary& summary) {
  if (!(factor > 0 && factor <= 1))
    throw InputError(fmt::format("--decay must be above 0 and at most 1, such as 0.99, not {}.", factor));
  if (factor < 1 && summary.state().accumulator.design().replicates)
    throw InputError("--decay weights the rows, and variances from replicates need unweighted ones.");
}

void Summary::decay(double factor) {
  validate_decay(factor, *this);
  if (factor == 1) return;
  require_no_rows_needed(options());
  state_->accumulator.discount(factor);
}

void Summary::compact() { state_->accumulator.seal(); }

}  // namespace conjugo
