#pragma once

#include <filesystem>
#include <string>

#include "platforms/description/key_list.hpp"

namespace lazuli {

/// One value given to one key.
struct Assignment {
  /// An override is `untyped`: its key decides how to read it.
  enum class Type : u8 { untyped, number, numbers, boolean, string, empty_table, other };

  std::string key;
  std::string value;
  Type type = Type::untyped;
  /// "FILE:LINE" or the option, for messages.
  std::string where;
  /// What a file name in the value is relative to.
  std::filesystem::path folder;
};

/// Reads the KEY=VALUE of a `--set` option. Throws UserError.
Assignment parse_override(const std::string& text);

/// Stores the value in its key. Throws UserError for an unknown key or an unfit value.
void assign(const Assignment& assignment, const KeyList& list);

}  // namespace lazuli
