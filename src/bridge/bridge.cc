#include "bridge/bridge.h"

#include "bridge/functions.h"
#include "core/column.h"
#include "core/parallel.h"
#include "core/text.h"

namespace conjugo {
namespace {

const Functions& all_functions();

// Each function's parameters, by its name.
Value signatures(const Record& /*none*/) {
  Record record;
  for (const auto& [name, entry] : all_functions().entries()) record.push_back({name, list_of(entry.parameters)});
  return record;
}

const Functions& all_functions() {
  static const Functions functions = [] {
    Functions made;
    made.add("signatures", signatures);
    for (const auto add : {add_verb_functions, add_summary_functions, add_shard_functions, add_law_functions,
                           add_conjugate_functions, add_kagan_functions})
      add(made);
    return made;
  }();
  return functions;
}

Value watched(bool one_thread, const Poll& poll, const std::function<Value()>& work) {
  Value result;
  interruptibly(poll, [&] { with_threads(one_thread ? 1 : 0, [&] { result = work(); }); });
  return result;
}

}  // namespace

Stream::Stream(ArrowArrayStream taken) : held_(std::make_shared<Owned<ArrowArrayStream>>(taken)) {}

ArrowArrayStream Stream::take() const {
  if (held_->release == nullptr) throw InputError("the stream has been read already.");
  return std::exchange(*held_, {});
}

std::vector<std::string> Functions::words_of(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ' ');
  return {words.begin(), words.end()};
}

Value call(std::string_view function, const Record& arguments, const Poll& poll) {
  const auto found = all_functions().entries().find(function);
  if (found == all_functions().entries().end())
    throw std::logic_error("the library has no function " + quote(function));
  // A verb's table is fetched before any thread starts.
  const bool calls_back = std::ranges::any_of(
      arguments, [](const Field& one) { return one.name != "select" && holds_callable(one.value); });
  return watched(calls_back, poll, [&] { return found->second.body(arguments); });
}

Value call(const Callable& function, const List& arguments, const Poll& poll) {
  return watched(true, poll, [&] { return function(arguments); });
}

}  // namespace conjugo
