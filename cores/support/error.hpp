#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace lazuli {

/// A mistake in an option, platform or file. The message names the cause and the remedy.
class UserError : public std::runtime_error {
 public:
  template <class... Args>
  explicit UserError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace lazuli
