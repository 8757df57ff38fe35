#pragma once

#include <nlohmann/json.hpp>

#include "conjugo/array.h"
#include "support.h"

namespace conjugo {

// A case of tests/data/theory.json, whose values have been computed to high precision.
class TheoryCase {
 public:
  explicit TheoryCase(const std::string& name) : name_(name), case_(all().at(name)) {}

  static std::vector<std::string> named(std::string_view prefix) {
    std::vector<std::string> names;
    for (const auto& entry : all().items()) {
      if (entry.key().starts_with(prefix)) names.push_back(entry.key());
    }
    EXPECT_FALSE(names.empty()) << prefix;
    return names;
  }

  const nlohmann::json& inputs() const { return case_["inputs"]; }
  double operator[](const char* key) const { return inputs().at(key); }
  Row input(const char* key) const { return cells_of(inputs().at(key)); }
  bool has(const char* key) const { return case_["expected"].contains(key) && !case_["expected"][key].is_null(); }

  void expect(const char* key, const Array& got) const {
    const Row expected = cells_of(case_["expected"].at(key));
    ASSERT_EQ(got.size(), expected.size()) << name_ << ' ' << key;
    for (std::size_t j = 0; j < got.size(); ++j)
      EXPECT_NEAR(got[j], expected[j], case_["rtol"].get<double>() * std::max(1.0, std::abs(expected[j])))
          << name_ << ' ' << key;
  }

 private:
  static const nlohmann::json& all() {
    static const auto kCases = nlohmann::json::parse(std::ifstream(CONJUGO_SOURCE "/tests/data/theory.json"));
    return kCases;
  }

  static Row cells_of(const nlohmann::json& value) {
    if (!value.is_array()) return {value.get<double>()};
    Row cells;
    for (const nlohmann::json& part : value) std::ranges::copy(cells_of(part), std::back_inserter(cells));
    return cells;
  }

  std::string name_;
  const nlohmann::json& case_;
};

}  // namespace conjugo
