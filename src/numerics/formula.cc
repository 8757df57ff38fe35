// Users' formulas, through muparser.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <muParser.h>
#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "conjugo/error.h"
#include "conjugo/function.h"
#include "core/constants.h"
#include "core/text.h"
#include "special/scalar.h"

namespace conjugo {
namespace {

constexpr std::size_t kLongestFormula = 2000;
constexpr int kDeepestNesting = 32;

// muparser's own inverse hyperbolic functions lose their digits near zero, and its pi has only thirteen.
void define_functions(mu::Parser& parser) {
  using Unary = double (*)(double);
  using Binary = double (*)(double, double);
  const std::initializer_list<std::pair<const char*, Unary>> unary{
      {"abs", std::fabs},     {"sqrt", std::sqrt},   {"exp", std::exp},     {"expm1", std::expm1},
      {"log", std::log},      {"ln", std::log},      {"log10", std::log10}, {"log1p", std::log1p},
      {"sin", std::sin},      {"cos", std::cos},     {"tan", std::tan},     {"asin", std::asin},
      {"acos", std::acos},    {"atan", std::atan},   {"sinh", std::sinh},   {"cosh", std::cosh},
      {"tanh", std::tanh},    {"asinh", std::asinh}, {"acosh", std::acosh}, {"atanh", std::atanh},
      {"gamma", std::tgamma}, {"lgamma", log_gamma}, {"erf", std::erf},     {"erfc", std::erfc}};
  const std::initializer_list<std::pair<const char*, Binary>> binary{{"pow", std::pow},     {"atan2", std::atan2},
                                                                     {"min", std::fmin},    {"max", std::fmax},
                                                                     {"besseli", bessel_i}, {"besselk", bessel_k}};
  parser.ClearFun();
  parser.ClearConst();
  for (const auto& [name, function] : unary) parser.DefineFun(name, function);
  for (const auto& [name, function] : binary) parser.DefineFun(name, function);
  parser.DefineConst("pi", kPi);
  parser.DefineConst("e", std::numbers::e);
  parser.DefineConst("inf", kInfinity);
}

// A parser holds the addresses of its variables, so each thread has its own.
struct Evaluator {
  std::vector<double> values;
  mu::Parser parser;

  Evaluator(const std::string& text, const std::vector<std::string>& variables) : values(variables.size()) {
    define_functions(parser);
    // The optimiser would turn (x - c) * k into k x - k c, which cancels.
    parser.EnableOptimizer(false);
    for (std::size_t i = 0; i < variables.size(); ++i) parser.DefineVar(variables[i], &values[i]);
    parser.SetExpr(text);
  }
};

void check_text(const std::string& text) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("the formula {} {}.", quote(text), why));
  };
  if (text.size() > kLongestFormula)
    refuse(fmt::format("has {} characters, and the limit is {}", text.size(), kLongestFormula));
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
    if (depth > kDeepestNesting) refuse(fmt::format("is nested more than {} deep", kDeepestNesting));
    if (text[i] == ',' && depth == 0) refuse("has a comma outside any function. Write decimals with a point");
    if (text[i] == '*' && text[i + 1] == '*') refuse("has **. Write a power with ^");
    if (text[i] == '=' && text[i + 1] != '=' &&
        (i == 0 || std::string_view("<>=!").find(text[i - 1]) == std::string::npos))
      refuse("has an =. Give only the right-hand side");
  }
}

}  // namespace

std::function<double(std::span<const double>)> formula(const std::string& text,
                                                       const std::vector<std::string>& variables) {
  check_text(text);
  const auto evaluators = std::make_shared<tbb::enumerable_thread_specific<Evaluator>>(text, variables);
  try {
    evaluators->local().parser.Eval();
  } catch (const mu::ParserError& error) {
    std::string why = printable(error.GetMsg().substr(0, 120));
    if (why.ends_with('.')) why.pop_back();
    throw InputError(fmt::format(
        "the formula {} cannot be read: {}. {}.", quote(text), why,
        variables.empty() ? "It must be a constant" : fmt::format("It may use {}", fmt::join(variables, ", "))));
  }
  return [evaluators](std::span<const double> values) {
    Evaluator& evaluator = evaluators->local();
    std::copy_n(values.begin(), evaluator.values.size(), evaluator.values.begin());
    return evaluator.parser.Eval();
  };
}

Function formula(const std::string& text) {
  return [whole = formula(text, {"x"})](double x) { return whole({&x, 1}); };
}

Function log_of_formula(const std::string& text) {
  return [text, density = formula(text)](double x) {
    const double value = density(x);
    if (value < 0) throw InputError(fmt::format("the density {} is negative at x = {:.6g}.", quote(text), x));
    return std::log(value);
  };
}

}  // namespace conjugo
