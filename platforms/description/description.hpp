// A platform file, the files it extends and the overrides on top, before they meet a machine's
// keys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platforms/description/assignment.hpp"

namespace lazuli {

inline constexpr u64 platform_format_version = 1;

class Description {
 public:
  /// `platform` is a built-in name or a path. Throws UserError.
  explicit Description(const std::string& platform);

  /// Adds an assignment that overrides all before it.
  void set(Assignment assignment) { assignments_.push_back(std::move(assignment)); }

  /// The value last given to `key`, or null.
  [[nodiscard]] const Assignment* find(std::string_view key) const;

  /// Stores every value in its key. Throws UserError for an unknown key or an unfit value.
  void apply(const KeyList& list) const;

  /// The files that were read.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

 private:
  void load(const std::filesystem::path& file);

  std::vector<Assignment> assignments_;
  std::vector<std::filesystem::path> files_;
};

/// In alphabetical order.
std::vector<std::string> builtin_platforms();

}  // namespace lazuli
