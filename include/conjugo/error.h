#pragma once

#include <stdexcept>

namespace conjugo {

// The table or the options break a rule. The message is for the user, and says where and which.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace conjugo
