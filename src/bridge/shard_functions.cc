// The steps of a fit whose groups are spread over a host's cluster. Each takes the options of `fit`.
#include "bridge/host.h"
#include "cluster/driver.h"
#include "cluster/shard.h"
#include "core/parallel.h"
#include "core/text.h"
#include "verbs/group_flags.h"

namespace conjugo {
namespace {

using Step = Value (*)(const Record& arguments, Verb& verb, const FitOptions& options);

template <Step kStep>
Value with_options(const Record& arguments) {
  Verb verb(verb_named("fit"));
  try {
    assign_all(verb, field<Record>(arguments, "options"), field<Names>(arguments, "columns"));
    verb.load_files();
    HostInput none({}, false);
    verb.complete_data(none);
    complete(*verb.fit_options, verb);
    validate(*verb.fit_options, Summary(verb.data));
    Value result;
    with_threads(verb.results.threads, [&] { result = kStep(arguments, verb, *verb.fit_options); });
    return result;
  } catch (const InputError& error) {
    throw InputError(in_keywords(error.what(), verb));
  }
}

Value columns(const Record& arguments, Verb& verb, const FitOptions& /*options*/) {
  const auto names = field<Names>(arguments, "columns");
  Record uses;
  for (const auto& [name, is_label] : Summary(verb.data).columns()) {
    find_column(name, names, "");
    uses.push_back({name, is_label});
  }
  return Record{{"uses", uses}, {"by", list_of(verb.data.by)}};
}

Value deal(const Record& arguments, Verb& verb, const FitOptions& /*options*/) {
  Summary summary =
      HostInput(arguments, false).summarize(verb.data, [](const Summary& /*empty*/) {}, verb.results.threads);
  summary.compact();
  List parts;
  for (std::string& part : split_summary(summary, field<std::uint64_t>(arguments, "buckets")))
    parts.emplace_back(Bytes::of(std::move(part)));
  return parts;
}

Value join(const Record& arguments, Verb& verb, const FitOptions& /*options*/) {
  const auto parts = field<std::vector<Bytes>>(arguments, "parts");
  std::vector<std::string_view> views(parts.size());
  std::ranges::transform(parts, views.begin(), &Bytes::view);
  auto [numbers, labels] = join_parts(Summary(verb.data), views);
  return Record{{"numbers", Bytes::of(std::move(numbers))}, {"labels", Bytes::of(std::move(labels))}};
}

Value answer(const Record& arguments, Verb& verb, const FitOptions& options) {
  return Bytes::of(answer_request(Summary(verb.data), options, field<Bytes>(arguments, "question").view,
                                  field<Bytes>(arguments, "numbers").view, field<std::uint64_t>(arguments, "index")));
}

Value drive(const Record& arguments, Verb& verb, const FitOptions& options) {
  const auto ask = field<Callable>(arguments, "ask");
  auto [fit, conclusion] = fit_shards(Summary(verb.data), options, [&](const std::string& request) {
    std::vector<std::string> answers;
    for (const Bytes& one : result_of<std::vector<Bytes>>(ask, {Bytes::of(request)})) answers.emplace_back(one.view);
    return answers;
  });
  for (std::string& notice : fit.notices) notice = in_keywords(notice, verb);
  return Record{{"model", fit.model.to_json()},
                {"account", in_keywords(fit.account, verb)},
                {"notices", list_of(fit.notices)},
                {"conclusion", Bytes::of(std::move(conclusion))}};
}

// With no shard, the columns have no rows.
Value estimates(const Record& arguments, Verb& verb, const FitOptions& options) {
  const ShardBytes empty = join_parts(Summary(verb.data), {});
  const auto given = [&](std::string_view name, const std::string& otherwise) {
    return field<std::optional<Bytes>>(arguments, name).value_or(Bytes{otherwise}).view;
  };
  return shard_estimates(Summary(verb.data), options, field<Bytes>(arguments, "conclusion").view,
                         given("numbers", empty.numbers), given("labels", empty.labels),
                         field<std::optional<std::uint64_t>>(arguments, "index").value_or(0));
}

}  // namespace

void add_shard_functions(Functions& functions) {
  functions.add("shard_columns", with_options<columns>);
  functions.add("shard_split", with_options<deal>);
  functions.add("shard_join", with_options<join>);
  functions.add("shard_answer", with_options<answer>);
  functions.add("shard_fit", with_options<drive>);
  functions.add("shard_estimates", with_options<estimates>);
}

}  // namespace conjugo
